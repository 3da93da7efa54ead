// The edits of a page's selected characters, for its keys and its buttons alike.
import { inTurn } from "./saving.js";

export function editingCommands({ all, chosen, stamp, select, reselect, step }, send, textField) {
  const onChosen = (action, rest, then) => send({ action, characters: chosen().map((it) => it.id), ...rest }, then);
  return {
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
        const count = text.match(/(?![A-Za-z\d])[\p{L}\p{N}\p{Co}□]/gu)?.length;
        const run = count
          ? all()
              .slice(chosen()[0].position - 1)
              .slice(0, count)
          : chosen();
        const giveBack = () => textField.current && (textField.current.value ||= text);
        send({ action: "describe", characters: run.map((it) => it.id), text }).then((saved) => saved || giveBack());
        if (advance && count === run.length) select(all()[run.at(-1).position] ?? run.at(-1));
      }),
  };
}
