// One work at a time, and one key to accept it. The next is shown at once, while the save goes on behind.
import { thumbnail } from "./api.js";
import { NoWorks } from "./browse.js";
import { ScriptTag, Unread, once, percent, titleOf, useKeys } from "./parts.js";
import { Picture } from "./pictures.js";
import { Proofread } from "./proofread.js";
import { save, useSaving } from "./saving.js";
import { lasting } from "./state.js";
import { useStored } from "./stored.js";
import { html } from "./vendor/htm-preact.js";
import { SCRIPTS, scriptName, t } from "./words.js";
import { workEdit } from "./work.js";

const AHEAD = 3;
const useSkipped = lasting([], "skipped");

export function Review({ options }) {
  const ofText = options.of === "text";
  const tabs = html`<div class="row tabs">
    <a class="button" href="#/review" aria-current=${!ofText}>${t("Script")}</a>
    <a class="button" href="#/review?of=text" aria-current=${ofText}>${t("Text")}</a>
  </div>`;
  return html`<${ofText ? Proofread : Scripts} options=${options} tabs=${tabs} />`;
}

function Scripts({ tabs }) {
  const [[skipped, setSkipped], [{ pending }]] = [useSkipped(), useSaving()];
  const queue = useStored("review?limit=1000");
  const works = useStored(queue.data?.total === 0 && "works?limit=0");
  const items = queue.data?.items ?? [];
  const open = items.filter(({ id }) => !pending.some((it) => it.path === `works/${id}/acceptance`));
  const [work, ...next] = open.filter(({ id }) => !skipped.includes(id));
  const accept = (script) => work && save(workEdit(work, "POST", "/acceptance", { script }));
  const skip = () => work && setSkipped([...skipped, work.id]);
  const look = () => work && (location.hash = `#/work/${work.id}`);
  const digits = Object.fromEntries(["none", ...SCRIPTS].map((script, digit) => [digit, () => accept(script)]));
  useKeys({ Enter: () => accept(), " ": skip, ArrowRight: skip, o: look, ...digits });

  if (!queue.data) return html`<${Unread} error=${queue.error} />`;
  const left = queue.data.total - items.length + open.length;
  if (works.data?.total === 0) return html`<main class="welcome"><${NoWorks} /></main>`;
  if (!work)
    return html`<main class="welcome">
      ${tabs}
      <h1>${left ? t("Only the works that you skipped are left.") : t("Every work is reviewed.")}</h1>
      <p>
        ${left ? html`<button onClick=${() => setSkipped([])}>${t("Review them now")}</button>` : html`<a href="#/browse">${t("Show every work")}</a>`}
      </p>
    </main>`;
  const disputed = work.label && ![work.predicted ?? "none", work.also].includes(work.label);
  return html`<main class="review">
    ${[work, ...next.slice(0, AHEAD)].map((it) => html`<${Leaves} key=${it.id} work=${it} hidden=${it !== work} />`)}
    <aside class="panel">
      ${tabs}
      <small>${t("{0} to review", left)}</small>
      <h1><a href="#/work/${work.id}">${titleOf(work)}</a></h1>
      <p>${[work.dynasty, work.calligrapher].filter(Boolean).join(" · ")}</p>
      ${disputed && html`<p class="notice">${t("The model disagrees with the label.")}</p>`}
      <p class="note">
        <span>${t("Label")}</span
        >${work.label ? html`<${ScriptTag} script=${work.script} subscript=${work.subscript} />` : "—"}
      </p>
      <p class="note">
        <span>${t("Model")}</span>
        <span><${ScriptTag} script=${work.predicted} /> ${work.confidence && percent(work.confidence)}</span>
      </p>
      <button class="primary accept" onClick=${once(() => accept())}>
        ${t("Accept {0}", work.subscript ?? scriptName(work.script))} <kbd>Enter</kbd>
      </button>
      <div class="row">
        ${[...SCRIPTS, "none"].map((it, index) => html`<button onClick=${once(() => accept(it))}><kbd>${(index + 1) % 6}</kbd> ${scriptName(it)}</button>`)}
      </div>
      <div class="row">
        <button class="quiet" onClick=${skip}><kbd>→</kbd> ${t("Skip")}</button>
        <button class="quiet" onClick=${look}><kbd>O</kbd> ${t("Open")}</button>
      </div>
    </aside>
  </main>`;
}

// Up to three leaves with writing, from through the work. Those of the next works load while hidden.
function Leaves({ work, hidden }) {
  const pages = useStored(`works/${work.id}`).data?.pages ?? [];
  const written = pages.some((it) => it.characters) ? pages.filter((it) => it.characters) : pages;
  const shown = [...new Set([0, 1, 2].map((third) => written[Math.floor((third * written.length) / 3)]))].filter(
    Boolean,
  );
  return html`<section class="spread" hidden=${hidden}>
    ${shown.map((page) => html`<a href="#/page/${page.id}" aria-label=${page.source}><${Picture} src=${thumbnail(page.id, true)} eager /></a>`)}
  </section>`;
}
