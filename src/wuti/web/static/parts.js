// Hooks and small components that several views use.
import { about } from "./api.js";
import { refresh } from "./stored.js";
import { Component, html, useLayoutEffect, useRef } from "./vendor/htm-preact.js";
import { SCRIPTS, scriptName, t } from "./words.js";

const [DOUBLE_TAP_MS, DOUBLE_TAP_PIXELS] = [350, 30];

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
export function useKeys(actions) {
  useListener("keydown", (event) => {
    const { key, target } = event;
    const control = event.ctrlKey || event.metaKey;
    if (key === "Escape" && target.closest("select")) return target.blur();
    // A list that kept the focus would take a letter for a choice.
    const field = target.closest(control || /^\S$/.test(key) ? "input, textarea" : "input, textarea, select");
    // The field for a character's text keeps the focus, and is empty once its text is saved.
    if ((field && !(control && field.dataset.passing && !field.value)) || event.altKey) return;
    if (["Enter", " "].includes(key) && target.closest("button, a, summary")) return;
    const shift = event.shiftKey && /^[a-z]/i.test(key) ? "Shift+" : "";
    const name = (control ? "Ctrl+" : "") + shift + (key.length > 1 ? key : key.toLowerCase());
    if (!actions[name]) return;
    event.preventDefault();
    // A key that is held down may move, but not edit one thing after another.
    if (!event.repeat || /Arrow|Page|[-+=]$/.test(name)) actions[name]();
  });
}

export const percent = (share) => `${Math.min(99, Math.floor(100 * share))} %`;
export const colour = (script) => about.colours[script] ?? "#8a857c";
export const isDoubtful = (it) => !it.text && Boolean(it.reading) && it.reading_confidence < about.doubtful;
export const titleOf = (work) => work.title || t("Untitled");

export const Notice = ({ error }) =>
  error ? html`<p class="notice" role="alert">${error.message}</p>` : html`<p class="waiting">${t("Loading…")}</p>`;

// In place of a view whose record has not come.
export const Unread = ({ error }) =>
  html`<main class="wide">
    <${Notice}
      error=${error?.status === 404 ? { message: t("This is not in the collection. It may have been removed.") } : error}
    />
    ${error?.passing && html`<button onClick=${() => refresh()}>${t("Try again")}</button>`}
    ${error?.status === 404 && about.may_edit && html`<a href="#/history?removals=1">${t("Restore it from the history")}</a>`}
  </main>`;

export const ScriptTag = ({ script, subscript }) =>
  html`<span class="tag"><i style=${{ background: colour(script) }} />${subscript || scriptName(script)}</span>`;

export const scriptOptions = (any) => [["", any], ...SCRIPTS.map((it) => [it, scriptName(it)])];

export const Bar = ({ share, colour }) =>
  html`<span class="bar"><i style=${{ width: `${100 * share}%`, background: colour }} /></span>`;

export const Scores = ({ scores }) =>
  html`<dl class="scores">
    ${SCRIPTS.map(
      (script) =>
        html`<dt><${ScriptTag} script=${script} /></dt>
          <dd><${Bar} share=${scores[script]} colour=${colour(script)} /></dd>
          <dd>${percent(scores[script])}</dd>`,
    )}
  </dl>`;

export const Notes = ({ notes }) =>
  Object.entries(notes).map(([name, note]) => html`<p class="note"><span>${name}</span>${note}</p>`);

export const isEnter = (event) => event.key === "Enter" && !event.isComposing && event.keyCode !== 229;

export const isEscape = (event) => event.key === "Escape" && !event.isComposing;

// For a button that moves on to the next thing, which the second half of a double click would then hit.
let lastClick = {};
export const once = (act) => (event) => {
  const repeated =
    event.detail &&
    Math.hypot(event.clientX - lastClick.x, event.clientY - lastClick.y) < DOUBLE_TAP_PIXELS &&
    event.timeStamp - lastClick.at < DOUBLE_TAP_MS;
  lastClick = { x: event.clientX, y: event.clientY, at: event.timeStamp };
  if (event.detail < 2 && !repeated) act();
};

export const PageJump = ({ page, pages, onTurn }) => {
  const jump = ({ target }) => {
    const wanted = Math.min(Math.max(Math.round(target.value) || page, 1), pages);
    target.blur();
    target.value = wanted;
    if (wanted !== page) onTurn(wanted);
  };
  const turn = (by, words, sign) =>
    html`<button
      class="quiet"
      disabled=${page + by < 1 || page + by > pages}
      onClick=${() => onTurn(page + by)}
      aria-label=${words}
    >
      ${sign}
    </button>`;
  return html`<span class="jump">
    ${turn(-1, t("Previous page"), "‹")}
    <input
      key=${page}
      type="number"
      min="1"
      max=${pages}
      defaultValue=${page}
      onChange=${jump}
      aria-label=${t("Page number")}
    />
    / ${pages} ${turn(1, t("Next page"), "›")}
  </span>`;
};

// Drawn again only when its props change: a page may have thousands.
export class Mark extends Component {
  shouldComponentUpdate(props) {
    return Object.keys(props).some((name) => props[name] !== this.props[name]);
  }
  render({ tag, ...rest }) {
    return html`<${tag} ...${rest} />`;
  }
}

const sides = ([x0, y0, x1, y1]) => ({ x: x0, y: y0, width: Math.max(0, x1 - x0), height: Math.max(0, y1 - y0) });

// A pale casing under every outline sets it off on a rubbing as on paper.
export const Boxes = ({ characters, stamps, selected = [] }) => [
  html`<path
    class="casing"
    d=${characters.map(({ box: [x0, y0, x1, y1] }) => `M${x0} ${y0}H${x1}V${y1}H${x0}Z`).join("")}
  />`,
  selected.map((it) => it && html`<${Rectangle} box=${it.box} class="halo" />`),
  stamps.map((box) => html`<${Rectangle} box=${box} class="stamp" />`),
  characters.map(
    (it) =>
      html`<${Mark}
        tag="rect"
        key=${it.id}
        data-id=${it.id}
        ...${sides(it.box)}
        stroke=${colour(it.script)}
        class="box ${it.role} ${selected.includes(it) ? "selected" : ""} ${it.unsaved ? "unsaved" : ""} ${isDoubtful(it) ? "doubtful" : ""}"
      />`,
  ),
];

// Cuts a list wherever the key changes.
export function runs(items, key) {
  const found = [];
  items.forEach((it, index) =>
    index && key(it) === key(items[index - 1]) ? found[found.length - 1].push(it) : found.push([it]),
  );
  return found;
}

export const Rectangle = ({ box, ...rest }) => html`<rect ...${sides(box)} ...${rest} />`;

export const middle = ([x0, y0, x1, y1]) => [(x0 + x1) / 2, (y0 + y1) / 2];
export const sizeOf = ([x0, y0, x1, y1]) => Math.max(x1 - x0, y1 - y0);
export const hull = (boxes) =>
  [0, 1, 2, 3].map((side) => Math[side < 2 ? "min" : "max"](...boxes.map((it) => it[side])));

// Where a step across the page goes, once the page is turned clockwise by so many degrees.
export const turned = ([x, y], degrees) => (degrees % 360 ? turned([-y, x], degrees - 90) : [x, y]);

export const spanned = ([ax, ay], [bx, by]) => [Math.min(ax, bx), Math.min(ay, by), Math.max(ax, bx), Math.max(ay, by)];

// The smallest of the things whose box holds the point.
export function thingAt(things, [x, y]) {
  const area = ({ box }) => (box[2] - box[0]) * (box[3] - box[1]);
  const under = things.filter(({ box }) => box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3]);
  return under.sort((a, b) => area(a) - area(b))[0];
}
