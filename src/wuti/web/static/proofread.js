// The machine's readings one at a time, the least sure first. What a person confirms or types becomes the text.
import { crop, query } from "./api.js";
import { isChinese, isPunctuation, splitText } from "./characters.js";
import { pageEdit } from "./commands.js";
import { Refusal } from "./fields.js";
import { Unread, isEnter, isEscape, once, useKeys } from "./parts.js";
import { Picture } from "./pictures.js";
import { save, useSaving } from "./saving.js";
import { lasting } from "./state.js";
import { useStored } from "./stored.js";
import { Chance, Lines, Source } from "./text.js";
import { html, useRef, useState } from "./vendor/htm-preact.js";
import { t } from "./words.js";

const [QUEUED, AHEAD, NEIGHBOURS] = [300, 2, 8];
const useSkipped = lasting([], "skipped characters");

export function Proofread({ options: { page, work }, tabs }) {
  const [[skipped, setSkipped], [{ pending }]] = [useSkipped(), useSaving()];
  const { data, error } = useStored(`review/characters?${query({ page, work, limit: QUEUED })}`);
  if (!data) return html`<${Unread} error=${error} />`;
  const open = data.items.filter(({ id }) => !pending.some((it) => it.character === id));
  const next = open.filter(({ id }) => !skipped.includes(id)).slice(0, 1 + AHEAD);
  const left = data.total - data.items.length + open.length;
  if (!next.length)
    return html`<main class="welcome">
      ${tabs}
      <h1>${left ? t("Only the characters that you skipped are left.") : t("No reading is left to review.")}</h1>
      <p>
        ${left ? html`<button onClick=${() => setSkipped([])}>${t("Review them now")}</button>` : page && html`<a href="#/page/${page}">${t("Back to the page")}</a>`}
      </p>
    </main>`;
  return next.map(
    (it, index) =>
      html`<${Doubt}
        key=${it.id}
        character=${it}
        hidden=${index > 0}
        skip=${() => setSkipped([...skipped, it.id])}
        ...${{ left, tabs }}
      />`,
  );
}

// The next ones load while hidden.
function Doubt({ character, hidden, ...rest }) {
  const { data, error } = useStored(`pages/${character.page_id}`);
  if (!data) return !hidden && html`<${Unread} error=${error} />`;
  return html`<main class="review" hidden=${hidden}>
    <section class="spread one">
      <a class="single" href=${addressOf(character)} aria-label=${t("Open")}
        ><${Picture} src=${crop(character)} eager
      /></a>
    </section>
    ${!hidden && html`<${Choices} character=${character} layout=${data} ...${rest} />`}
  </main>`;
}

const addressOf = ({ page_id, id }) => `#/page/${page_id}?character=${id}`;

function Choices({ character, layout: { page, characters }, skip, left, tabs }) {
  const { id, reading, suggestions, position } = character;
  const [field, [refused, setRefused]] = [useRef(), useState(false)];
  const edit = (change) => save({ ...pageEdit(page, { ...change, characters: [id] }), reloads: true });
  const take = (text) => edit({ action: "describe", text });
  const remove = () => edit({ action: "delete" });
  const look = () => (location.hash = addressOf(character));
  const digits = Object.fromEntries((suggestions ?? []).map(([text], index) => [index + 1, () => take(text)]));
  useKeys({
    Enter: () => take(reading),
    " ": skip,
    ArrowRight: skip,
    o: look,
    Delete: remove,
    t: () => field.current.focus(),
    ...digits,
  });
  const onKeyDown = (event) => {
    if (isEscape(event)) event.target.blur();
    if (!isEnter(event) || !event.target.value.trim()) return;
    event.stopPropagation();
    const written = splitText(event.target.value).filter((it) => !isPunctuation(it));
    if (written.length === 1 && isChinese(written[0])) take(written[0]);
    else setRefused(true);
  };
  const around = characters.filter((it) => Math.abs(it.position - position) <= NEIGHBOURS);
  return html`<aside class="panel">
    ${tabs}
    <small>${t("{0} to review", left)}</small>
    <h1><a href=${addressOf(character)}>${page.work ?? t("Untitled")}</a></h1>
    <${Source} match=${page.match} />
    <${Lines} characters=${around} selected=${around.filter((it) => it.id === id)} />
    <button class="primary accept" onClick=${once(() => take(reading))}>
      ${t("It says {0}", reading)} <kbd>Enter</kbd>
    </button>
    <div class="row chances">
      ${suggestions?.map(([text, probability], index) => html`<button onClick=${once(() => take(text))}><kbd>${index + 1}</kbd><${Chance} ...${{ text, probability }} /></button>`)}
    </div>
    <label>
      <span>${t("Another")} <kbd>T</kbd></span>
      <input
        ref=${field}
        lang="zh"
        enterkeyhint="enter"
        placeholder=${t("one character, then Enter")}
        aria-invalid=${refused}
        onInput=${() => setRefused(false)}
        onKeyDown=${onKeyDown}
      />
    </label>
    <${Refusal} message=${refused && t("Type one Chinese character, or □. To split the box, open its page.")} />
    <div class="row">
      <button class="quiet" onClick=${once(skip)}><kbd>→</kbd> ${t("Skip")}</button>
      <button class="quiet" onClick=${look}><kbd>O</kbd> ${t("Open")}</button>
      <button class="quiet" onClick=${once(remove)}><kbd>Delete</kbd> ${t("Not a character")}</button>
    </div>
  </aside>`;
}
