// Fields that save themselves. Each has an `edit`, which makes the edit for a value.
import { about } from "./api.js";
import { isEnter, isEscape } from "./parts.js";
import { discard, resolved, save, useSaving } from "./saving.js";
import { useCurrent } from "./state.js";
import { html } from "./vendor/htm-preact.js";
import { SCRIPTS, scriptName, t } from "./words.js";

// The field's latest edit, while that is pending or refused.
export function useUnsaved(field) {
  const [{ pending, refused }] = useSaving();
  return [...refused, ...pending].filter((it) => it.field === field).pop();
}

function useField(edit) {
  const blank = edit("");
  const field = blank.path + JSON.stringify(resolved(blank));
  return [useUnsaved(field), (typed) => save({ ...edit(typed), field, typed })];
}

export const Refusal = ({ message }) => message && html`<p class="notice refusal" role="alert">${message}</p>`;

// Saves when it is left. Escape brings back what is stored.
export function Field({ label, value, edit, ...rest }) {
  const [[typed, setTyped], [unsaved, saveValue]] = [useCurrent(null), useField(edit)];
  const dropRefused = () => unsaved?.refusal && discard([unsaved]);
  const onKeyDown = (event) => {
    if (isEscape(event)) (setTyped(null), dropRefused());
    if (isEnter(event) || isEscape(event)) event.target.blur();
  };
  const commit = () => {
    if (typed.current === null) return;
    if (unsaved || typed.current !== (value ?? "")) saveValue(typed.current);
    setTyped(null);
  };
  return html`<label>
      <span>${label}</span>
      <input
        value=${typed.current ?? unsaved?.typed ?? value ?? ""}
        disabled=${!about.may_edit}
        data-unsaved=${typed.current !== null || Boolean(unsaved)}
        aria-invalid=${Boolean(unsaved?.refusal)}
        onInput=${(event) => setTyped(event.target.value)}
        onBlur=${commit}
        onKeyDown=${onKeyDown}
        ...${rest}
      />
    </label>
    <${Refusal} message=${unsaved?.refusal} />`;
}

// A plain field of its form.
export const Pick = ({ label, options, ...rest }) =>
  html`<label>
    <span>${label}</span>
    <select ...${rest}>
      ${options.map(([option, words]) => html`<option value=${option}>${words}</option>`)}
    </select>
  </label>`;

export function Choice({ value, edit, allowed = () => true, ...rest }) {
  const [unsaved, saveValue] = useField(edit);
  const shown = unsaved?.typed ?? value ?? "";
  const onChange = ({ target }) => {
    if (allowed()) saveValue(target.value);
    else target.value = shown;
    if (target.matches(":hover")) target.blur();
  };
  return html`<${Pick}
      ...${rest}
      value=${shown}
      disabled=${!about.may_edit}
      data-unsaved=${Boolean(unsaved)}
      onChange=${onChange}
    />
    <${Refusal} message=${unsaved?.refusal} />`;
}

// Takes any spelling or sub-script. It holds only a thing's own label, and else says where its script comes from.
export function ScriptField({ of, edit }) {
  const label = of.subscript || (of.label === "none" ? t("none") : of.label && scriptName(of.label));
  return html`<${Field}
    label=${t("Script")}
    value=${of.inherited ? "" : label}
    placeholder=${of.inherited ? t("inherited: {0}", label) : t("predicted: {0}", scriptName(of.script))}
    list="scripts"
    edit=${edit}
  />`;
}

export const ScriptList = () =>
  html`<datalist id="scripts">
    ${[...SCRIPTS.map(scriptName), "小篆", "金文", "魏碑", "小楷", "行楷", "行草", "章草", "狂草", t("none")].map(
      (name) => html`<option value=${name} />`,
    )}
  </datalist>`;
