// What is selected on a page, and how the arrow keys move among its characters.
import { useRef, useState } from "./vendor/htm-preact.js";

export const middle = ([x0, y0, x1, y1]) => [(x0 + x1) / 2, (y0 + y1) / 2];
export const sizeOf = ([x0, y0, x1, y1]) => Math.max(x1 - x0, y1 - y0);

// State that handlers can read at once, since keys may come faster than the page is drawn.
export function useCurrent(initial) {
  const [current, [, redraw]] = [useRef(initial), useState()];
  return [current, (value) => redraw({ value: (current.current = value) })];
}

export function useSelection(stored, linked, controls) {
  const [selection, setSelection] = useCurrent({ ids: linked ? [linked] : [] });
  const all = () => stored.latest.current.characters;
  const chosen = () => all().filter((it) => selection.current.ids.includes(it.id));
  const stamp = () => stored.latest.current.stamps.find((it) => it.id === selection.current.stamp);
  const target = () => stamp() ?? (chosen().length === 1 ? chosen()[0] : undefined);
  const select = (thing, more = []) => {
    setSelection(thing && !thing.role ? { ids: [], stamp: thing.id } : { ids: thing ? [...more, thing.id] : [] });
    if (thing) controls.current?.show(thing.box);
  };
  // Selects what an edit made, unless something else has been chosen since.
  const reselect =
    (before = selection.current) =>
    ({ selected, layout }) =>
      selection.current === before &&
      setSelection(selected.length ? { ids: selected.slice(0, 1) } : { ids: [], stamp: layout.stamps.at(-1).id });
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
  return { all, chosen, stamp, target, select, reselect, step, across, ids: () => selection.current.ids };
}
