// Saves edits one after another, shows how that went, and keeps this tab's own undo and redo.
import { call } from "./api.js";
import { html, useEffect, useState } from "./vendor/htm-preact.js";
import { t } from "./words.js";

const state = { pending: 0, saved: false, failures: [], done: [], undone: [] };
const listeners = new Set();
// Each reads something on the screen again.
export const readers = new Set();
let queue = Promise.resolve();
let turns = Promise.resolve();
let waiting = 0;

function announce(changes) {
  Object.assign(state, changes);
  listeners.forEach((listener) => listener({ ...state }));
}

function useSaving() {
  const [current, set] = useState({ ...state });
  useEffect(() => (listeners.add(set), () => listeners.delete(set)), []);
  return current;
}

// Keys may come faster than edits are saved. Each then waits, and acts on what the one before it left.
export function inTurn(act) {
  if (!state.pending && !waiting) return act();
  waiting += 1;
  turns = turns
    .then(() => queue)
    .then(() => new Promise((drawn) => setTimeout(drawn)))
    .then(() => void act())
    .catch(reportError)
    .finally(() => (waiting -= 1));
}
export const keysAreWaiting = () => waiting > 0;

// `send` runs when its turn comes, so that it names the revision that the edit before it left. Gives whether it worked.
function enqueue(send) {
  announce({ pending: state.pending + 1 });
  queue = queue
    .then(send)
    .then(() => (announce({ saved: true }), true))
    .catch((error) => (announce({ failures: [...state.failures, { error, send }] }), false))
    .finally(() => announce({ pending: state.pending - 1 }));
  return queue;
}

export function save(send) {
  const place = location.hash;
  return enqueue(async () => {
    const id = (await send())?.edit;
    if (id) announce({ done: [...state.done, { id, place }], undone: [] });
  });
}

export const saveRemoval = (path, latest, nextPlace) =>
  save(async () => {
    const answer = await call(`${path}?revision=${latest().revision}`, "DELETE");
    location.hash = nextPlace;
    return answer;
  });

export const refresh = () => Promise.all([...readers].map((read) => read()));

// It goes back to where the edit was made, so that nothing changes out of sight.
const reverse = (from, to) =>
  enqueue(async () => {
    const last = state[from].at(-1);
    if (!last) return;
    const forget = () => announce({ [from]: state[from].slice(0, -1) });
    const { id } = await call(`history/${last.id}/undo`, "POST").catch((error) => {
      if (error.status === 409) forget(); // Or it would block every earlier one.
      throw error;
    });
    forget();
    announce({ [to]: [...state[to], { ...last, id }] });
    await refresh();
    location.hash = last.place;
  });
export const undo = () => reverse("done", "undone");
export const redo = () => reverse("undone", "done");

addEventListener("beforeunload", (event) => {
  if (state.pending || state.failures.length || document.querySelector("[data-unsaved=true]")) event.preventDefault();
});

export function SaveState() {
  const { pending, saved, failures, done, undone } = useSaving();
  const words = pending ? t("Saving…") : failures.length ? t("Not saved") : saved ? t("Saved") : "";
  return html`<div class="saving">
    <span role="status">${words}</span>
    ${
      saved &&
      html`<button class="quiet" disabled=${!done.length} onClick=${undo} title="Ctrl+Z">${t("Undo")}</button>
        <button class="quiet" disabled=${!undone.length} onClick=${redo} title="Ctrl+Shift+Z">${t("Redo")}</button>`
    }
  </div>`;
}

export function SaveFailure() {
  const { failures } = useSaving();
  if (!failures.length) return null;
  const { status, message } = failures.at(-1).error;
  const close = (then) => () => (announce({ failures: [] }), then());
  const retry = () => failures.forEach(({ send }) => enqueue(send));
  return html`<div class="banner" role="alert">
    <span
      ><b>${t("Not saved")}${failures.length > 1 && ` (${failures.length})`}</b>
      ${status === 409 ? t("This was changed elsewhere, perhaps in another tab.") : message}</span
    >
    ${(!status || status >= 500) && html`<button onClick=${close(retry)}>${t("Try again")}</button>`}
    <button onClick=${close(refresh)}>${t("Show what is stored")}</button>
  </div>`;
}
