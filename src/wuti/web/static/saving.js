// Sends edits one after another, and keeps this tab's own undo and redo.
//
// An edit is plain data, so it outlives a reload: { subject, revision, method, path, body }, where the subject is the
// API path of the page or work. It names things by their ids, and is pending until the server agrees or refuses.
// It may also have: the `field` that it came from and what was `typed` there; the provisional ids of what it `makes`;
// the `character` that it is about; the address to go to `next`; whether it `reloads` all that is shown.
import { RETRY_MS, call, query } from "./api.js";
import { lasting } from "./state.js";
import { put, refresh, stored } from "./stored.js";

const PATIENCE_MS = 20000;
const MOST_UNDOS = 500;

// `halt` says why the pending edits cannot be sent now. `ids` has the server's id for each provisional one.
export const useSaving = lasting(
  { pending: [], refused: [], halt: null, done: [], undone: [], ids: {}, last: 0 },
  "edits",
);
// The step that an undo or redo was last asked for, and the last words on what something did.
export const [useUndoing, useTold] = [lasting({}), lasting(null)];
const state = useSaving.get;
const update = (changes) => useSaving.set({ ...state(), ...changes });
const awaited = new Map();

// What the server has yet to make, be it a box or an edit, has a negative id meanwhile.
export const provisional = () => (update({ last: state().last - 1 }), state().last);
export const real = (id) => state().ids[id] ?? id;
export const tell = (words) => useTold.set({ words });

// Gives the server's answer, if and when it agrees.
function enqueue(edit, id, stacks) {
  // By the key the server knows an edit that it has already made, if its answer was lost.
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const refused = state().refused.filter((it) => !edit.field || it.field !== edit.field);
  update({
    pending: [...state().pending, { ...edit, id, key, refusal: null, from: location.hash }],
    refused,
    ...stacks,
  });
  sendAll();
  return new Promise((resolve) => awaited.set(id, resolve));
}

export function save(edit) {
  const step = {
    id: provisional(),
    before: location.hash,
    after: edit.next ?? location.hash,
    character: edit.character,
    subject: edit.body?.change && !edit.reloads ? edit.subject : undefined,
  };
  return enqueue(edit, step.id, { done: [...state().done, step].slice(-MOST_UNDOS), undone: [] });
}

// Undoes any edit of the history.
export const takeBack = (id) => save({ undoes: id });

// It goes back to where the edit was made, so that nothing changes out of sight.
function reverse(from, to) {
  const last = state()[from].slice(-1)[0];
  if (!last) return;
  const step = { ...last, id: provisional(), before: last.after, after: last.before };
  useUndoing.set(step);
  enqueue({ undoes: last.id, next: last.before, subject: last.subject }, step.id, {
    [from]: state()[from].slice(0, -1),
    [to]: [...state()[to], step],
  });
}
export const undo = () => reverse("done", "undone");
export const redo = () => reverse("undone", "done");

// The edit with the server's ids, as far as they are known.
export function resolved({ body }) {
  if (!body?.change) return body;
  const { characters, stamp, place_of } = body.change;
  return {
    brief: true,
    change: { ...body.change, characters: characters?.map(real), stamp: real(stamp), place_of: real(place_of) },
  };
}

async function send(edit, signal) {
  const { method, path, revision, undoes } = edit;
  const options = { signal, headers: { "Idempotency-Key": edit.key } };
  if (method === "DELETE") return call(`${path}?revision=${revision}`, method, undefined, options);
  if (!undoes) return call(path, method, { ...resolved(edit), revision }, options);
  if (real(undoes) < 0) return discard(state().refused.filter((it) => it.id === undoes)) ?? {};
  const undoing = await call(
    `history/${real(undoes)}/undo?${query({ page: edit.subject?.split("/")[1] })}`,
    "POST",
    undefined,
    options,
  );
  return { ...undoing.page, edit: undoing.id, undoing };
}

const revisionOf = (record) => (record?.page ?? record?.work)?.revision;

// A brief answer has only the characters that the edit changed, so it needs the page as it was just before.
function completed({ edit, layout, order }, before) {
  if (before?.page.revision !== layout.page.revision - Boolean(edit)) return null;
  const known = new Map([...before.characters, ...layout.characters].map((it) => [it.id, it]));
  const placed = (it, position, line) =>
    it.position === position && it.line === line ? it : { ...it, position, line };
  return { ...layout, characters: order.map(([id, line], index) => placed(known.get(id), index + 1, line)) };
}

// A page's edit is answered with the page. Any other may have changed whatever is shown.
async function accept(edit, answer, signal) {
  if (edit.next && location.hash === edit.from && edit.next !== edit.from) {
    location.hash = edit.next;
    await new Promise((resolve) => addEventListener("hashchange", () => setTimeout(resolve), { once: true }));
  }
  const layout = answer.order ? completed(answer, stored(edit.subject)) : answer.layout;
  const fault = layout && !edit.reloads ? put(edit.subject, { data: layout }) : await refresh(signal);
  if (fault) throw fault;
  const revised = (it) =>
    (it.subject === edit.subject
      ? revisionOf(answer.layout ?? answer)
      : answer.layout
        ? null
        : revisionOf(stored(it.subject))) ?? it.revision;
  const made =
    edit.body?.change?.action === "stamp"
      ? answer.layout.stamps.slice(-1).map((it) => it.id)
      : edit.makes && answer.selected.filter((id) => !resolved(edit).change.characters?.includes(id));
  const ids = { ...state().ids, ...Object.fromEntries(edit.makes?.map((id, index) => [id, made[index]]) ?? []) };
  if (answer.edit) ids[edit.id] = answer.edit;
  else discard([edit]);
  const pending = state().pending.filter((it) => it.id !== edit.id);
  update({ pending: pending.map((it) => ({ ...it, revision: revised(it) })), ids, halt: null });
  if (answer.undoing) tell(answer.undoing);
  awaited.get(edit.id)?.(answer);
  awaited.delete(edit.id);
}

let [sending, retry] = [false, null];

// A passing fault holds every edit back, in order. A refusal sets one aside, and the rest go on.
export async function sendAll() {
  if (sending) return;
  sending = true;
  clearTimeout(retry);
  while (state().pending.length) {
    const [[edit], patience] = [state().pending, new AbortController()];
    const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
    try {
      await accept(edit, await send(edit, patience.signal), patience.signal);
    } catch (error) {
      if (error.passing) {
        update({ halt: error.message });
        retry = setTimeout(sendAll, RETRY_MS);
        break;
      }
      discard([edit]);
      const conflict = error.status === 409 && !edit.undoes;
      update({ refused: [...state().refused, { ...edit, refusal: error.message, conflict }], halt: null });
    } finally {
      clearTimeout(timer);
    }
  }
  sending = false;
}

export function discard(edits) {
  const without = (name) => [name, state()[name].filter(({ id }) => !edits.some((it) => it.id === id))];
  update(Object.fromEntries(["pending", "refused", "done", "undone"].map(without)));
}

// Over whatever is stored now.
export async function saveAgain(edits) {
  await refresh();
  const current = (path) => stored(path) ?? call(path).catch(() => null);
  const records = await Promise.all(edits.map((it) => it.subject && current(it.subject)));
  edits.forEach((it, index) => {
    if (!state().refused.includes(it)) return;
    discard([it]);
    save({ ...it, revision: revisionOf(records[index]) ?? it.revision });
  });
}

addEventListener("online", sendAll);
addEventListener("beforeunload", (event) => {
  if (!state().pending.length && !state().refused.length && !document.querySelector("[data-unsaved=true]")) return;
  event.preventDefault();
  event.returnValue = "unsaved";
});
sendAll();
