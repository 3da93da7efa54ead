// In whose manner a page is, and which works are like it.
import { about, call, crop } from "./api.js";
import { Name, TooFew, useNames, usePreparation } from "./calligraphers.js";
import { Pick } from "./fields.js";
import { Progress } from "./jobs.js";
import { Bar, Notice, ScriptTag, colour, percent } from "./parts.js";
import { Card, Picture } from "./pictures.js";
import { Sample, askWith, faultless, useIncomingFile } from "./sample.js";
import { lasting, useAnswer } from "./state.js";
import { html } from "./vendor/htm-preact.js";
import { language, region, scriptName, t } from "./words.js";

const [useSample, useFind] = [lasting(null), lasting("masters")];

export function Manner() {
  const [[sample, setSample], [find, setFind]] = [useSample(), useFind()];
  const { job, ready } = usePreparation(find !== "masters");
  const mayAsk = find === "masters" || ready;
  const traditional = language === "zh" && region !== "cn" && region;
  const ask = () =>
    find === "masters" || find === "calligraphers"
      ? askWith("hands/attribution", { ...sample, in_collection: find === "calligraphers", traditional })
      : askWith("hands/neighbours", { ...sample, characters: find === "characters" });
  const { answer, error } = useAnswer(() => sample && mayAsk && ask(), [sample, find, mayAsk, traditional]);
  useIncomingFile((file) => file && setSample({ file, page: 1 }));
  const finds = [
    ["masters", t("the nearest masters")],
    ["calligraphers", t("this collection's calligraphers")],
    ["works", t("similar works")],
    ["characters", t("similar characters")],
  ];
  return html`<div class="asked">
    <${Sample} label=${t("Drop or paste a page here.")} sample=${sample} onChange=${setSample} />
    <section class="panel" aria-live="polite">
      ${about.collection && html`<${Pick} label=${t("Find")} value=${find} options=${finds} onChange=${({ target }) => setFind(target.value)} />`}
      ${
        !sample &&
        html`<h1>${t("In whose manner is it?")}</h1>
          <p>${t("Choose a page to see which calligraphers write most like it.")}</p>`
      }
      ${sample && !answer && (mayAsk ? html`<${Notice} error=${error} />` : html`<${Progress} job=${job} />`)}
      ${answer && html`<${answer.matches ? Matches : Candidates} ...${answer} />`}
    </section>
  </div>`;
}

// The works whose hand is nearest to a stored page's.
export function Similar({ page }) {
  const { job, ready } = usePreparation();
  const { answer, error } = useAnswer(() => ready && call(`hands/neighbours/${page}`).then(faultless), [ready]);
  return html`<main class="wide">
    <a href="#/page/${page}">‹ ${t("Back to the page")}</a>
    <h2>${t("Works in a similar hand")}</h2>
    <${Progress} job=${job}>${answer ? html`<${Matches} ...${answer} />` : html`<${Notice} error=${error} />`}<//>
  </main>`;
}

function Matches({ matches }) {
  const named = useNames();
  if (!matches.length) return html`<${TooFew} />`;
  return html`<div class=${matches[0].character ? "hands" : "cards"}>
    ${matches.map(({ character, ...it }) => {
      const title = it.work ?? t("Untitled");
      const words = html`<${ScriptTag} ...${it} /> · ${t("likeness {0}", it.similarity.toFixed(2))}<br />${named(it.calligrapher)}`;
      return character
        ? html`<a class="card" href="#/page/${it.page_id}?character=${character.id}">
            <span class="mount"><${Picture} src=${crop(character)} /></span><b>${title}</b><small>${words}</small>
          </a>`
        : html`<${Card} href="#/page/${it.page_id}" page=${it.page_id} title=${title}>${words}<//>`;
    })}
  </div>`;
}

const Candidates = ({ verdict, script, candidates }) =>
  html`<h1>
      ${verdict ? t("In the manner of {0}", verdict) : t("Not clearly in any known manner")}
      ${verdict && html`<small lang="zh-Latn-pinyin">${candidates[0].pinyin}</small>`}
    </h1>
    <ol class="candidates">
      ${candidates.map(
        (it) =>
          html`<li>
            <b><${Name} ...${it} /></b>
            <${Bar} share=${it.probability} colour=${colour(script)} />
            <span>${percent(it.probability)}</span>
            <small
              >${[...it.titles, ...it.scripts.map((its) => t("single characters in {0} script", scriptName(its)))].join(" · ")}</small
            >
          </li>`,
      )}
    </ol>
    <p class="caution">
      ${t("A similarity of manner, not an attribution: pupils, copyists and forgers write in a master's manner too.")}
    </p>`;
