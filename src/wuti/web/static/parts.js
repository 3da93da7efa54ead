// Hooks and small components that several views use.
import { about, call, thumbnail } from "./api.js";
import { inTurn, readers } from "./saving.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "./vendor/htm-preact.js";
import { SCRIPTS, scriptName, t } from "./words.js";

// What is at an API path, read again after an undo. `latest` is current even before the next render.
export function useStored(path, onRead) {
  const [state, setState] = useState({});
  const latest = useRef();
  const set = (data) => setState({ path, data: (latest.current = data) });
  useEffect(() => {
    if (!path) return;
    const read = () =>
      call(path).then(
        (data) => readers.has(read) && (onRead?.(), set(data)),
        (error) => readers.has(read) && setState({ path, error }),
      );
    readers.add(read);
    read();
    return () => readers.delete(read);
  }, [path]);
  return { ...(state.path === path && state), set, latest };
}

// State that outlives its view, for as long as the tab is open.
export function lasting(value) {
  let redraw;
  const set = (next) => ((value = next?.call ? next(value) : next), redraw({}));
  return () => (([, redraw] = useState()), [value, set]);
}

export function useListener(name, handler) {
  const current = useRef();
  current.current = handler;
  useLayoutEffect(() => {
    const listener = (event) => current.current(event);
    addEventListener(name, listener);
    return () => removeEventListener(name, listener);
  }, [name]);
}

// Keys such as "x", "Shift+ArrowDown" or "Ctrl+z". They are left to a field that has the focus.
export function useKeys(actions, atOnce) {
  const current = useRef();
  current.current = actions;
  useEffect(() => () => (current.current = {}), []);
  useListener("keydown", (event) => {
    const { key, target } = event;
    const control = event.ctrlKey || event.metaKey;
    if (key === "Escape" && target.closest("select")) return target.blur();
    const field = target.closest(control ? "input, textarea" : "input, textarea, select");
    // The field for a character's text keeps the focus, and is empty once its text is saved.
    if ((field && !(control && field.dataset.passing && !field.value)) || event.altKey) return;
    if (["Enter", " "].includes(key) && target.closest("button, a, summary")) return;
    const shift = event.shiftKey && /^[a-z]/i.test(key) ? "Shift+" : "";
    const name = (control ? "Ctrl+" : "") + shift + (key.length > 1 ? key : key.toLowerCase());
    if (!actions[name]) return;
    event.preventDefault();
    // A key that is held down may move, but not edit one thing after another.
    if ((event.repeat && !/Arrow|Page|[-+=]$/.test(name)) || atOnce?.(name)) return;
    inTurn(() => current.current[name]?.());
  });
}

export const percent = (share) => `${Math.min(99, Math.floor(100 * share))} %`;
export const colour = (script) => about.colours[script] ?? "#8a857c";
export const titleOf = (work) => work.title || t("Untitled");

export const Notice = ({ error }) =>
  error ? html`<p class="notice" role="alert">${error.message}</p>` : html`<p class="waiting">${t("Loading…")}</p>`;

export const ScriptTag = ({ script, subscript }) =>
  html`<span class="tag"><i style=${{ background: colour(script) }} />${subscript || scriptName(script)}</span>`;

export const Scores = ({ scores }) =>
  html`<dl class="scores">
    ${SCRIPTS.map(
      (script) =>
        html`<dt>${scriptName(script)}</dt>
          <dd class="bar"><i style=${{ width: `${100 * scores[script]}%`, background: colour(script) }} /></dd>
          <dd>${percent(scores[script])}</dd>`,
    )}
  </dl>`;

export const Picture = ({ src, eager }) => {
  const [lost, setLost] = useState(null);
  return lost === src
    ? html`<span class="lost">${t("The file is missing.")}</span>`
    : html`<img src=${src} alt="" loading=${eager ? "eager" : "lazy"} onError=${() => setLost(src)} />`;
};

export const Card = ({ href, page, title, children }) =>
  html`<a class="card" href=${href}>
    <span class="mount"><${Picture} src=${thumbnail(page)} /></span>
    <b>${title}</b>
    <small>${children}</small>
  </a>`;

export const isEnter = (event) => event.key === "Enter" && !event.isComposing && event.keyCode !== 229;

export const isEscape = (event) => event.key === "Escape" && !event.isComposing;

// Saves when it is left. What is being typed survives the redrawing of its surroundings.
export function Field({ label, value, onSave, ...rest }) {
  const [typed, setTyped] = useState(null);
  const cancelled = useRef(false);
  const onKeyDown = (event) => {
    if ((cancelled.current = isEscape(event))) setTyped(null);
    if (isEnter(event) || isEscape(event)) event.target.blur();
  };
  const commit = async () => {
    if (typed === null || cancelled.current) return void (cancelled.current = false);
    if (typed !== (value ?? "") && !(await onSave(typed))) return;
    setTyped((now) => (now === typed ? null : now));
  };
  return html`<label>
    <span>${label}</span>
    <input
      value=${typed ?? value ?? ""}
      disabled=${!about.may_edit}
      onInput=${(event) => setTyped(event.target.value)}
      data-unsaved=${typed !== null}
      onBlur=${commit}
      onKeyDown=${onKeyDown}
      ...${rest}
    />
  </label>`;
}

// Without `onSave` it is a plain field of its form.
export function Choice({ label, name, value, options, onSave, disabled = !about.may_edit }) {
  const onChange = ({ target }) => (onSave(target.value), target.matches(":hover") && target.blur());
  return html`<label>
    <span>${label}</span>
    <select name=${name} disabled=${disabled} ...${onSave && { value: value ?? "", onChange }}>
      ${options.map(([option, words]) => html`<option value=${option}>${words}</option>`)}
    </select>
  </label>`;
}

// Takes any spelling or sub-script, and shows the prediction while there is no label.
export const ScriptField = ({ of, onSave }) =>
  html`<${Field}
    label=${t("Script")}
    value=${of.subscript || (of.label === "none" ? "none" : of.label && scriptName(of.label))}
    placeholder=${t("predicted: {0}", scriptName(of.script))}
    list="scripts"
    onSave=${onSave}
  />`;

export const ScriptList = () =>
  html`<datalist id="scripts">
    ${[...SCRIPTS.map(scriptName), "小篆", "金文", "魏碑", "小楷", "行楷", "行草", "章草", "狂草", "none"].map(
      (name) => html`<option value=${name} />`,
    )}
  </datalist>`;

export const Boxes = ({ characters, stamps, selected = [] }) => [
  selected.map((it) => it && html`<${Rectangle} box=${it.box} class="halo" />`),
  stamps.map((box) => html`<${Rectangle} box=${box} class="stamp" />`),
  characters.map(
    (character) =>
      html`<${Rectangle}
        box=${character.box}
        stroke=${colour(character.script)}
        class="box ${character.role} ${selected.includes(character) ? "selected" : ""}"
      />`,
  ),
];

export const Rectangle = ({ box: [x0, y0, x1, y1], ...rest }) =>
  html`<rect x=${x0} y=${y0} width=${Math.max(0, x1 - x0)} height=${Math.max(0, y1 - y0)} ...${rest} />`;

export const spanned = ([ax, ay], [bx, by]) => [Math.min(ax, bx), Math.min(ay, by), Math.max(ax, bx), Math.max(ay, by)];

// The smallest of the things whose box holds the point.
export function thingAt(things, [x, y]) {
  const area = ({ box }) => (box[2] - box[0]) * (box[3] - box[1]);
  const under = things.filter(({ box }) => box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3]);
  return under.sort((a, b) => area(a) - area(b))[0];
}
