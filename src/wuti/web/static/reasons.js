// Why a page looks like its script.
import { Scores, colour } from "./parts.js";
import { html } from "./vendor/htm-preact.js";
import { SCRIPTS, aboutScript, language, region, scriptName, t } from "./words.js";

const wordsFor = ({ words, chinese, simplified }) =>
  language === "en" ? `${words} ${chinese}` : region === "cn" ? simplified : chinese;

export const Reasons = ({ result: { script, scores, explanation } }) =>
  html`<h2>${t("What the writing shows")}</h2>
    <${Scores} scores=${scores} />
    ${explanation && html`<${Explanation} ...${explanation} />`}
    <h2>${t("About this script")}</h2>
    <p>${aboutScript(script)}</p>`;

const Explanation = ({ traits, strokes }) =>
  html`<ul>
      ${traits.map((it) => html`<li>${it.supports ? wordsFor(it) : t("but {0}, more like {1}", wordsFor(it), scriptName(it.nearest))}</li>`)}
    </ul>
    <details>
      <summary>${t("The traced strokes")}</summary>
      <div class="strokes">${strokes.map((src) => html`<img src=${src} alt="" />`)}</div>
      <p class="caution">
        ${t("Horizontals are black and verticals blue; a dot marks each start. The red ring is the centre of the ink.")}
      </p>
      ${traits.map((it) => html`<${Scale} ...${it} />`)}
      <p class="caution">${t("▼ is this page, and the dots are the five scripts, coloured as above.")}</p>
    </details>
    <p class="caution">
      ${t("This describes the writing, from measurements of its strokes. It is not the network's reasoning.")}
    </p>`;

// Places the page among the scripts.
function Scale(trait) {
  const values = [trait.value, ...Object.values(trait.typical)];
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const left = (value) => `${(100 * (value - least)) / (most - least)}%`;
  return html`${wordsFor(trait)}
    <div class="scale">
      ${SCRIPTS.map((it) => html`<i title=${scriptName(it)} style=${{ left: left(trait.typical[it]), background: colour(it) }} />`)}
      <b style=${{ left: left(trait.value) }}>▼</b>
    </div>`;
}
