// The field in which a page's text is typed, box after box. What finds no box stays in it, even on the next page.
import { Refusal } from "./fields.js";
import { isEnter, isEscape } from "./parts.js";
import { lasting } from "./state.js";
import { html, useRef } from "./vendor/htm-preact.js";
import { t } from "./words.js";

export const useTyped = lasting({ text: "" }, "typed");

// While nothing is selected, the field is not there to show what it holds.
export function LeftOver() {
  const [{ text }] = useTyped();
  return html`<${Refusal}
    message=${text && t("Not saved: “{0}”. Select its box, and press Enter in its Text field.", text)}
  />`;
}

export function Typing({ field, type, pastEnd }) {
  const [{ text, left, odd }, setTyped] = useTyped();
  const fault = odd
    ? t("“{0}” is not a Chinese character. For one that cannot be read, type □.", odd)
    : pastEnd
      ? t("Not saved: no box is left for this. Draw one, or go on with it on the next page.")
      : t("Not saved. Press Enter in this field to put it in the selected box.");
  // Leaving the field saves only what was just typed for this box.
  const fresh = useRef(false);
  const commit = (advance) => {
    fresh.current = false;
    const typed = useTyped.get().text.trim();
    setTyped(typed ? type(typed, advance) : { text: "" });
  };
  const onKeyDown = (event) => {
    if (isEnter(event)) commit(true);
    if (isEscape(event)) (setTyped({ text: "" }), event.target.blur());
  };
  return html`<label>
      <span>${t("Text")}</span>
      <input
        ref=${field}
        value=${text}
        data-passing="true"
        data-unsaved=${Boolean(text)}
        aria-invalid=${Boolean(left)}
        lang="zh"
        enterkeyhint="enter"
        placeholder=${pastEnd ? t("That was the last box.") : t("type, then Enter")}
        onInput=${({ target }) => ((fresh.current = true), setTyped({ text: target.value }))}
        onKeyDown=${onKeyDown}
        onBlur=${({ target }) => fresh.current && document.activeElement !== target && commit(false)}
      />
    </label>
    <${Refusal} message=${left && fault} />`;
}
