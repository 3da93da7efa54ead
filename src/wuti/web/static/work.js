// One work: its leaves, its details and its text.
import { about, query } from "./api.js";
import { Pager } from "./browse.js";
import { splitText } from "./characters.js";
import { Choice, Field, Refusal, ScriptField, useUnsaved } from "./fields.js";
import { Notes, ScriptTag, Unread, percent, titleOf } from "./parts.js";
import { Card } from "./pictures.js";
import { save } from "./saving.js";
import { lasting } from "./state.js";
import { useStored } from "./stored.js";
import { html, useState } from "./vendor/htm-preact.js";
import { scriptName, t } from "./words.js";

const LEAVES = 120;

export const workEdit = ({ id, revision }, method, path, body) => ({
  subject: `works/${id}`,
  revision,
  method,
  path: `works/${id}${path}`,
  body,
});

export function Work({ id, options }) {
  const { data, error } = useStored(`works/${id}`);
  const [arranging, setArranging] = useState(false);
  if (!data) return html`<${Unread} error=${error} />`;
  const { work, pages } = data;
  const first = Number(options.from) || 0;
  const remove = () =>
    confirm(t("Remove “{0}”? It can be restored from the history.", titleOf(work))) &&
    save({ ...workEdit(work, "DELETE", ""), next: "#/browse" });
  const move = (page, to) => save(workEdit(work, "POST", "/order", { page: page.id, place_of: pages[to].id }));
  return html`<main class="wide work">
    <section>
      <h1>${titleOf(work)}</h1>
      <p>
        <${ScriptTag} ...${work} />
        <small>
          ${" · " + t("predicted: {0}", scriptName(work.predicted))} ${work.confidence && percent(work.confidence)}
          ${" · " + t("Characters: {0}", work.characters)}
        </small>
      </p>
      ${
        about.may_edit &&
        html`<div class="row">
          ${work.title && html`<a class="button" href="#/files?${query({ work: work.title })}">${t("Add leaves")}</a>`}
          <a class="button" href="#/review?of=text&work=${id}">${t("Review the reading")}</a>
          ${pages.length > 1 && html`<button aria-pressed=${arranging} onClick=${() => setArranging(!arranging)}>${t("Change the order")}</button>`}
        </div>`
      }
      <div class="cards leaves" dir=${work.viewing_direction === "right-to-left" ? "rtl" : "ltr"}>
        ${pages.slice(first, first + LEAVES).map(
          (page, index) =>
            html`<div key=${page.id}>
              <${Card} href="#/page/${page.id}" page=${page.id} title=${page.caption ?? first + index + 1}>
                <${ScriptTag}
                  script=${page.script}
                  subscript=${page.subscript}
                />${page.inherited && ` (${t("inherited")})`} · ${page.source}
              <//>
              ${arranging && html`<${Place} place=${first + index} of=${pages.length} onMove=${(to) => move(page, to)} />`}
            </div>`,
        )}
      </div>
      <${Pager} total=${pages.length} offset=${first} size=${LEAVES} link=${(to) => `#/work/${id}?from=${to}`} />
    </section>
    <aside class="panel">
      <${WorkDetails} work=${work} />
      <${Notes} notes=${work.notes} />
      <h2>${t("Transcription")}</h2>
      <${Transcription} work=${work} />
      ${about.may_edit && html`<p><button class="quiet" onClick=${remove}>${t("Remove this work")}</button></p>`}
    </aside>
  </main>`;
}

const Place = ({ place, of, onMove }) =>
  html`<label class="row" dir="ltr">
    <small>${t("Move to")}</small>
    <select value=${place} onChange=${({ target }) => onMove(Number(target.value))}>
      ${Array.from({ length: of }, (_, index) => html`<option value=${index}>${index + 1}</option>`)}
    </select>
  </label>`;

export function WorkDetails({ work }) {
  const set = (name) => (value) => workEdit(work, "PATCH", "", { [name]: value });
  const texts = { title: t("Title"), calligrapher: t("Calligrapher"), dynasty: t("Dynasty"), book: t("Book") };
  const kinds = { "": "", autograph: t("autograph"), copy: t("copy"), rubbing: t("rubbing"), pastiche: t("pastiche") };
  return html`${Object.entries(texts).map(([name, label]) => html`<${Field} label=${label} value=${work[name]} edit=${set(name)} />`)}
    <${ScriptField} of=${work} edit=${set("script")} />
    <${Choice} label=${t("Kind")} value=${work.kind} options=${Object.entries(kinds)} edit=${set("kind")} />`;
}

// By work, the texts that are typed and not yet laid.
const useDrafts = lasting({}, "transcriptions");

// Laying a text replaces what the boxes say, so only the button does it.
export function Transcription({ work }) {
  const [[drafts, setDrafts], [fit, setFit]] = [useDrafts(), useState(null)];
  const field = `transcription ${work.id}`;
  const unsaved = useUnsaved(field);
  const stored = unsaved?.body ?? { text: work.transcription ?? "", inscriptions: work.with_inscriptions };
  const { text, inscriptions } = { ...stored, ...drafts[work.id] };
  const changed = text !== stored.text || inscriptions !== stored.inscriptions;
  if (!about.may_edit) return html`<p lang="zh">${text}</p>`;
  const draft = (values) => setDrafts({ ...drafts, [work.id]: values && { text, inscriptions, ...values } });
  const lay = () => {
    save({ ...workEdit(work, "PUT", "/transcription", { text, inscriptions }), field, typed: text }).then((answer) =>
      setFit(answer.fit),
    );
    draft();
    setFit(null);
  };
  return html`<textarea
      data-unsaved=${changed || Boolean(unsaved)}
      lang="zh"
      rows="5"
      value=${text}
      aria-label=${t("Transcription")}
      placeholder=${t("Paste the whole work's text, punctuation and all.")}
      onInput=${({ target }) => draft({ text: target.value })}
    />
    <${Refusal} message=${changed ? t("Not saved until you lay it over the boxes.") : unsaved?.refusal} />
    <div class="row">
      <button class=${changed ? "primary" : ""} onClick=${lay}>${t("Lay it over the boxes")}</button>
      <label class="check">
        <input
          type="checkbox"
          checked=${inscriptions}
          onChange=${({ target }) => draft({ inscriptions: target.checked })}
        />${t("with inscriptions")}
      </label>
      ${changed && html`<button class="quiet" onClick=${() => draft()}>${t("Cancel")}</button>`}
    </div>
    ${
      fit &&
      html`<p role="status">${t("It fits {0} of {1} boxes.", fit.laid, fit.boxes)}</p>
        ${fit.doubted.map((id) => html`<p><a href="#/page/${id}">${t("Check the order of page {0}: its reading disagrees with the text.", id)}</a></p>`)}
        ${fit.unread > 0 && html`<p class="caution">${t("Boxes that the machine has not read, so that their looks could not help: {0}.", fit.unread)}</p>`}
        <ul class="misfits">
          ${fit.misfits.map(
            (it) =>
              html`<li>
                <a href="#/page/${it.page_id}?character=${it.characters[0] ?? ""}">
                  ${t("{0} boxes for {1} characters:", it.characters.length, splitText(it.text).length)}
                  ${splitText(it.text).slice(0, 30).join("")}
                </a>
              </li>`,
          )}
        </ul>`
    }`;
}
