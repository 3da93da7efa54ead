// One page in deep zoom, and its keys. The forms are in inspector.js.
import { about, call } from "./api.js";
import { editingCommands } from "./commands.js";
import { useDrafting } from "./drafting.js";
import { Inspector } from "./inspector.js";
import { Boxes, Notice, Rectangle, useKeys, useStored } from "./parts.js";
import { keysAreWaiting, save } from "./saving.js";
import { sizeOf, useSelection } from "./selection.js";
import { html, useEffect, useRef } from "./vendor/htm-preact.js";
import { Viewer } from "./viewer.js";
import { SCRIPTS, t } from "./words.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function Page({ id, options }) {
  const stored = useStored(`pages/${id}`);
  const work = useStored(stored.data && `works/${stored.data.page.work_id}`);
  if (!stored.data) return html`<main class="wide"><${Notice} error=${stored.error} /></main>`;
  return html`<${Editor} stored=${stored} work=${work} linked=${Number(options.character)} />`;
}

function Editor({ stored, work, linked }) {
  const { page, characters, stamps } = stored.data;
  const [controls, textField] = [useRef(), useRef()];
  const selection = useSelection(stored, linked, controls);
  const { all, chosen, stamp, select, step, across } = selection;
  useEffect(() => void (linked && select(all().find((it) => it.id === linked))), [linked]);

  // `change` may be a function, for what depends on the edits before it.
  const send = (change, then) =>
    save(async () => {
      const body = { revision: stored.latest.current.page.revision, change: change.call ? change() : change };
      if (!body.change || body.change.characters?.length === 0) return;
      const answer = await call(`pages/${page.id}/edits`, "POST", body);
      stored.set(answer.layout);
      then?.(answer);
      return answer;
    });
  const commands = editingCommands(selection, send, textField);
  const { draft, tool, toggle, grab, cancel, commit, beginNew, nudge, keyed, pointer } = useDrafting(
    stored.data,
    selection,
    send,
    controls,
  );

  const leaf = (by) => work.data?.pages[work.data.pages.findIndex((it) => it.id === page.id) + by];
  const turn = (by) => leaf(by) && (location.hash = `#/page/${leaf(by).id}`);
  const focusText = () => (stamp() ? document.getElementById(`stamp-${stamp().id}`) : textField.current)?.focus();
  const arrow = (way, shift) => () => (keyed() ? nudge(way, shift) : way[1] ? step(way[1], shift) : across(way[0]));
  useKeys(
    {
      ...Object.fromEntries(
        Object.entries(ARROWS).flatMap(([key, way]) => [
          [key, arrow(way)],
          [`Shift+${key}`, arrow(way, true)],
        ]),
      ),
      Escape: () => cancel() || select(null),
      PageDown: () => turn(1),
      PageUp: () => turn(-1),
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
        Delete: commands.remove,
        Backspace: commands.remove,
        "[": () => commands.reorder(-1),
        "]": () => commands.reorder(1),
        ...Object.fromEntries(["", ...SCRIPTS].map((script, digit) => [digit, () => commands.script(script)])),
      }),
    },
    // What is typed next must reach the field, even while the last edit is being saved.
    (key) => key === "Enter" && !keyed() && !keysAreWaiting() && textField.current && (focusText(), true),
  );

  const tools = [
    [t("Draw a box"), "box"],
    [t("Draw a stamp"), "stamp"],
  ];
  return html`<main class="editor ${tool ? "drawing" : ""}">
    <section>
      <div class="toolbar">
        <a href="#/work/${page.work_id}">‹ ${page.work ?? t("Untitled")}</a>
        <span>
          <button class="quiet" disabled=${!leaf(-1)} onClick=${() => turn(-1)} aria-label=${t("Previous page")}>
            ‹
          </button>
          ${work.data && `${work.data.pages.findIndex((it) => it.id === page.id) + 1} / ${work.data.pages.length}`}
          <button class="quiet" disabled=${!leaf(1)} onClick=${() => turn(1)} aria-label=${t("Next page")}>›</button>
        </span>
        <span onClick=${({ target }) => target.blur()}>
          ${
            about.may_edit &&
            tools.map(
              ([words, its]) =>
                html`<button class="quiet" aria-pressed=${tool === its} onClick=${() => toggle(its)}>${words}</button>`,
            )
          }
          <button class="quiet" onClick=${() => controls.current?.home()}>${t("Fit")}</button>
        </span>
      </div>
      <${Viewer} ...${{ page, pointer, controls }} start=${chosen()[0]?.box}>
        <${Boxes} characters=${characters} stamps=${stamps.map((it) => it.box)} selected=${chosen()} />
        ${characters.map(({ text, box }) => text && html`<text x=${box[2]} y=${box[1]} font-size=${sizeOf(box) / 4}>${text}</text>`)}
        ${stamp() && html`<${Rectangle} box=${stamp().box} class="stamp selected" />`}
        ${draft.current && html`<${Rectangle} box=${draft.current.box} class="draft" />`}
      <//>
      ${keyed() && html`<p class="hint">${t("Arrows move it, Shift and arrows resize it, Enter saves, Esc cancels.")}</p>`}
    </section>
    <${Inspector} ...${{ stored, work, send, commands, select, textField }} chosen=${chosen()} stamp=${stamp()} />
  </main>`;
}
