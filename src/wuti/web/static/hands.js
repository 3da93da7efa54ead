// In whose manner, how alike, which belong together, and a text in a chosen hand.
import { about, call, checkSize, crop, form, query } from "./api.js";
import { Progress, followJob } from "./jobs.js";
import { Pick } from "./fields.js";
import { Notice, ScriptTag, percent } from "./parts.js";
import { Card, Picture } from "./pictures.js";
import { lasting } from "./state.js";
import { useStored } from "./stored.js";
import { html, useEffect, useState } from "./vendor/htm-preact.js";
import { SCRIPTS, language, scriptName, t } from "./words.js";

export function Hands({ options }) {
  if (options.like) return html`<${Similar} key=${options.like} page=${Number(options.like)} />`;
  const tools = { manner: [t("Manner"), Manner], compare: [t("Compare"), Compare] };
  if (about.collection) Object.assign(tools, { cluster: [t("Groups"), Cluster], compose: [t("Compose"), Compose] });
  const current = Object.keys(tools).includes(options.tool) ? options.tool : "manner";
  return html`<main class="wide tools">
    <div class="row">
      ${Object.entries(tools).map(
        ([tool, [words]]) =>
          html`<a class="button" href="#/hands?tool=${tool}" aria-current=${tool === current}>${words}</a>`,
      )}
    </div>
    <${tools[current][1]} />
  </main>`;
}

// A form, and the answer to it. `ask` may first await `prepared()`, whose progress is shown.
function Question({ state: [{ answer, error, job }, setState], ask, Answer, action, children }) {
  const submit = async (event) => {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.currentTarget));
    const prepared = () =>
      followJob(
        () => call("hands/preparation", "POST"),
        (job) => setState({ job: { ...job, finished: false } }),
      );
    setState({ job: {} });
    try {
      checkSize(
        "identify",
        Object.values(fields).filter((it) => it.size),
      );
      const answer = await ask(fields, prepared);
      setState(answer.error ? { error: { message: `${answer.source}: ${answer.error}` } } : { answer });
    } catch (error) {
      setState({ error });
    }
  };
  return html`<form class="panel" onSubmit=${submit}>
      ${children}
      <p><button class="primary" disabled=${Boolean(job)}>${action}</button></p>
      <${Progress} job=${job} />
      ${error && html`<${Notice} error=${error} />`}
    </form>
    ${answer && html`<section><${Answer} ...${answer} /></section>`}`;
}

// With the number of the page, if the file may have several.
function FileField({ label, name, page }) {
  const [file, setFile] = useState("");
  return html`<label>
      <span>${label}</span>
      <input type="file" name=${name} required onChange=${({ target }) => setFile(target.value)} />
    </label>
    ${
      /\.(pdf|tiff?)$/i.test(file) &&
      html`<label key=${file}
        ><span>${t("Page number")}</span><input type="number" name=${page} min="1" defaultValue="1"
      /></label>`
    }`;
}

const ScriptChoice = ({ any }) =>
  html`<${Pick}
    label=${t("Script")}
    name="script"
    options=${[["", any], ...SCRIPTS.map((it) => [it, scriptName(it)])]}
  />`;
const [useManner, useComparison, useClusters, useComposition] = [{}, {}, {}, {}].map((it) => lasting(it));

function Manner() {
  const ask = async ({ file, page, find = "masters" }, prepared) => {
    if (find !== "masters") await prepared();
    return find === "masters" || find === "calligraphers"
      ? call("hands/attribution", "POST", form({ file, page, in_collection: find === "calligraphers" }))
      : call("hands/neighbours", "POST", form({ file, page, characters: find === "characters" }));
  };
  const finds = [
    ["masters", t("the nearest masters")],
    ["calligraphers", t("this collection's calligraphers")],
    ["works", t("similar works")],
    ["characters", t("similar characters")],
  ];
  return html`<${Question} state=${useManner()} ask=${ask} Answer=${Similarities} action=${t("Search")}>
    <${FileField} label=${t("Picture")} name="file" page="page" />
    ${about.collection && html`<${Pick} label=${t("Find")} name="find" options=${finds} />`}
  <//>`;
}

// The works whose hand is nearest to a stored page's.
function Similar({ page }) {
  const [job, setJob] = useState({});
  useEffect(() => void followJob(() => call("hands/preparation", "POST"), setJob), []);
  const { data, error } = useStored(job.finished && !job.error && `hands/neighbours/${page}`);
  return html`<main class="wide">
    <a href="#/page/${page}">‹ ${t("Back to the page")}</a>
    <h2>${t("Works in a similar hand")}</h2>
    <${Progress} job=${job}>
      ${data && !data.error ? html`<${Similarities} ...${data} />` : html`<${Notice} error=${error ?? (data && { message: data.error })} />`}
    <//>
  </main>`;
}

function Similarities({ verdict, candidates, matches }) {
  if (matches?.length === 0)
    return html`<p class="waiting">${t("There is nothing to compare it with. Add more works first.")}</p>`;
  if (matches)
    return html`<div class="cards">
      ${matches.map(({ character, ...it }) => {
        const words = html`${it.similarity.toFixed(2)} · <${ScriptTag} ...${it} /> ${it.calligrapher}`;
        return character
          ? html`<a class="card" href="#/page/${it.page_id}?character=${character.id}">
              <span class="mount"><${Picture} src=${crop(character)} /></span><b>${it.work}</b><small>${words}</small>
            </a>`
          : html`<${Card} href="#/page/${it.page_id}" page=${it.page_id} title=${it.work}>${words}<//>`;
      })}
    </div>`;
  return html`<h1>${verdict ? t("In the manner of {0}", verdict) : t("Not clearly in any known manner")}</h1>
    ${candidates.map(
      (it) =>
        html`<p class="note">
          <b>${it.calligrapher}</b><span>${percent(it.probability)} <small>${it.works.join("; ")}</small></span>
        </p>`,
    )}
    <p>
      <small
        >${t("A similarity of manner, not an attribution: pupils, copyists and forgers write in a master's manner too.")}</small
      >
    </p>`;
}

const Compare = () =>
  html`<${Question}
    state=${useComparison()}
    ask=${(fields) => call("hands/comparison", "POST", form(fields))}
    Answer=${Comparison}
    action=${t("Compare")}
  >
    <p><small>${t("Two pages; or as A a model, and as B your copy of one of its characters.")}</small></p>
    <${FileField} label="A" name="a" page="page_a" />
    <${FileField} label="B" name="b" page="page_b" />
  <//>`;

function Comparison({ verdict, same_hand, differences, picture, a, b }) {
  const words = { same: t("Likely one hand"), different: t("Likely two hands"), undecided: t("Undecided") };
  const notable = differences.filter((it) => it.notable).map((it) => (language === "zh" ? it.chinese : it.trait));
  const single = Math.min(a.characters, b.characters) === 1;
  return html`<h1>${single ? t("How B departs from A") : words[verdict]}</h1>
    <p>
      ${!single && t("The probability of one hand is {0}.", percent(same_hand))}
      ${notable.length > 0 && t("They differ in: {0}.", notable.join(", "))}
    </p>
    <img class="plate" src=${picture} alt=${t("Compare")} />
    <p>
      <small>${t("A screening aid: it cannot authenticate. A good copy or forgery may pass as the same hand.")}</small>
    </p>`;
}

const Cluster = () =>
  html`<${Question}
    state=${useClusters()}
    ask=${(fields, prepared) => prepared().then(() => call(`hands/clusters?${query(fields)}`))}
    Answer=${Groups}
    action=${t("Group the works")}
  >
    <${ScriptChoice} any=${t("Every script")} />
  <//>`;

function Groups({ works, picture }) {
  if (!works.length)
    return html`<p class="waiting">${t("There is nothing to compare it with. Add more works first.")}</p>`;
  const link = (it) => html`<a href="#/work/${it.work_id}">${it.work ?? t("Untitled")}</a> `;
  const groups = [...Map.groupBy(works, (it) => it.script + it.group).values()].filter((group) => group.length > 1);
  return html`${works.filter((it) => it.stray).map((it) => html`<p>${link(it)}${t("is unlike the other works of {0}.", it.calligrapher)}</p>`)}
    ${groups.map((group) => html`<p class="note"><${ScriptTag} ...${group[0]} /><span class="row">${group.map(link)}</span></p>`)}
    <img class="plate" src=${picture} alt=${t("Groups")} />`;
}

const Compose = () =>
  html`<${Question}
    state=${useComposition()}
    ask=${(fields) => call("hands/composition", "POST", fields)}
    Answer=${Composition}
    action=${t("Set the text")}
  >
    <textarea
      name="text"
      lang="zh"
      rows="3"
      required
      aria-label=${t("Text")}
      placeholder=${t("A line break starts a column.")}
    />
    <label><span>${t("Calligrapher")}</span><input name="calligrapher" /></label>
    <${ScriptChoice} any=${t("automatic")} />
  <//>`;

const Composition = ({ png, pdf, missing, characters }) =>
  html`<img class="plate composed" src=${png} alt=${characters.map((it) => it.text).join("")} />
    <p class="row">
      <a class="button" href=${png} download="composed.png">PNG</a
      ><a class="button" href=${pdf} download="composed.pdf">PDF</a>
    </p>
    ${missing.length > 0 && html`<p class="notice">${t("Nowhere in this script: {0}", missing.join(" "))}</p>`}
    ${characters
      .filter((it) => it.borrowed)
      .map(
        ({ text, from }) =>
          html`<p>
            <a href="#/page/${from.page_id}?character=${from.id}"
              >${t("{0} is borrowed from {1}", text, from.calligrapher ?? from.work)}</a
            >
          </p>`,
      )}`;
