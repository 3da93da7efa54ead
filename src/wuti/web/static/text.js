// A page's text, a line for each of its own. A person's `text` and a machine's `reading` never look alike.
import { isDoubtful, percent, runs } from "./parts.js";
import { html, useLayoutEffect, useRef, useState } from "./vendor/htm-preact.js";
import { t } from "./words.js";

const [SHOWN_ALTERNATIVES, COPIED_MS] = [2, 2000];

export const wordOf = (it) => it.text ?? it.reading ?? "□";
export const kindOf = (it) => (it.text ? "said" : isDoubtful(it) ? "read doubtful" : "read");
export const alternativesOf = (it) => (it.suggestions ?? []).filter(([text]) => text !== it.reading);

const linesOf = (characters) => runs(characters, (it) => it.line);
const partsOf = (characters) =>
  ["main", "inscription"].map((role) => characters.filter((it) => it.role === role)).filter((its) => its.length);

export const plainText = (characters) =>
  partsOf(characters)
    .map((its) =>
      linesOf(its)
        .map((line) => line.map(wordOf).join(""))
        .join("\n"),
    )
    .join("\n\n");

// Pinyin and alternatives are drawn by the style sheet, so that a selection copies only the text.
export function Lines({ characters, selected, onPick }) {
  const frame = useRef();
  useLayoutEffect(() => {
    const [{ current: all }, it] = [frame, frame.current.querySelector(".selected")];
    if (it && (it.offsetTop < all.scrollTop || it.offsetTop + it.offsetHeight > all.scrollTop + all.clientHeight))
      all.scrollTop = it.offsetTop - (all.clientHeight - it.offsetHeight) / 2;
  }, [selected[0]?.id]);
  const others = (it) =>
    alternativesOf(it)
      .slice(0, SHOWN_ALTERNATIVES)
      .map(([text]) => text)
      .join("");
  const character = (it) =>
    html`<span
      key=${it.id}
      class="${kindOf(it)} ${selected.includes(it) ? "selected" : ""}"
      data-pinyin=${it.pinyin}
      data-others=${isDoubtful(it) ? others(it) : null}
      onClick=${() => onPick?.(it)}
      ><b>${wordOf(it)}</b></span
    >`;
  return html`<div class="lines" lang="zh" ref=${frame}>
    ${partsOf(characters).map(
      (its) =>
        html`<div class=${its[0].role}>
          ${its[0].role !== "main" && html`<h3>${t("Inscriptions")}</h3>`}
          ${linesOf(its).map((line) => html`<p>${line.map(character)}</p>`)}
        </div>`,
    )}
  </div>`;
}

export const Source = ({ match }) =>
  match && html`<p class="source" lang="zh">《${match.title}》<small>${match.author}</small></p>`;

export const Chance = ({ text, probability }) => html`<b lang="zh">${text}</b><small>${percent(probability)}</small>`;

// Phones get this page over plain HTTP, where there is no `navigator.clipboard`.
export function Copy({ text }) {
  const [copied, setCopied] = useState(false);
  const copy = () => {
    const field = Object.assign(document.createElement("textarea"), {
      value: text(),
      readOnly: true,
      className: "unseen",
    });
    document.body.append(field);
    field.select();
    setCopied(document.execCommand("copy"));
    field.remove();
    setTimeout(() => setCopied(false), COPIED_MS);
  };
  return html`<button onClick=${copy}>${copied ? t("Copied") : t("Copy")}</button>`;
}
