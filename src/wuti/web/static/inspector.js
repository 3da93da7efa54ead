// The forms beside a page: its selection, its sections and stamps, and its work.
import { about, crop, query } from "./api.js";
import { isAcceptable } from "./commands.js";
import { Choice, Field, ScriptField } from "./fields.js";
import { Notes, Scores, once } from "./parts.js";
import { Picture } from "./pictures.js";
import { save, useSaving } from "./saving.js";
import { useSteady } from "./state.js";
import { useStored } from "./stored.js";
import { Chance, Copy, Lines, Source, kindOf, plainText, wordOf } from "./text.js";
import { LeftOver, Typing } from "./typing.js";
import { html } from "./vendor/htm-preact.js";
import { roleName, t } from "./words.js";
import { Transcription, WorkDetails } from "./work.js";

// A long page shows three stretches of its text, around the selection.
const STRETCH = 50;
const roles = () => ["main", "inscription"].map((role) => [role, roleName(role)]);

export function Inspector({ layout, stored, work, commands, selection, textField }) {
  const { page, sections, stamps, characters } = layout;
  const { edit } = commands;
  const [chosen, stamp] = [selection.chosen(), selection.stamp()];
  const directions = [
    ...(page.reordered ? [["hand", t("set by hand")]] : []),
    ["auto", t("automatic")],
    ["columns-rtl", t("columns, from the right")],
    ["columns-ltr", t("columns, from the left")],
    ["rows-rtl", t("rows, from the right")],
    ["rows-ltr", t("rows, from the left")],
  ];
  const mayReorder = () => !page.reordered || confirm(t("Replace the reading order that was set by hand?"));
  const remove = () => {
    const next = work?.pages.length > 1 ? `#/work/${page.work_id}` : "#/browse";
    if (confirm(t("Remove “{0}”? It can be restored from the history.", page.source)))
      save({ ...edit(), method: "DELETE", path: `pages/${page.id}`, body: undefined, next });
  };
  return html`<aside class="panel">
    ${characters.length > 0 && html`<${PageText} ...${{ page, characters, chosen, commands, selection }} />`}
    ${chosen.length ? html`<${Selection} ...${{ chosen, stored, sections, commands, selection, textField }} />` : html`<${LeftOver} />`}
    <details open=${!chosen.length}>
      <summary>${t("Page")} <small>${page.source}${page.page > 1 && ` · ${page.page}`}</small></summary>
      ${page.scores && html`<${Scores} scores=${page.scores} />`}
      <${ScriptField} of=${page} edit=${(script) => edit({ action: "page", script })} />
      <${Choice}
        label=${t("Order")}
        value=${page.reordered ? "hand" : page.direction}
        options=${directions}
        allowed=${mayReorder}
        edit=${(direction) => edit({ action: "page", direction })}
      />
      <${Notes} notes=${page.notes} />
      <div class="row">
        ${page.characters > 0 && html`<a class="button" href="#/hands?like=${page.id}">${t("Find similar")}</a>`}
        ${about.may_edit && html`<button class="quiet" onClick=${remove}>${t("Remove this page")}</button>`}
      </div>
    </details>
    <details>
      <summary>${t("Sections")} <small>${sections.length}</small></summary>
      ${sections.map((section, index) => {
        const set = (name) => (value) => edit({ action: "section", section: section.id, [name]: value });
        const show = () => selection.select(characters.find((it) => it.section_id === section.id));
        return html`<fieldset key=${section.id}>
          <legend><button class="quiet" onClick=${show}>${t("Section {0}", index + 1)}</button></legend>
          <${Choice} label=${t("Role")} value=${section.role} options=${roles()} edit=${set("role")} />
          <${ScriptField} of=${section} edit=${set("script")} />
          <${Field} label=${t("Calligrapher")} value=${section.calligrapher} edit=${set("calligrapher")} />
        </fieldset>`;
      })}
    </details>
    <details open=${Boolean(stamp)}>
      <summary>${t("Stamps")} <small>${stamps.length}</small></summary>
      ${stamps.map(
        (it, index) =>
          html`<${Field}
            id="stamp-${it.id}"
            label=${t("Stamp {0}", index + 1)}
            value=${it.text}
            placeholder=${t("what it says")}
            onFocus=${() => selection.select(it)}
            edit=${(text) => edit({ action: "stamp", stamp: it.id, text })}
          />`,
      )}
      ${stamp && about.may_edit && html`<button onClick=${once(commands.remove)}>${t("Delete")}</button>`}
    </details>
    ${
      work &&
      html`<details>
          <summary>${t("Work")}</summary>
          <${WorkDetails} work=${work.work} />
        </details>
        <details>
          <summary>${t("Transcription")}</summary>
          <${Transcription} work=${work.work} />
        </details>`
    }
    ${about.may_edit && html`<${Keys} />`}
  </aside>`;
}

function PageText({ page, characters, chosen, commands, selection }) {
  const first = Math.max(0, STRETCH * (Math.floor((chosen[0]?.position ?? 0) / STRETCH) - 1));
  const shown = characters.length > 3 * STRETCH ? characters.slice(first, first + 3 * STRETCH) : characters;
  const unconfirmed = characters.filter((it) => !it.text && it.reading).length;
  return html`<details class="reading" open>
    <summary>
      ${t("What it says")}${" "}
      <small>${unconfirmed > 0 && html`<span class="read">${t("read by machine: {0}", unconfirmed)}</span>`}</small>
    </summary>
    <${Source} match=${page.match} />
    <${Lines} characters=${shown} selected=${chosen} onPick=${selection.select} />
    <div class="row">
      ${
        about.may_edit &&
        unconfirmed > 0 &&
        html`<button disabled=${!characters.some(isAcceptable)} onClick=${commands.accept}>${t("Accept all")}</button>
          <a class="button" href="#/review?of=text&page=${page.id}">${t("Least sure first")}</a>`
      }
      <${Copy} text=${() => plainText(characters)} />
    </div>
  </details>`;
}

function Selection({ chosen, stored, sections, commands, selection, textField }) {
  const [first] = chosen;
  // The server cuts out the box that it has, so a box on its way there has no picture yet.
  const isStored = stored.characters.some((it) => it.id === first.id && it.box === first.box);
  // An edit moves on to the next box, whose picture would hold up the saving.
  const isDue = useSteady(first.id) || !useSaving.get().pending.length;
  const suggested = useStored(
    useSteady(isStored && !first.suggestions && `characters/${first.id}/suggestions?box=${first.box}`),
  );
  const describe = (details) => commands.onChosen("describe", details);
  const take = (text) => (selection.select(first), commands.type(text));
  const places = [...sections.map((it, index) => [it.id, t("Section {0}", index + 1)]), ["new", t("a new section")]];
  const buttons = [
    [once(commands.split), t("Split")],
    [once(commands.merge), chosen.length > 1 ? t("Merge") : t("Merge with next")],
    [() => commands.reorder(-1), t("Earlier")],
    [() => commands.reorder(1), t("Later")],
    [() => save(describe({ text: "" })), t("Clear the text")],
    [once(commands.remove), t("Delete")],
  ];
  return html`<div class="selection">
    <div class="summary-card">
      <span class="mount">${isStored && isDue && html`<${Picture} src=${crop(first)} />`}</span>
      <div>
        <b lang="zh">${chosen.map((it) => html`<span class=${kindOf(it)}>${wordOf(it)}</span>`)}</b>
        <small
          >${t("Line {0}, character {1}", first.line, first.position)} · ${first.calligrapher ?? t("Unnamed")}</small
        >
        ${wordOf(first) !== "□" && html`<a href="#/browse?${query({ text: wordOf(first) })}">${t("See it across hands")}</a>`}
      </div>
    </div>
    ${
      about.may_edit &&
      html`<${Typing} field=${textField} type=${commands.type} pastEnd=${selection.isPastEnd()} />
        <div class="row suggestions chances" lang="zh">
          ${(first.suggestions ?? suggested.data)?.map(([text, probability]) => html`<button onClick=${once(() => take(text))}><${Chance} ...${{ text, probability }} /></button>`)}
        </div>`
    }
    <${ScriptField} of=${first} edit=${(script) => describe({ script })} />
    <${Choice} label=${t("Role")} value=${first.role} options=${roles()} edit=${(role) => describe({ role })} />
    <${Choice}
      label=${t("Section")}
      value=${first.section_id}
      options=${places}
      edit=${(place) => (place === "new" ? commands.onChosen("gather") : describe({ section: Number(place) }))}
    />
    ${about.may_edit && html`<div class="row">${buttons.map(([command, words]) => html`<button onClick=${command}>${words}</button>`)}</div>`}
    ${first.scores && html`<${Scores} scores=${first.scores} />`}
  </div>`;
}

function Keys() {
  const keys = [
    ["↓ ↑ ← →", t("select; with Shift, several")],
    ["Enter", t("type text")],
    ["A", t("take the first suggestion")],
    ["Shift+A", t("accept the machine's reading of the page")],
    ["1–5, 0", t("set the script of the selection or the page; clear it")],
    ["N, T", t("a new box; a new stamp")],
    ["D", t("draw a box with the mouse")],
    ["G", t("move or resize")],
    ["X, M, Delete", t("split; merge; delete")],
    ["[ ]", t("earlier or later in the order")],
    ["R, S", t("change the role; make a section")],
    ["+ − F", t("zoom; fit")],
    ["PgUp PgDn", t("turn the page")],
    ["Ctrl+Z", t("undo; with Shift, redo")],
  ];
  return html`<details>
    <summary>${t("Keys")}</summary>
    ${keys.map(([key, words]) => html`<p class="note"><kbd>${key}</kbd>${words}</p>`)}
  </details>`;
}
