// Whether two pages are by one hand, or how a copy departs from its model.
import { Notice, percent } from "./parts.js";
import { Sample, askWith } from "./sample.js";
import { lasting, useAnswer } from "./state.js";
import { html } from "./vendor/htm-preact.js";
import { said, t } from "./words.js";

const [useA, useB] = [lasting(null), lasting(null)];

export function Compare() {
  const [[a, setA], [b, setB]] = [useA(), useB()];
  const ask = () => askWith("hands/comparison", { a: a.file, b: b.file, page_a: a.page, page_b: b.page });
  const { answer, error } = useAnswer(() => a && b && ask(), [a, b]);
  return html`<div class="asked">
    <div class="pair">
      <${Sample} name="A" label=${t("a page, or the model")} sample=${a} onChange=${setA} />
      <${Sample} name="B" label=${t("another page, or your copy")} sample=${b} onChange=${setB} />
    </div>
    <section aria-live="polite">
      ${
        !(a && b) &&
        html`<h1>${t("Is it one hand?")}</h1>
          <p>${t("Two pages; or as A a model, and as B your copy of one of its characters.")}</p>`
      }
      ${a && b && (answer ? html`<${Comparison} ...${answer} />` : html`<${Notice} error=${error} />`)}
    </section>
  </div>`;
}

function Comparison({ verdict, same_hand, why, differences, pictures, a, b }) {
  const verdicts = { same: t("Likely one hand"), different: t("Likely two hands"), undecided: t("Undecided") };
  const traits = {
    "stroke width": t("stroke width"),
    "swelling and thinning": t("swelling and thinning"),
    "rise of horizontals": t("rise of horizontals"),
    "slant of verticals": t("slant of verticals"),
    "width to height": t("width to height"),
    "ink in the box": t("ink in the box"),
  };
  const single = Math.min(a.characters, b.characters) === 1;
  const captions = ["A", "B", t("B upon A")];
  const figure = (value, unit) => (unit ? `${value.toFixed(1)}${unit === "°" ? "°" : " %"}` : value.toFixed(2));
  return html`<h1>${single ? t("How B departs from A") : verdicts[verdict]}</h1>
    ${
      !single &&
      html`<p>${t("The probability of one hand is {0}.", percent(same_hand))}</p>
        ${why && html`<p>${t("There is no verdict: {0}.", said(why))}</p>`}
        <h2>${t("The characters most alike in shape")} <small>${t("A above, B below")}</small></h2>`
    }
    <div class=${single ? "overlaid" : "likenesses"}>
      ${pictures.map((its) => html`<div>${its.map((src, index) => html`<figure><img src=${src} alt="" />${single && html`<figcaption>${captions[index]}</figcaption>`}</figure>`)}</div>`)}
    </div>
    <table class="traits">
      <tr>
        <th />
        <th>A</th>
        <th>B</th>
        <th />
      </tr>
      ${differences.map(
        (it) =>
          html`<tr>
            <th>${traits[it.trait]}</th>
            <td>${figure(it.first, it.unit)}</td>
            <td>${figure(it.second, it.unit)}</td>
            <td class="notice">${it.notable && t("differs")}</td>
          </tr>`,
      )}
    </table>
    <p class="caution">
      ${t("A screening aid: it cannot authenticate. A good copy or forgery may pass as the same hand.")}
    </p>`;
}
