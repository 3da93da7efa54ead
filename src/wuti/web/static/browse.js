// Works as thumbnails, and one character across hands.
import { about, crop, query } from "./api.js";
import { Notice, ScriptTag, titleOf } from "./parts.js";
import { Card, Picture } from "./pictures.js";
import { useStored } from "./stored.js";
import { html } from "./vendor/htm-preact.js";
import { SCRIPTS, scriptName, t } from "./words.js";

const SHOWN = 48;

export function Browse({ options }) {
  const { text, script, calligrapher, title } = options;
  const suggested = options.suggested !== "0";
  const filters = { text, script, calligrapher, title };
  const link = (changes) => `#/browse?${query({ ...options, ...changes })}`;
  const works = useStored(`works?${query({ ...filters, offset: options.works, limit: SHOWN })}`);
  const across = { across_hands: text?.length < 3, offset: options.characters, limit: SHOWN };
  const characters = useStored(text && `characters?${query({ ...filters, ...across, suggested: options.suggested })}`);
  const pages = useStored(text && `pages?${query({ ...filters, offset: options.pages, limit: SHOWN })}`);
  const submit = (event) => {
    event.preventDefault();
    location.hash = `#/browse?${query(Object.fromEntries(new FormData(event.target.closest("form"))))}`;
  };
  const filtered = Object.values(filters).some(Boolean);
  return html`<main class="wide">
    <form class="filters" key=${query(filters)} onSubmit=${submit} role="search">
      <input
        type="search"
        name="text"
        defaultValue=${text}
        placeholder=${t("A character, phrase, title or file name")}
        aria-label=${t("Search")}
      />
      <input
        name="calligrapher"
        defaultValue=${calligrapher}
        placeholder=${t("Calligrapher")}
        aria-label=${t("Calligrapher")}
      />
      <select name="script" aria-label=${t("Script")} onChange=${submit}>
        <option value="">${t("Every script")}</option>
        ${SCRIPTS.map((it) => html`<option value=${it} selected=${it === script}>${scriptName(it)}</option>`)}
      </select>
      <button class="primary">${t("Search")}</button>
    </form>
    ${
      text &&
      html`<h2>
          ${t("Characters")} <small>${characters.data?.total}</small>
          <a class="aside" href=${link({ suggested: suggested ? "0" : "", characters: "" })}>
            ${suggested ? t("Leave out suggested readings") : t("Include suggested readings")}
          </a>
        </h2>
        ${characters.data ? html`<${AcrossHands} characters=${characters.data.items} />` : html`<${Notice} error=${characters.error} />`}
        ${characters.data?.total === 0 && html`<p class="waiting">${t("No box has this text.")}</p>`}
        <${Pager}
          total=${characters.data?.total}
          offset=${options.characters}
          link=${(to) => link({ characters: to })}
        />`
    }
    ${
      pages.data?.total > 0 &&
      html`<h2>${t("Pages")} <small>${pages.data.total}</small></h2>
        <div class="cards">
          ${pages.data.items.map(
            (it) =>
              html`<${Card} key=${it.id} href="#/page/${it.id}" page=${it.id} title=${it.source}
                >${[it.work, ...Object.values(it.notes)].join(" · ")}<//
              >`,
          )}
        </div>
        <${Pager} total=${pages.data.total} offset=${options.pages} link=${(to) => link({ pages: to })} />`
    }
    <h2>${filtered ? t("Works") : about.collection} <small>${works.data?.total}</small></h2>
    ${!works.data && html`<${Notice} error=${works.error} />`}
    ${works.data?.total === 0 && (filtered ? html`<p class="waiting">${t("No work matches.")} <a href="#/browse">${t("Show every work")}</a></p>` : html`<${NoWorks} />`)}
    <div class="cards">
      ${works.data?.items.map(
        (work) =>
          html`<${Card} key=${work.id} href="#/work/${work.id}" page=${work.first_page} title=${titleOf(work)}>
            <${ScriptTag} ...${work} />
            ${[work.calligrapher, work.pages > 1 && t("{0} pages", work.pages)].map((it) => it && ` · ${it}`)}
          <//>`,
      )}
    </div>
    <${Pager} total=${works.data?.total} offset=${options.works} link=${(to) => link({ works: to })} />
  </main>`;
}

export const NoWorks = () =>
  html`<p class="waiting">
    ${t("This collection is empty.")} ${about.may_edit && html`<a href="#/files">${t("Add your first files")}</a>`}
  </p>`;

const AcrossHands = ({ characters }) =>
  html`<div class="hands">
    ${characters.map(
      (it) =>
        html`<a
          key=${it.id}
          class="card"
          href="#/page/${it.page_id}?character=${it.id}"
          aria-label=${it.text ?? t("Character")}
        >
          <span class="mount"><${Picture} src=${crop(it)} />${!it.text && html`<i>${it.reading}?</i>`}</span>
          <b>${it.calligrapher ?? t("Unnamed")}</b>
          <small><${ScriptTag} ...${it} /> · ${it.work}</small>
        </a>`,
    )}
  </div>`;

export function Pager({ total, offset, link, size = SHOWN }) {
  const first = Number(offset) || 0;
  if (!(total > size)) return null;
  return html`<div class="row pager" onClick=${({ target }) => target.href && scrollTo(0, 0)}>
    ${first > 0 && html`<a class="button" href=${link(Math.max(0, first - size))}>${t("Previous page")}</a>`}
    <small>${first + 1}–${Math.min(total, first + size)} / ${total}</small>
    ${first + size < total && html`<a class="button" href=${link(first + size)}>${t("Next page")}</a>`}
  </div>`;
}
