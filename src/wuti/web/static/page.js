// One page in deep zoom: selection, the mouse and the keys. The forms are in inspector.js.
import { about, call } from "./api.js";
import { Inspector } from "./inspector.js";
import { Boxes, Notice, Rectangle, spanned, thingAt, useKeys, useStored } from "./parts.js";
import { inTurn, keysAreWaiting, save } from "./saving.js";
import { html, useEffect, useRef, useState } from "./vendor/htm-preact.js";
import { Viewer } from "./viewer.js";
import { SCRIPTS, t } from "./words.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const middle = ([x0, y0, x1, y1]) => [(x0 + x1) / 2, (y0 + y1) / 2];
const sizeOf = ([x0, y0, x1, y1]) => Math.max(x1 - x0, y1 - y0);

export function Page({ id, options }) {
  const stored = useStored(`pages/${id}`);
  const work = useStored(stored.data && `works/${stored.data.page.work_id}`);
  if (!stored.data) return html`<main class="wide"><${Notice} error=${stored.error} /></main>`;
  return html`<${Editor} stored=${stored} work=${work} linked=${Number(options.character)} />`;
}

// State that handlers can read at once, since keys may come faster than the page is drawn.
function useCurrent(initial) {
  const [current, [, redraw]] = [useRef(initial), useState()];
  return [current, (value) => redraw({ value: (current.current = value) })];
}

function Editor({ stored, work, linked }) {
  const { page, characters, stamps } = stored.data;
  const [selection, setSelection] = useCurrent({ ids: linked ? [linked] : [] });
  // A box on its way: { box, of } with the character or stamp that it moves, or { box, isStamp } if it is new.
  const [draft, setDraft] = useCurrent(null);
  const [tool, setTool] = useState(null);
  const [controls, grip, textField] = [useRef(), useRef(), useRef()];

  const all = () => stored.latest.current.characters;
  const chosen = () => all().filter((it) => selection.current.ids.includes(it.id));
  const stamp = () => stored.latest.current.stamps.find((it) => it.id === selection.current.stamp);
  const target = () => stamp() ?? (chosen().length === 1 ? chosen()[0] : undefined);
  const select = (thing, more = []) => {
    setSelection(thing && !thing.role ? { ids: [], stamp: thing.id } : { ids: thing ? [...more, thing.id] : [] });
    if (thing) controls.current?.show(thing.box);
  };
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
  // Selects what an edit made, unless something else has been chosen since.
  const reselect =
    (before = selection.current) =>
    ({ selected, layout }) =>
      selection.current === before &&
      setSelection(selected.length ? { ids: selected.slice(0, 1) } : { ids: [], stamp: layout.stamps.at(-1).id });
  const onChosen = (action, rest, then) => send({ action, characters: chosen().map((it) => it.id), ...rest }, then);
  const commit = () => {
    const { box, of, isStamp } = (grip.current = draft.current);
    const done = () => draft.current?.box === box && setDraft(null);
    setTool(null);
    const change = isStamp
      ? { action: "stamp", stamp: of?.id, text: of?.text, box }
      : { action: of ? "move" : "draw", characters: of && [of.id], box };
    send(change, of ? null : reselect()).then(done);
  };
  const beginNew = (isStamp) => {
    const [last, size] = [chosen().at(-1), sizeOf(all()[0]?.box ?? [0, 0, page.width / 8, 0])];
    const [x, y] = last ? [middle(last.box)[0], last.box[3] + 0.6 * size] : controls.current.centre();
    setDraft({ box: [x - size / 2, y - size / 2, x + size / 2, y + size / 2], isStamp, keyed: true });
  };
  // With `extend`, the first that was selected stays one end of the selection.
  const step = (by, extend) => {
    const [anchor, end] = [0, -1].map((place) => all().findIndex((it) => it.id === selection.current.ids.at(place)));
    const next = end < 0 ? 0 : Math.min(Math.max(end + by, 0), all().length - 1);
    const passed =
      anchor < next
        ? all().slice(anchor, next)
        : all()
            .slice(next + 1, anchor + 1)
            .reverse();
    select(all()[next], extend && end >= 0 ? passed.map((it) => it.id) : []);
  };
  const across = (side) => {
    if (!chosen().length) return step(1);
    const [from] = chosen();
    const away = (it) => middle(it.box).map((value, axis) => value - middle(from.box)[axis]);
    const beside = all().filter((it) => side * away(it)[0] > 0.5 * sizeOf(from.box));
    select(beside.sort((a, b) => Math.hypot(...away(a)) - Math.hypot(...away(b)))[0] ?? from);
  };
  const leaf = (by) => work.data?.pages[work.data.pages.findIndex((it) => it.id === page.id) + by];
  const turn = (by) => leaf(by) && (location.hash = `#/page/${leaf(by).id}`);

  const commands = {
    draw: () => setTool(tool === "box" ? null : "box"),
    drawStamp: () => setTool(tool === "stamp" ? null : "stamp"),
    grab: () => target() && setDraft({ box: target().box, of: target(), isStamp: !target().role, keyed: true }),
    split: () => onChosen("split", {}, reselect()),
    merge: () => (chosen().length === 1 && step(1, true), chosen().length > 1 && onChosen("merge", {}, reselect())),
    gather: () => onChosen("gather"),
    remove() {
      if (stamp()) return send({ action: "stamp", stamp: stamp().id });
      const next = all()[chosen().at(-1)?.position];
      onChosen("delete");
      select(next);
    },
    reorder(by) {
      const id = chosen()[0]?.id;
      if (id)
        send(() => ({ action: "reorder", characters: [id], position: all().find((it) => it.id === id).position + by }));
    },
    role: () => onChosen("describe", { role: chosen()[0]?.role === "main" ? "inscription" : "main" }),
    script: (script) =>
      chosen().length ? onChosen("describe", { script }) : stamp() || send({ action: "page", script }),
    // Several characters run on into the boxes that follow.
    type: (text, advance = true) =>
      inTurn(() => {
        if (!chosen().length) return;
        const count = text.match(/[\p{L}\p{N}\p{Co}□]/gu)?.length;
        const run = count
          ? all()
              .slice(chosen()[0].position - 1)
              .slice(0, count)
          : chosen();
        const giveBack = () => textField.current && (textField.current.value ||= text);
        send({ action: "describe", characters: run.map((it) => it.id), text }).then((saved) => saved || giveBack());
        if (advance) select(all()[run.at(-1).position] ?? run.at(-1));
      }),
  };
  const focusText = () => (stamp() ? document.getElementById(`stamp-${stamp().id}`) : textField.current)?.focus();

  const nudge = ([dx, dy], resize) => {
    const [x0, y0, x1, y1] = draft.current.box;
    const [x, y] = [dx, dy].map((by) => by * Math.max(1, Math.round(sizeOf(draft.current.box) / 20)));
    setDraft({
      ...draft.current,
      box: resize ? [x0, y0, Math.max(x0 + 4, x1 + x), Math.max(y0 + 4, y1 + y)] : [x0 + x, y0 + y, x1 + x, y1 + y],
    });
  };
  const keyed = () => draft.current?.keyed && grip.current !== draft.current;
  const arrow = (way, shift) => () => (keyed() ? nudge(way, shift) : way[1] ? step(way[1], shift) : across(way[0]));
  useKeys(
    {
      ...Object.fromEntries(
        Object.entries(ARROWS).flatMap(([key, way]) => [
          [key, arrow(way)],
          [`Shift+${key}`, arrow(way, true)],
        ]),
      ),
      Escape: () => (draft.current || tool ? (setDraft(null), setTool(null)) : select(null)),
      PageDown: () => turn(1),
      PageUp: () => turn(-1),
      "+": () => controls.current?.zoom(1.5),
      "=": () => controls.current?.zoom(1.5),
      "-": () => controls.current?.zoom(1 / 1.5),
      f: () => controls.current?.home(),
      ...(about.may_edit && {
        Enter: () => (keyed() ? commit() : focusText()),
        d: commands.draw,
        n: () => beginNew(false),
        t: () => beginNew(true),
        g: commands.grab,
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

  const pointer = {
    click(point, shift) {
      const thing = thingAt([...all(), ...stamps], point);
      if (!tool && !draft.current) select(thing, shift && thing?.role ? selection.current.ids : []);
    },
    press(point, reach) {
      if (tool) return (grip.current = { point });
      const moving = draft.current?.of?.id === target()?.id && draft.current?.box;
      const box = about.may_edit && (moving || target()?.box);
      if (!box || !thingAt([{ box: box.map((side, index) => side + (index < 2 ? -reach : reach)) }], point))
        return false;
      const near = box.map((side, index) => Math.abs(side - point[index % 2]) < Math.min(reach, sizeOf(box) / 4));
      return (grip.current = {
        point,
        reach,
        of: { ...target(), box },
        sides: near.some(Boolean) ? near : near.map(() => true),
      });
    },
    drag(point) {
      const { point: from, of, sides, reach } = grip.current;
      if (!of) return setDraft({ box: spanned(from, point), isStamp: tool === "stamp" });
      if (!draft.current && Math.hypot(point[0] - from[0], point[1] - from[1]) < reach / 2) return;
      const box = of.box.map((side, index) => side + sides[index] * (point[index % 2] - from[index % 2]));
      setDraft({ box: spanned(box.slice(0, 2), box.slice(2)), of, isStamp: !of.role });
    },
    release: () => draft.current && !draft.current.keyed && commit(),
  };

  const tools = [
    ["draw", t("Draw a box"), "box"],
    ["drawStamp", t("Draw a stamp"), "stamp"],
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
              ([name, words, its]) =>
                html`<button class="quiet" aria-pressed=${tool === its} onClick=${commands[name]}>${words}</button>`,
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
