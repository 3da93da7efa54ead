// A page as it is shown: what is stored, and over that the pending edits, marked as unsaved.
// These are only likenesses. The server's answer replaces each, with its own lines and sections.
import { splitText } from "./characters.js";
import { isAcceptable } from "./commands.js";
import { hull, middle } from "./parts.js";
import { resolved, useSaving } from "./saving.js";
import { stored } from "./stored.js";
import { SCRIPTS } from "./words.js";

let last = {};

export function shownLayout(id) {
  const [layout, { pending }] = [stored(`pages/${id}`) ?? last.layout, useSaving.get()];
  if (last.layout === layout && last.pending === pending) return last.shown;
  // After a reload, an edit that is still pending may have been made already.
  const edits = pending.filter((it) => it.path === `pages/${id}/edits` && it.revision === layout.page.revision);
  const shown = edits.reduce(
    (before, it) => ({ ...before, ...changed(before, resolved(it).change, it.makes) }),
    layout,
  );
  const characters = shown.characters.map((it, index) =>
    it.position === index + 1 ? it : { ...it, position: index + 1 },
  );
  last = { layout, pending, shown: { ...shown, characters } };
  return last.shown;
}

const labelled = (script) => SCRIPTS.includes(script) && { script, label: script, subscript: null, inherited: false };

function changed({ page, characters, stamps }, { action, characters: ids = [], box, text, ...change }, makes = []) {
  // `replace` gives the changes for each character that takes a named one's place.
  const each = (replace) => ({
    characters: characters.flatMap((it) =>
      ids.includes(it.id) ? replace(it, ids.indexOf(it.id)).map((values) => ({ ...it, ...values, unsaved: true })) : it,
    ),
  });
  const inserted = (others, index, it) => [...others.slice(0, index), { ...it, unsaved: true }, ...others.slice(index)];
  const named = characters.filter((it) => ids.includes(it.id));
  const blank = { text: null, reading: null, suggestions: null, scores: null };
  switch (action) {
    case "describe": {
      const texts = splitText(text ?? "");
      const said = (index) => text !== undefined && { text: texts[index] ?? null };
      return each((it, index) => [{ role: change.role ?? it.role, ...said(index), ...labelled(change.script) }]);
    }
    case "accept":
      return {
        characters: characters.map((it) => (isAcceptable(it) ? { ...it, text: it.reading, unsaved: true } : it)),
      };
    case "move":
      return each(() => [{ box }]);
    case "delete":
      return each(() => []);
    case "split":
      return each((it, index) =>
        halves(it.box, page).map((box, half) => (half ? { ...blank, id: makes[index], box } : { box })),
      );
    case "merge":
      return each((it) =>
        it === named[0] ? [{ box: hull(named.map((it) => it.box)), text: named.find((it) => it.text)?.text }] : [],
      );
    case "reorder": {
      const index = characters.findIndex((it) => it.id === change.place_of);
      if (index < 0 || !named.length) return {};
      return {
        page: { ...page, reordered: true },
        characters: inserted(
          characters.filter((it) => it !== named[0]),
          index,
          named[0],
        ),
      };
    }
    case "draw": {
      const away = (it) => middle(box).map((value, axis) => value - middle(it.box)[axis]);
      const [near] = [...characters].sort((a, b) => Math.hypot(...away(a)) - Math.hypot(...away(b)));
      const index = near ? characters.indexOf(near) + (away(near)[1] > 0) : 0;
      return {
        characters: inserted(characters, index, { role: "main", line: 1, ...near, ...blank, id: makes[0], box }),
      };
    }
    case "stamp": {
      if (!change.stamp) return { stamps: [...stamps, { id: makes[0], box }] };
      const kept = (it) => (box || text !== undefined ? { ...it, box: box ?? it.box, text: text ?? it.text } : []);
      return { stamps: stamps.flatMap((it) => (it.id === change.stamp ? kept(it) : it)) };
    }
    case "page":
      return { page: { ...page, ...labelled(change.script) } };
  }
}

function halves([x0, y0, x1, y1], { direction }) {
  const [x, y] = middle([x0, y0, x1, y1]).map(Math.floor);
  if (x1 - x0 <= y1 - y0)
    return [
      [x0, y0, x1, y],
      [x0, y, x1, y1],
    ];
  const fromRight = [
    [x, y0, x1, y1],
    [x0, y0, x, y1],
  ];
  return direction.endsWith("ltr") ? fromRight.reverse() : fromRight;
}
