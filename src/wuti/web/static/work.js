// One work: its leaves, its details and its text.
import { about, call } from "./api.js";
import { Pager } from "./browse.js";
import { Card, Choice, Field, Notice, ScriptField, ScriptTag, percent, titleOf, useStored } from "./parts.js";
import { save, saveRemoval } from "./saving.js";
import { html, useState } from "./vendor/htm-preact.js";
import { scriptName, t } from "./words.js";

const LEAVES = 120;

export function Work({ id, options }) {
  const stored = useStored(`works/${id}`);
  if (!stored.data) return html`<main class="wide"><${Notice} error=${stored.error} /></main>`;
  const { work, pages } = stored.data;
  const first = Number(options.from) || 0;
  const remove = () => saveRemoval(`works/${id}`, () => stored.latest.current.work, "#/browse");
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
      <div class="cards leaves" dir=${work.viewing_direction === "right-to-left" ? "rtl" : "ltr"}>
        ${pages
          .slice(first, first + LEAVES)
          .map(
            (page, index) =>
              html`<${Card}
                key=${page.id}
                href="#/page/${page.id}"
                page=${page.id}
                title=${page.caption ?? first + index + 1}
              >
                <${ScriptTag} script=${page.script} subscript=${page.subscript} /> · ${page.source}
              <//>`,
          )}
      </div>
      <${Pager} total=${pages.length} offset=${first} size=${LEAVES} link=${(to) => `#/work/${id}?from=${to}`} />
    </section>
    <aside class="panel">
      <${WorkDetails} stored=${stored} />
      ${Object.entries(work.notes).map(([name, note]) => html`<p class="note"><span>${name}</span>${note}</p>`)}
      <h2>${t("Transcription")}</h2>
      <${Transcription} stored=${stored} />
      ${about.may_edit && html`<p><button class="quiet" onClick=${remove}>${t("Remove this work")}</button></p>`}
    </aside>
  </main>`;
}

const change = (stored, path, method, body, then) =>
  save(async () => {
    const { id, revision } = stored.latest.current.work;
    const answer = await call(`works/${id}${path}`, method, { ...body, revision });
    stored.set({ ...stored.latest.current, work: answer.work });
    await then?.(answer);
    return answer;
  });

export function WorkDetails({ stored, onSaved }) {
  const { work } = stored.data;
  const reread = async () => stored.set(await call(`works/${work.id}`));
  const set = (name) => (value) => change(stored, "", "PATCH", { [name]: value }, onSaved ?? reread);
  const texts = { title: t("Title"), calligrapher: t("Calligrapher"), dynasty: t("Dynasty"), book: t("Book") };
  const kinds = { "": "", autograph: t("autograph"), copy: t("copy"), rubbing: t("rubbing"), pastiche: t("pastiche") };
  return html`${Object.entries(texts).map(([name, label]) => html`<${Field} label=${label} value=${work[name]} onSave=${set(name)} />`)}
    <${ScriptField} of=${work} onSave=${set("script")} />
    <${Choice} label=${t("Kind")} value=${work.kind} options=${Object.entries(kinds)} onSave=${set("kind")} />`;
}

export function Transcription({ stored, onSaved }) {
  const [typed, setTyped] = useState(null);
  const [inscriptions, setInscriptions] = useState(false);
  const [fit, setFit] = useState(null);
  const text = typed ?? stored.data.work.transcription ?? "";
  if (!about.may_edit) return html`<p lang="zh">${text}</p>`;
  const lay = () =>
    change(stored, "/transcription", "PUT", { text, inscriptions }, (answer) => {
      setFit(answer.fit);
      setTyped((now) => (now === text ? null : now));
      return onSaved?.();
    });
  return html`<textarea
      data-unsaved=${typed !== null}
      lang="zh"
      rows="5"
      value=${text}
      aria-label=${t("Transcription")}
      placeholder=${t("Paste the whole work's text, punctuation and all.")}
      onInput=${(event) => setTyped(event.target.value)}
      onBlur=${() => typed !== null && lay()}
    />
    <div class="row">
      <button onClick=${lay}>${t("Lay it over the boxes")}</button>
      <label class="check"
        ><input
          type="checkbox"
          onChange=${(event) => setInscriptions(event.target.checked)}
        />${t("with inscriptions")}</label
      >
    </div>
    ${
      fit &&
      html`<p role="status">${t("It fits {0} of {1} boxes.", fit.laid, fit.boxes)}</p>
        <ul class="misfits">
          ${fit.misfits.map(
            (it) =>
              html`<li>
                <a href="#/page/${it.page_id}?character=${it.characters[0] ?? ""}">
                  ${t("{0} boxes for {1} characters:", it.characters.length, [...it.text].length)}
                  ${[...it.text].slice(0, 30).join("")}
                </a>
              </li>`,
          )}
        </ul>`
    }`;
}
