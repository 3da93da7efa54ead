// The frame of the app, and which view an address shows.
import { about } from "./api.js";
import { Browse } from "./browse.js";
import { ScriptList } from "./fields.js";
import { Files } from "./files.js";
import { Hands } from "./hands.js";
import { History } from "./history.js";
import { Identify } from "./identify.js";
import { Page } from "./page.js";
import { useKeys, useListener } from "./parts.js";
import { Review } from "./review.js";
import { SaveFailure, SaveState, Told } from "./save-state.js";
import { redo, undo } from "./saving.js";
import { html, render, useState } from "./vendor/htm-preact.js";
import { language, switchLanguage, t } from "./words.js";
import { Work } from "./work.js";

const VIEWS = { identify: Identify, hands: Hands };
if (about.collection) Object.assign(VIEWS, { browse: Browse, work: Work, page: Page });
if (about.collection && about.may_edit) Object.assign(VIEWS, { review: Review, files: Files, history: History });

function App() {
  const [, redraw] = useState();
  // A link or button that kept the focus would take the next Enter, which is meant for the view.
  // A field that goes with its view is left first, which saves it.
  useListener("hashchange", () => (document.activeElement.closest("nav a, [data-unsaved=true]")?.blur(), redraw({})));
  useListener("click", ({ detail, target }) => detail && target.closest("button, a, summary")?.blur());
  useKeys({ "Ctrl+z": undo, "Ctrl+Shift+z": redo, "Ctrl+y": redo });
  const [path, search] = location.hash.slice(2).split("?");
  const [asked, id] = path.split("/");
  const name = Object.keys(VIEWS).includes(asked) ? asked : "identify";
  const tabs = {
    identify: t("Identify"),
    hands: t("Hands"),
    browse: t("Browse"),
    review: t("Review"),
    files: t("Files"),
    history: t("History"),
  };
  const current = name === "work" || name === "page" ? "browse" : name;
  return html`<header>
      <a class="brand" href="#/"><img src="icon.svg" alt="" />五體<span>wuti</span></a>
      <nav>
        ${Object.entries(tabs)
          .filter(([tab]) => VIEWS[tab])
          .map(([tab, words]) => html`<a href="#/${tab}" aria-current=${tab === current && "page"}>${words}</a>`)}
      </nav>
      <${SaveState} onPage=${name === "page"} />
      <button class="quiet" onClick=${() => redraw(switchLanguage() ?? {})}>
        ${language === "zh" ? "English" : "中文"}
      </button>
    </header>
    <${SaveFailure} />
    <${Told} />
    <${VIEWS[name]} key=${path} id=${Number(id)} options=${Object.fromEntries(new URLSearchParams(search))} />
    <${ScriptList} />`;
}

render(html`<${App} />`, document.body);
