// One work at a time, and one key to accept it. The next is shown at once, while the save goes on behind.
import { call, thumbnail } from "./api.js";
import { Notice, Picture, ScriptTag, percent, titleOf, useKeys, useStored } from "./parts.js";
import { save } from "./saving.js";
import { html, useRef, useState } from "./vendor/htm-preact.js";
import { SCRIPTS, scriptName, t } from "./words.js";

const AHEAD = 3;

export function Review() {
  const [, redraw] = useState();
  // Works that were answered or skipped. After an undo the queue says again what is open.
  const [answered, skipped] = [useRef(new Set()), useRef(new Set())];
  const [round, setRound] = useState(0);
  const queue = useStored(`review?limit=1000&round=${round}`, () => answered.current.clear());
  const open = () =>
    queue.latest.current?.items.filter(({ id }) => !answered.current.has(id) && !skipped.current.has(id)) ?? [];
  const [work, ...next] = open();
  const accept = (script) => {
    const [it] = open();
    if (!it) return;
    redraw([answered.current.add(it.id)]);
    save(() => call(`works/${it.id}/acceptance`, "POST", { revision: it.revision, script })).then((saved) => {
      if (!saved) redraw([answered.current.delete(it.id)]);
      else if (!open().length) setRound(Date.now());
    });
  };
  const skip = () => open().length && redraw([skipped.current.add(open()[0].id)]);
  const look = () => work && (location.hash = `#/work/${work.id}`);
  const digits = Object.fromEntries(["none", ...SCRIPTS].map((script, digit) => [digit, () => accept(script)]));
  useKeys({ Enter: () => accept(), " ": skip, ArrowRight: skip, o: look, ...digits });

  if (!queue.data) return html`<main class="wide"><${Notice} error=${queue.error} /></main>`;
  const left = queue.data.total - queue.data.items.filter(({ id }) => answered.current.has(id)).length;
  if (!work)
    return html`<main class="welcome">
      <h1>${left ? t("Only the works that you skipped are left.") : t("Every work is reviewed.")}</h1>
    </main>`;
  const disputed = work.label && ![work.predicted ?? "none", work.also].includes(work.label);
  return html`<main class="review">
    ${[work, ...next.slice(0, AHEAD)].map((it) => html`<${Leaves} key=${it.id} work=${it} hidden=${it !== work} />`)}
    <aside class="panel" onClick=${({ target }) => target.blur()}>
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
      <button class="primary accept" onClick=${() => accept()}>
        ${t("Accept {0}", work.subscript ?? scriptName(work.script))} <kbd>Enter</kbd>
      </button>
      <div class="row">
        ${[...SCRIPTS, "none"].map((it, index) => html`<button onClick=${() => accept(it)}><kbd>${(index + 1) % 6}</kbd> ${scriptName(it)}</button>`)}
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
