// A collection's works in groups by hand: for each script a dendrogram and a map.
import { thumbnail } from "./api.js";
import { TooFew, useNames, usePreparation } from "./calligraphers.js";
import { Pick } from "./fields.js";
import { Progress } from "./jobs.js";
import { Notice, ScriptTag, scriptOptions } from "./parts.js";
import { Picture } from "./pictures.js";
import { useStored } from "./stored.js";
import { html, useState } from "./vendor/htm-preact.js";
import { t } from "./words.js";

const MOST_NUMBERED = 80;

export function Groups() {
  const [{ job, ready }, [script, setScript]] = [usePreparation(), useState("")];
  const { data, error } = useStored(ready && `hands/clusters${script && `?script=${script}`}`);
  return html`<h1>${t("Which works are in one hand?")}</h1>
    <p>${t("Works that join to the right of the dashed line share a colour, and are likely in one hand.")}</p>
    <div class="row">
      <${Pick}
        label=""
        aria-label=${t("Script")}
        value=${script}
        options=${scriptOptions(t("Every script"))}
        onChange=${({ target }) => setScript(target.value)}
      />
      ${data?.works.length > 0 && html`<a class="button" href=${data.picture} download="groups.svg">SVG</a>`}
    </div>
    <${Progress} job=${job}>${!data && html`<${Notice} error=${error} />`}<//>
    ${data?.works.length === 0 && html`<${TooFew} />`}
    ${data?.trees.map((tree) => html`<${Tree} key=${tree.script} ...${tree} works=${data.works.filter((it) => it.script === tree.script)} />`)}`;
}

function Tree({ script, size, branches, cut, colours, places, works }) {
  const named = useNames();
  return html`<h2><${ScriptTag} script=${script} /> <small>${works.length}</small></h2>
    <section class="grouped">
      <div class="dendrogram">
        <div>
          <svg viewBox="-4 0 ${size[0] + 4} ${size[1]}" preserveAspectRatio="none" aria-hidden="true">
            <path d=${branches} />
            <path class="cut" d=${cut} />
          </svg>
        </div>
        <ol>
          ${works.map(
            (it, index) =>
              html`<li>
                <i style=${{ background: colours[index] }}>${index + 1}</i>
                <a class="entry" href="#/work/${it.work_id}">
                  <span class="mount"><${Picture} src=${thumbnail(it.page_id)} /></span>
                  <span>
                    <b>${it.work ?? t("Untitled")}</b>
                    <small class=${it.stray ? "notice" : ""}
                      >${it.stray ? t("unlike other works of {0}", it.calligrapher) : named(it.calligrapher)}</small
                    >
                  </span>
                </a>
              </li>`,
          )}
        </ol>
      </div>
      ${
        works.length > 2 &&
        html`<figure class="map">
          <svg viewBox="0 0 100 100" aria-hidden="true">
            ${places.map(([x, y], index) => html`<circle cx=${100 * x} cy=${100 * y} r=${works.length > MOST_NUMBERED ? 1 : 3.4} fill=${colours[index]} />${works.length <= MOST_NUMBERED && html`<text x=${100 * x} y=${100 * y}>${index + 1}</text>`}`)}
          </svg>
          <figcaption>${t("The more alike two hands are, the closer they lie.")}</figcaption>
        </figure>`
      }
    </section>`;
}
