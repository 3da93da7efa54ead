// One page in deep zoom, and its keys. The forms are in inspector.js.
import { about } from "./api.js";
import { editingCommands } from "./commands.js";
import { useDrafting } from "./drafting.js";
import { Inspector } from "./inspector.js";
import { Boxes, Mark, PageJump, Rectangle, Unread, middle, sizeOf, turned, useKeys } from "./parts.js";
import { shownLayout } from "./preview.js";
import { real, useSaving, useUndoing } from "./saving.js";
import { useSelection } from "./selection.js";
import { useStored } from "./stored.js";
import { kindOf, wordOf } from "./text.js";
import { html, useLayoutEffect, useRef, useState } from "./vendor/htm-preact.js";
import { Viewer } from "./viewer.js";
import { SCRIPTS, t } from "./words.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const [FEW, OUTLINED_PIXELS, LABELLED_PIXELS] = [300, 18, 32];

export function Page({ id, options }) {
  const { data, error } = useStored(`pages/${id}`);
  const work = useStored(data && `works/${data.page.work_id}`).data;
  if (!data) return html`<${Unread} error=${error} />`;
  return html`<${Editor} stored=${data} work=${work} linked=${Number(options.character)} />`;
}

function Editor({ stored, work, linked }) {
  useSaving();
  const layout = () => shownLayout(stored.page.id);
  const { page, characters, stamps } = layout();
  const [controls, textField] = [useRef(), useRef()];
  const selection = useSelection(layout, linked, controls);
  const { all, chosen, stamp, select, step, across } = selection;
  const reveal = (id) => void all().some((it) => it.id === real(id) && (select(it), true));
  const [undoing] = useUndoing();
  const undoneBefore = useRef(undoing);
  useLayoutEffect(() => reveal(linked), [linked]);
  useLayoutEffect(() => reveal(undoing !== undoneBefore.current && undoing.character), [undoing]);
  const [orderShown, showOrder] = useState(null);
  const withOrder = orderShown ?? page.reordered;

  // A browser takes too long over thousands of marks, so a crowded page has only those that can be seen.
  const [view, onView] = useState();
  const pitch = Math.sqrt((page.width * page.height) / characters.length) * (view?.scale ?? 0);
  const inSight = (pixels) =>
    characters.length <= FEW ? characters : characters.filter(({ box }) => pitch >= pixels && overlap(box, view.box));
  const [outlined, labelled] = [[...new Set([...inSight(OUTLINED_PIXELS), ...chosen()])], inSight(LABELLED_PIXELS)];

  const commands = editingCommands(layout, selection);
  const drafting = useDrafting(layout(), selection, commands, controls);
  const { draft, tool, toggle, grab, cancel, commit, beginNew, nudge, keyed, pointer } = drafting;

  const number = work?.pages.findIndex((it) => it.id === page.id) + 1;
  const turnTo = (to) => work?.pages[to - 1] && (location.hash = `#/page/${work.pages[to - 1].id}`);
  const focusText = () => (stamp() ? document.getElementById(`stamp-${stamp().id}`) : textField.current)?.focus();
  const arrow = (way, shift) => () => (keyed() ? nudge(way, shift) : way[1] ? step(way[1], shift) : across(way[0]));
  useKeys({
    ...Object.fromEntries(
      Object.entries(ARROWS).flatMap(([key, way]) => [
        [key, arrow(way)],
        [`Shift+${key}`, arrow(way, true)],
      ]),
    ),
    Escape: () => cancel() || select(null),
    PageDown: () => turnTo(number + 1),
    PageUp: () => turnTo(number - 1),
    "+": () => controls.current?.zoom(1.5),
    "=": () => controls.current?.zoom(1.5),
    "-": () => controls.current?.zoom(1 / 1.5),
    f: () => controls.current?.home(),
    ...(about.may_edit && {
      Enter: () => (keyed() ? commit() : focusText()),
      d: () => toggle("box"),
      n: () => beginNew(false),
      t: () => beginNew(true),
      g: grab,
      x: commands.split,
      m: commands.merge,
      r: commands.role,
      s: commands.gather,
      a: () => document.querySelector(".suggestions button")?.click(),
      "Shift+a": commands.accept,
      Delete: commands.remove,
      Backspace: commands.remove,
      "[": () => commands.reorder(-1),
      "]": () => commands.reorder(1),
      ...Object.fromEntries(["", ...SCRIPTS].map((script, digit) => [digit, () => commands.script(script)])),
    }),
  });

  const tools = [
    [t("Draw a box"), "box"],
    [t("Draw a stamp"), "stamp"],
  ];
  return html`<main class="editor ${tool ? "drawing" : ""}">
    <section>
      <div class="toolbar">
        <a href="#/work/${page.work_id}">‹ ${page.work ?? t("Untitled")}</a>
        ${work?.pages.length > 1 && html`<${PageJump} page=${number} pages=${work.pages.length} onTurn=${turnTo} />`}
        <span>
          ${
            about.may_edit &&
            tools.map(
              ([words, its]) =>
                html`<button class="quiet" aria-pressed=${tool === its} onClick=${() => toggle(its)}>${words}</button>`,
            )
          }
          <button class="quiet" aria-pressed=${withOrder} onClick=${() => showOrder(!withOrder)}>
            ${t("Show order")}
          </button>
          <button class="quiet" onClick=${() => controls.current?.home()}>${t("Fit")}</button>
        </span>
      </div>
      <${Viewer} ...${{ page, pointer, controls, onView }} start=${chosen()[0]?.box}>
        <${Boxes} characters=${outlined} stamps=${stamps.map((it) => it.box)} selected=${chosen()} />
        ${withOrder && html`<${Thread} characters=${outlined} />`}
        ${withOrder && labelled.map((it) => label(it, it.position, [-1, -1], page.rotation, "place"))}
        ${labelled.filter((it) => it.text ?? it.reading).map((it) => label(it, wordOf(it), [1, -1], page.rotation, kindOf(it) + (it.unsaved ? " unsaved" : "")))}
        ${stamp() && html`<${Rectangle} box=${stamp().box} class="stamp selected" />`}
        ${draft.current && html`<${Rectangle} box=${draft.current.box} class="draft" />`}
      <//>
      ${keyed() && html`<p class="hint">${t("Arrows move it, Shift and arrows resize it, Enter saves, Esc cancels.")}</p>`}
      ${!characters.length && !draft.current && about.may_edit && html`<p class="hint">${t("No characters were found here. Draw a box to add one.")}</p>`}
    </section>
    <${Inspector} ...${{ stored, work, commands, selection, textField }} layout=${layout()} />
  </main>`;
}

const overlap = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];

// Upright words at a corner of a box.
function label({ id, box }, words, corner, rotation, kind) {
  const [right, down] = turned(corner, 360 - rotation);
  const transform = `translate(${box[right > 0 ? 2 : 0]} ${box[down > 0 ? 3 : 1]}) rotate(${-rotation})`;
  return html`<${Mark}
    tag="text"
    key=${id}
    data-id=${id}
    class=${kind}
    transform=${transform}
    font-size=${sizeOf(box) / 4}
    >${words}<//
  >`;
}

// A thread through the characters as they are read, fainter from one line to the next.
function Thread({ characters }) {
  const follows = (it, last, sameLine) => it.position === last?.position + 1 && (it.line === last.line) === sameLine;
  const thread = (sameLine) =>
    characters.map((it, index) => (follows(it, characters[index - 1], sameLine) ? "L" : "M") + middle(it.box)).join("");
  return html`<path class="thread" d=${thread(true)} /><path class="thread between" d=${thread(false)} />`;
}
