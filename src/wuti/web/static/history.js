// Every edit of the collection, by anyone, and the way back from each.
import { query } from "./api.js";
import { Unread, once } from "./parts.js";
import { takeBack, useSaving } from "./saving.js";
import { useStored } from "./stored.js";
import { html } from "./vendor/htm-preact.js";
import { locale, t } from "./words.js";

const SHOWN = 50;

// The history keeps its summaries in English.
export function summaryOf({ summary, undoes }) {
  const nouns = { work: t("work"), page: t("page"), section: t("section"), character: t("character") };
  const named = (names) => names.replace(/[a-z]+(?= \d)/g, (noun) => nouns[noun] ?? noun);
  const kinds = [
    [/^remove (?:work|page) \d+: (.*)/, (name) => t("Removed “{0}”", name)],
    [/^remove (.*)/, (names) => t("Removed “{0}”", named(names))],
    [/^apply the catalog (.*) \(/, (name) => t("Applied the catalog {0}", name)],
    [/^gather uploads as (.*)/, (title) => t("Gathered leaves as “{0}”", title)],
    [/^accept work (\d+)$/, (id) => t("Accepted work {0}", id)],
    [/^transcribe work (\d+)$/, (id) => t("Transcribed work {0}", id)],
    [/^transcribe page (\d+)$/, (id) => t("Transcribed page {0}", id)],
    [/^accept (?:on|the reading of) page (\d+)$/, (id) => t("Accepted the reading of page {0}", id)],
    [/^accept the reading of (.*)/, (names) => t("Accepted the reading of {0}", named(names))],
    [/^label work (\d+)/, (id) => t("Changed the details of work {0}", id)],
    [/^reorder work (\d+)$/, (id) => t("Reordered the leaves of work {0}", id)],
    [/^text cleared on page (\d+)$/, (id) => t("Cleared text on page {0}", id)],
    [/^text (.*) on page (\d+)$/s, (text, id) => t("Typed “{0}” on page {1}", text, id)],
    [/^(?:draw|move|split|merge) on page (\d+)$/, (id) => t("Changed a box on page {0}", id)],
    [/^delete on page (\d+)$/, (id) => t("Deleted a box on page {0}", id)],
    [/^(?:reorder|direction .*) on page (\d+)$/, (id) => t("Changed the reading order of page {0}", id)],
    [/ on page (\d+)$/, (id) => t("Changed a label, section or stamp on page {0}", id)],
    [/^label ([^:]*)/, (names) => t("Changed the labels of {0}", named(names))],
    [/^edit$/, () => t("Edited by a program")],
    [/(.*)/s, (words) => words],
  ];
  const what = summary.replace(/^undo: /, "");
  const [pattern, say] = kinds.find(([it]) => it.test(what));
  const words = say(...what.match(pattern).slice(1));
  return what !== summary ? t("Undone: {0}", words) : undoes ? t("Redone: {0}", words) : words;
}

// The view of what was edited.
function addressOf({ summary }) {
  const [, noun, id] = summary.match(/ on (page) (\d+)$/) ?? summary.match(/^(?:undo: )?\w+ (work|page) (\d+)/) ?? [];
  return noun && `#/${noun}/${id}`;
}

export function History({ options: { removals, from } }) {
  const [first, [{ pending }]] = [Number(from) || 0, useSaving()];
  const { data, error } = useStored(`history?${query({ removals, offset: first, limit: SHOWN + 1 })}`);
  if (!data) return html`<${Unread} error=${error} />`;
  const link = (changes) => `#/history?${query({ removals, ...changes })}`;
  const action = ({ summary }) =>
    /^remove /.test(summary) ? t("Restore") : /^undo: /.test(summary) ? t("Redo") : t("Undo");
  return html`<main class="wide history">
    <div class="row">
      <a class="button" href="#/history" aria-current=${!removals}>${t("Every edit")}</a>
      <a class="button" href="#/history?removals=1" aria-current=${Boolean(removals)}>${t("Removed")}</a>
    </div>
    ${!data.length && html`<p class="waiting">${t("Nothing yet. What you change or remove is listed here, and can be undone.")}</p>`}
    ${data.slice(0, SHOWN).map(
      (it) =>
        html`<p key=${it.id} class="edit ${it.undone ? "undone" : ""}">
          <span
            ><a href=${addressOf(it)}>${summaryOf(it)}</a
            ><small>${new Date(it.time).toLocaleString(locale())}</small></span
          >
          ${!it.undone && html`<button disabled=${pending.length > 0} onClick=${once(() => takeBack(it.id))}>${action(it)}</button>`}
        </p>`,
    )}
    <div class="row pager">
      ${first > 0 && html`<a class="button" href=${link({ from: Math.max(0, first - SHOWN) })}>${t("Previous page")}</a>`}
      ${data.length > SHOWN && html`<a class="button" href=${link({ from: first + SHOWN })}>${t("Next page")}</a>`}
    </div>
  </main>`;
}
