// Drawing, moving and resizing a box, with the mouse or the keys.
import { about } from "./api.js";
import { middle, sizeOf, spanned, thingAt, turned } from "./parts.js";
import { useCurrent } from "./state.js";
import { useRef, useState } from "./vendor/htm-preact.js";

export function useDrafting({ page, stamps }, selection, commands, controls) {
  const { all, chosen, target, select } = selection;
  // A box on its way: { box, of } with the character or stamp that it moves, or { box, isStamp } if it is new.
  const [draft, setDraft] = useCurrent(null);
  const [tool, setTool] = useState(null);
  const grip = useRef();

  const commit = () => {
    const { box, of, isStamp } = draft.current;
    cancel();
    commands.place(box, of, isStamp);
  };
  const beginNew = (isStamp) => {
    const [last, size] = [chosen().pop(), sizeOf(all()[0]?.box ?? [0, 0, page.width / 8, 0])];
    const [x, y] = last ? [middle(last.box)[0], last.box[3] + 0.6 * size] : controls.current.centre();
    setDraft({ box: [x - size / 2, y - size / 2, x + size / 2, y + size / 2], isStamp, keyed: true });
  };
  const nudge = (way, resize) => {
    const [x0, y0, x1, y1] = draft.current.box;
    const step = turned(way, 360 - page.rotation);
    const [x, y] = step.map((by) => by * Math.max(1, Math.round(sizeOf(draft.current.box) / 20)));
    setDraft({
      ...draft.current,
      box: resize ? [x0, y0, Math.max(x0 + 4, x1 + x), Math.max(y0 + 4, y1 + y)] : [x0 + x, y0 + y, x1 + x, y1 + y],
    });
  };
  const keyed = () => draft.current?.keyed;
  const toggle = (its) => setTool(tool === its ? null : its);
  const grab = () => target() && setDraft({ box: target().box, of: target(), isStamp: !target().role, keyed: true });
  const cancel = () => Boolean(draft.current || tool) && (setDraft(null), setTool(null), true);

  const pointer = {
    click(point, shift) {
      const thing = thingAt([...all(), ...stamps], point);
      if (!tool && !draft.current) select(thing, shift && thing?.role ? selection.ids() : []);
    },
    press(point, reach) {
      if (tool) return (grip.current = { point });
      const moving = draft.current?.of && draft.current.box;
      const box = about.may_edit && (moving || target()?.box);
      if (!box || !thingAt([{ box: box.map((side, index) => side + (index < 2 ? -reach : reach)) }], point))
        return false;
      const near = box.map((side, index) => Math.abs(side - point[index % 2]) < Math.min(reach, sizeOf(box) / 4));
      return (grip.current = {
        point,
        reach,
        of: { ...(moving ? draft.current.of : target()), box },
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

  return { draft, tool, toggle, grab, cancel, commit, beginNew, nudge, keyed, pointer };
}
