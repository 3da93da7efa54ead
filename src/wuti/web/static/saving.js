// Saves edits one after another, shows how that went, and keeps this tab's own undo and redo.
import { call } from "./api.js";
import { html, useEffect, useState } from "./vendor/htm-preact.js";
import { t } from "./words.js";

// `epoch` rises when what is shown must be read again.
const state = { pending: 0, saved: false, failure: null, epoch: 0, done: [], undone: [] };
const listeners = new Set();
let queue = Promise.resolve();

function announce(changes) {
  Object.assign(state, changes);
  listeners.forEach((listener) => listener({ ...state }));
}

export function useSaving() {
  const [current, set] = useState({ ...state });
  useEffect(() => (listeners.add(set), () => listeners.delete(set)), []);
  return current;
}

// `send` runs when its turn comes, so that it names the revision that the edit before it left.
function enqueue(send) {
  announce({ pending: state.pending + 1 });
  queue = queue
    .then(send)
    .then(() => announce({ saved: true }))
    .catch((error) => announce({ failure: { error, retry: () => enqueue(send) } }))
    .finally(() => announce({ pending: state.pending - 1 }));
  return queue;
}

export const save = (send) =>
  enqueue(async () => {
    const edit = (await send())?.edit;
    if (edit) announce({ done: [...state.done, edit], undone: [] });
  });

const reverse = (from, to) =>
  enqueue(async () => {
    if (!state[from].length) return;
    const edit = await call(`history/${state[from].at(-1)}/undo`, "POST");
    announce({ [from]: state[from].slice(0, -1), [to]: [...state[to], edit.id], epoch: state.epoch + 1 });
  });
export const undo = () => reverse("done", "undone");
export const redo = () => reverse("undone", "done");
export const refresh = () => announce({ epoch: state.epoch + 1 });

addEventListener("beforeunload", (event) => state.pending && event.preventDefault());

export function SaveState() {
  const { pending, saved, failure, done, undone } = useSaving();
  const words = pending ? t("Saving…") : failure ? t("Not saved") : saved ? t("Saved") : "";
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
  const { failure } = useSaving();
  if (!failure) return null;
  const { status, message } = failure.error;
  const close = (then) => () => (announce({ failure: null }), then());
  return html`<div class="banner" role="alert">
    <span
      ><b>${t("Not saved")}</b>
      ${status === 409 ? t("This was changed elsewhere, perhaps in another tab.") : message}</span
    >
    ${(!status || status >= 500) && html`<button onClick=${close(failure.retry)}>${t("Try again")}</button>`}
    <button onClick=${close(refresh)}>${t("Show what is stored")}</button>
  </div>`;
}
