// 集字: a text in a chosen hand.
import { call, thumbnail } from "./api.js";
import { NoWorks } from "./browse.js";
import { Name, useHands } from "./calligraphers.js";
import { Notice, ScriptTag } from "./parts.js";
import { Picture } from "./pictures.js";
import { lasting, useAnswer } from "./state.js";
import { html, useState } from "./vendor/htm-preact.js";
import { t } from "./words.js";

const useDraft = lasting({ text: "", hand: {} });

export function Compose() {
  const [[{ text, hand }, setDraft], [submitted, setSubmitted], hands] = [useDraft(), useState(null), useHands()];
  const asked = submitted?.text === text && submitted;
  const { answer, error } = useAnswer(
    () => asked && call("hands/composition", "POST", { text, ...hand }),
    [asked, hand],
  );
  if (hands.data?.length === 0) return html`<${NoWorks} />`;
  const option = (its, words) =>
    html`<label class="entry">
      <input
        type="radio"
        name="hand"
        checked=${JSON.stringify(its) === JSON.stringify(hand)}
        onChange=${() => setDraft({ text, hand: its })}
      />
      ${words}
    </label>`;
  return html`<div class="asked">
    <form onSubmit=${(event) => (event.preventDefault(), setSubmitted({ text }))}>
      <h1>${t("Write it in a master's hand")}</h1>
      <p>
        <textarea
          class="writing"
          lang="zh"
          rows="2"
          required
          value=${text}
          aria-label=${t("Text")}
          placeholder=${t("A line break starts a column.")}
          onInput=${({ target }) => setDraft({ text: target.value, hand })}
        />
      </p>
      <div class="choices" role="radiogroup" aria-label=${t("Calligrapher")}>
        ${option({}, html`<span><b>${t("Any hand")}</b><small>${t("the work that has most of the text")}</small></span>`)}
        ${hands.data?.map(({ calligrapher, script, ...it }) =>
          option(
            calligrapher ? { calligrapher, script } : { work: it.work_id, script },
            html`<span class="mount"><${Picture} src=${thumbnail(it.page_id)} /></span>
              <span>
                <b>${calligrapher ? html`<${Name} ...${{ calligrapher, ...it }} />` : (it.work ?? t("Untitled"))}</b>
                <small><${ScriptTag} script=${script} /> · ${t("Characters: {0}", it.characters)}</small>
              </span>`,
          ),
        )}
      </div>
      <p><button class="primary">${t("Set the text")}</button></p>
    </form>
    <section aria-live="polite">
      ${answer ? html`<${Composition} ...${answer} />` : (asked || hands.error) && html`<${Notice} error=${error ?? hands.error} />`}
    </section>
  </div>`;
}

function MachineRead({ characters }) {
  const texts = new Set(characters.filter((it) => it.machine_read).map((it) => it.text));
  return texts.size > 0 && html`<p>${t("Machine-read, so check them: {0}", [...texts].join(" "))}</p>`;
}

const Composition = ({ png, pdf, missing, characters }) =>
  html`<div class="frame">
      <img
        class="composed"
        src=${png}
        alt=${characters.map((it) => it.text).join("")}
        onLoad=${({ target }) => target.scrollIntoView({ block: "nearest" })}
      />
    </div>
    <p class="row">
      <a class="button" href=${png} download="composed.png">PNG</a>
      <a class="button" href=${pdf} download="composed.pdf">PDF</a>
    </p>
    ${missing.length > 0 && html`<p class="notice">${t("Nowhere in this script: {0}", missing.join(" "))}</p>`}
    <${MachineRead} characters=${characters} />
    <ul>
      ${characters
        .filter((it) => it.borrowed)
        .map(
          ({ text, from }) =>
            html`<li>
              <a href="#/page/${from.page_id}?character=${from.id}"
                >${t("{0} is borrowed from {1}", text, from.calligrapher ?? from.work ?? t("Untitled"))}</a
              >
            </li>`,
        )}
    </ul>`;
