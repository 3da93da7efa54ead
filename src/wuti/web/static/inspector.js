// The forms beside a page: its selection, its sections and stamps, and its work.
import { about, call, crop, query } from "./api.js";
import { Choice, Field, Picture, Scores, ScriptField, isEnter, isEscape, useStored } from "./parts.js";
import { saveRemoval } from "./saving.js";
import { html } from "./vendor/htm-preact.js";
import { t } from "./words.js";
import { Transcription, WorkDetails } from "./work.js";

const roles = () => [
  ["main", t("main text")],
  ["inscription", t("inscription")],
];

export function Inspector({ stored, work, send, commands, select, textField, chosen, stamp }) {
  const { page, sections, stamps } = stored.data;
  const reread = async () => stored.set(await call(`pages/${page.id}`));
  const directions = [
    ["auto", t("automatic")],
    ["columns-rtl", t("columns, from the right")],
    ["columns-ltr", t("columns, from the left")],
    ["rows-rtl", t("rows, from the right")],
    ["rows-ltr", t("rows, from the left")],
  ];
  const remove = () =>
    saveRemoval(
      `pages/${page.id}`,
      () => stored.latest.current.page,
      work.data?.pages.length > 1 ? `#/work/${page.work_id}` : "#/browse",
    );
  return html`<aside class="panel">
    ${chosen.length > 0 && html`<${Selection} ...${{ chosen, sections, send, commands, textField }} />`}
    <details open=${!chosen.length}>
      <summary>${t("Page")} <small>${page.source}</small></summary>
      ${page.scores && html`<${Scores} scores=${page.scores} />`}
      <${ScriptField} of=${page} onSave=${(script) => send({ action: "page", script })} />
      <${Choice}
        label=${t("Order")}
        value=${page.direction}
        options=${directions}
        onSave=${(direction) => send({ action: "page", direction })}
      />
      ${about.may_edit && html`<button class="quiet" onClick=${remove}>${t("Remove this page")}</button>`}
    </details>
    <details>
      <summary>${t("Sections")} <small>${sections.length}</small></summary>
      ${sections.map((section, index) => {
        const set = (name) => (value) => send({ action: "section", section: section.id, [name]: value });
        const first = stored.data.characters.find((it) => it.section_id === section.id);
        return html`<fieldset key=${section.id}>
          <legend><button class="quiet" onClick=${() => select(first)}>${t("Section {0}", index + 1)}</button></legend>
          <${Choice} label=${t("Role")} value=${section.role} options=${roles()} onSave=${set("role")} />
          <${ScriptField} of=${section} onSave=${set("script")} />
          <${Field} label=${t("Calligrapher")} value=${section.calligrapher} onSave=${set("calligrapher")} />
        </fieldset>`;
      })}
    </details>
    <details open=${Boolean(stamp)}>
      <summary>${t("Stamps")} <small>${stamps.length}</small></summary>
      ${stamps.map(
        (it, index) =>
          html`<${Field}
            key=${it.id}
            id="stamp-${it.id}"
            label=${t("Stamp {0}", index + 1)}
            value=${it.text}
            placeholder=${t("what it says")}
            onFocus=${() => select(it)}
            onSave=${(text) => send({ action: "stamp", stamp: it.id, box: it.box, text })}
          />`,
      )}
      ${stamp && about.may_edit && html`<button onClick=${commands.remove}>${t("Delete")}</button>`}
    </details>
    ${
      work.data &&
      html`<details>
          <summary>${t("Work")}</summary>
          <${WorkDetails} stored=${work} onSaved=${reread} />
        </details>
        <details>
          <summary>${t("Transcription")}</summary>
          <${Transcription} stored=${work} onSaved=${reread} />
        </details>`
    }
    ${about.may_edit && html`<${Keys} />`}
  </aside>`;
}

function Selection({ chosen, sections, send, commands, textField }) {
  const [first] = chosen;
  const suggested = useStored(
    about.can_read && !first.suggestions && `characters/${first.id}/suggestions?box=${first.box}`,
  );
  const describe = (details) => send({ action: "describe", characters: chosen.map((it) => it.id), ...details });
  const commit = ({ target }, advance) => {
    if (target.value.trim()) commands.type(target.value.trim(), advance);
    target.value = "";
  };
  const onKeyDown = (event) => {
    if (isEnter(event)) commit(event, true);
    if (isEscape(event)) Object.assign(event.target, { value: "" }).blur();
  };
  const places = [...sections.map((it, index) => [it.id, t("Section {0}", index + 1)]), ["new", t("a new section")]];
  const buttons = [
    [commands.split, t("Split")],
    [commands.merge, chosen.length > 1 ? t("Merge") : t("Merge with next")],
    [() => commands.reorder(-1), t("Earlier")],
    [() => commands.reorder(1), t("Later")],
    [() => describe({ text: "" }), t("Clear the text")],
    [commands.remove, t("Delete")],
  ];
  return html`<div class="selection">
    <div class="glance">
      <span class="mount"><${Picture} src=${crop(first)} /></span>
      <div>
        <b lang="zh">${chosen.map((it) => it.text ?? "□").join("")}</b>
        <small>${t("Line {0}, character {1}", first.line, first.position)}</small>
        ${first.text && html`<a href="#/browse?${query({ text: first.text })}">${t("See it across hands")}</a>`}
      </div>
    </div>
    ${
      about.may_edit &&
      html`<label>
          <span>${t("Text")}</span>
          <input
            ref=${textField}
            data-passing="true"
            lang="zh"
            placeholder=${t("type, then Enter")}
            onKeyDown=${onKeyDown}
            onBlur=${(event) => commit(event, false)}
          />
        </label>
        <div class="row suggestions" lang="zh" onClick=${({ target }) => target.blur()}>
          ${(first.suggestions ?? suggested.data)?.map(([text]) => html`<button onClick=${() => commands.type(text)}>${text}</button>`)}
        </div>`
    }
    <${ScriptField} key=${first.id} of=${first} onSave=${(script) => describe({ script })} />
    <${Choice} label=${t("Role")} value=${first.role} options=${roles()} onSave=${(role) => describe({ role })} />
    <${Choice}
      label=${t("Section")}
      value=${first.section_id}
      options=${places}
      onSave=${(place) => (place === "new" ? commands.gather() : describe({ section: Number(place) }))}
    />
    ${
      about.may_edit &&
      html`<div class="row" onClick=${({ target }) => target.blur()}>
        ${buttons.map(([command, words]) => html`<button onClick=${command}>${words}</button>`)}
      </div>`
    }
    ${first.scores && html`<${Scores} scores=${first.scores} />`}
  </div>`;
}

function Keys() {
  const keys = [
    ["↓ ↑ ← →", t("select; with Shift, several")],
    ["Enter", t("type text")],
    ["A", t("take the first suggestion")],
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
