// Shows how saving goes.
import { summaryOf } from "./history.js";
import { useListener } from "./parts.js";
import { discard, redo, saveAgain, sendAll, undo, useSaving, useTold } from "./saving.js";
import { refresh } from "./stored.js";
import { useTyped } from "./typing.js";
import { html, useEffect } from "./vendor/htm-preact.js";
import { t } from "./words.js";

const TOLD_MS = 6000;

export function SaveState({ onPage }) {
  const [{ pending, refused, halt, done, undone }] = useSaving();
  const [{ left }] = useTyped();
  const failed = refused.length > 0 || (halt && pending.length > 0) || (onPage && left);
  const any = done.length + undone.length > 0;
  return html`<div class="saving" aria-busy=${pending.length > 0}>
    <span role="status" class=${failed ? "notice" : ""}
      >${failed ? t("Not saved") : pending.length ? t("Saving…") : any ? t("Saved") : ""}</span
    >
    ${
      any &&
      html`<button class="quiet" disabled=${!done.length} onClick=${undo} title="Ctrl+Z">${t("Undo")}</button>
        <button class="quiet" disabled=${!undone.length} onClick=${redo} title="Ctrl+Shift+Z">${t("Redo")}</button>`
    }
  </div>`;
}

export function SaveFailure() {
  const [{ pending, refused, halt }] = useSaving();
  const halted = halt && pending.length > 0;
  const edits = halted ? pending : refused;
  if (!edits.length) return null;
  const conflict = edits.some((it) => it.conflict);
  const typed = edits
    .map((it) => it.typed ?? it.body?.change?.text)
    .filter(Boolean)
    .join(" ");
  const reason = conflict ? t("This was changed elsewhere, perhaps in another tab.") : edits[0].refusal;
  const giveUp = () => (!halted || confirm(t("Discard the edits that are not saved?"))) && (discard(edits), refresh());
  return html`<div class="banner" role="alert">
    <span>
      <b>${t("Not saved")}${edits.length > 1 && ` (${edits.length})`}</b>
      ${typed && (halted || !reason.includes(typed)) && html` <q lang="zh">${typed}</q>`}
      ${" "}${halted ? `${halt} ${t("Your edits are kept, and will be sent again.")}` : reason}
    </span>
    <button onClick=${() => (halted ? sendAll() : saveAgain(edits))}>
      ${conflict ? t("Save mine over it") : t("Try again")}
    </button>
    <button onClick=${giveUp}>${t("Discard")}</button>
  </div>`;
}

// What a key or an undo did, or why it did nothing.
export function Told() {
  const [told, setTold] = useTold();
  useListener("hashchange", () => setTold(null));
  useEffect(() => {
    const timer = setTimeout(() => setTold((now) => (now === told ? null : now)), TOLD_MS);
    return () => clearTimeout(timer);
  }, [told]);
  return html`<div class="told" role="status">
    ${told && (told.words.summary ? summaryOf(told.words) : told.words)}
  </div>`;
}
