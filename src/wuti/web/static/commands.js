// The edits of a page, for its keys and its buttons alike. Each names the boxes that are shown at that moment.
import { isChinese, isPunctuation, splitText } from "./characters.js";
import { hull, middle, thingAt } from "./parts.js";
import { provisional, real, save, tell } from "./saving.js";
import { roleName, t } from "./words.js";

export const pageEdit = ({ id, revision }, change) => ({
  subject: `pages/${id}`,
  revision,
  method: "POST",
  path: `pages/${id}/edits`,
  body: { change },
  character: change?.characters?.[0],
});

// What accepting the page's reading would fill.
export const isAcceptable = (it) => !it.text && it.reading && it.reading !== "□";

export function editingCommands(layout, { all, chosen, stamp, select, passEnd, isPastEnd }) {
  const edit = (change, makes) => ({ ...pageEdit(layout().page, change), makes });
  const on = (characters, action, rest, makes) =>
    edit({ action, characters: characters.map((it) => it.id), ...rest }, makes);
  const onChosen = (action, rest) => on(chosen(), action, rest);
  const ifChosen = (command) => (value) => void (chosen().length && command(chosen(), value));
  // A calligrapher goes with a section, so a change of role or section is spelt out.
  const regroup = (its) =>
    save(its).then(({ layout: { characters, sections } }) => {
      const it = characters.find(({ id }) => id === real(its.character));
      const number = sections.findIndex(({ id }) => id === it.section_id) + 1;
      tell(
        t("Now in section {0}: {1}. Calligrapher: {2}.", number, roleName(it.role), it.calligrapher ?? t("Unnamed")),
      );
    });
  return {
    edit,
    onChosen,
    split: ifChosen((its) => (save(on(its, "split", {}, its.map(provisional))), select(its[0]))),
    merge: ifChosen((chosen) => {
      const its = chosen.length > 1 ? chosen : all().slice(chosen[0].position - 1, chosen[0].position + 1);
      const fault = mergeFault(its, all());
      if (fault) return tell(fault);
      save(on(its, "merge"));
      select(its[0]);
    }),
    accept: () => all().some(isAcceptable) && save(edit({ action: "accept" })),
    gather: ifChosen(() => regroup(onChosen("gather"))),
    role: ifChosen(([{ role }]) => regroup(onChosen("describe", { role: role === "main" ? "inscription" : "main" }))),
    reorder: ifChosen(([it], by) => {
      const other = all()[it.position - 1 + by];
      if (other) save(on([it], "reorder", { place_of: other.id }));
    }),
    remove() {
      if (stamp()) return save(edit({ action: "stamp", stamp: stamp().id }));
      if (!chosen().length) return;
      const next = all()[chosen().pop().position];
      save(onChosen("delete"));
      select(next);
    },
    script: (script) =>
      stamp() || save(chosen().length ? onChosen("describe", { script }) : edit({ action: "page", script })),
    // Moves a character or stamp, or makes a new one and selects it.
    place(drawn, of, isStamp) {
      const { width, height } = layout().page;
      const box = drawn.map((side, index) => Math.round(Math.min(Math.max(side, 0), index % 2 ? height : width)));
      if (of) return save(isStamp ? edit({ action: "stamp", stamp: of.id, box }) : on([of], "move", { box }));
      const id = provisional();
      save(edit({ action: isStamp ? "stamp" : "draw", box }, [id]));
      select({ id, box, role: !isStamp });
    },
    // Several characters run on into the boxes that follow. Gives the text that is left, and what is odd in it.
    type(text, advance = true) {
      const written = splitText(text).filter((it) => !isPunctuation(it));
      const odd = written.length ? written.find((it) => !isChinese(it)) : text;
      if (odd) return { text, left: true, odd };
      const first = isPastEnd() || !chosen().length ? all().length : chosen()[0].position - 1;
      const run = all().slice(first, first + written.length);
      const [last] = run.slice(-1);
      if (last) {
        const its = on(run, "describe", { text: written.slice(0, run.length).join("") });
        save({ ...its, field: `text ${its.body.change.characters}` });
        if (advance || written.length > run.length) all()[last.position] ? select(all()[last.position]) : passEnd(last);
      }
      const rest = written.slice(run.length).join("");
      return { text: rest, left: Boolean(rest) };
    },
  };
}

function mergeFault(its, all) {
  const whole = { box: hull(its.map((it) => it.box)) };
  const swallowed = (it) => !its.includes(it) && thingAt([whole], middle(it.box)) && !thingAt(its, middle(it.box));
  if (its.length < 2) return t("That was the last box.");
  if (all.some(swallowed)) return t("Not merged: the box would cover other characters.");
  if (new Set(its.map((it) => it.text).filter(Boolean)).size > 1)
    return t("Not merged: each has its own text. Clear all but one first.");
}
