// What is selected on a page, and how the arrow keys move among its characters.
import { middle, sizeOf, turned } from "./parts.js";
import { real } from "./saving.js";
import { useCurrent } from "./state.js";

export function useSelection(layout, linked, controls) {
  const [selection, setSelection] = useCurrent({ ids: linked ? [linked] : [] });
  const ids = () => selection.current.ids.map(real);
  const all = () => layout().characters;
  const chosen = (wanted = ids()) => all().filter((it) => wanted.includes(it.id));
  const stamp = () => layout().stamps.find((it) => it.id === real(selection.current.stamp));
  const target = () => stamp() ?? (chosen().length === 1 ? chosen()[0] : undefined);
  const select = (thing, more = []) => {
    setSelection(thing && !thing.role ? { ids: [], stamp: thing.id } : { ids: thing ? [...more, thing.id] : [] });
    if (thing) controls.current?.show(thing.box);
  };
  // Typing has filled the last box, and must not fill it again.
  const passEnd = (last) => setSelection({ ids: [last.id], pastEnd: true });
  const isPastEnd = () => Boolean(selection.current.pastEnd);
  // With `extend`, the first that was selected stays one end of the selection.
  const step = (by, extend) => {
    const [anchor, end] = [ids()[0], ids().pop()].map((id) => all().findIndex((it) => it.id === id));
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
    const away = (it) =>
      turned(
        middle(it.box).map((value, axis) => value - middle(from.box)[axis]),
        layout().page.rotation,
      );
    const beside = all().filter((it) => side * away(it)[0] > 0.5 * sizeOf(from.box));
    select(beside.sort((a, b) => Math.hypot(...away(a)) - Math.hypot(...away(b)))[0] ?? from);
  };
  return { all, chosen, stamp, target, select, passEnd, isPastEnd, step, across, ids };
}
