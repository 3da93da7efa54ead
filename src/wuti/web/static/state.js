// State beyond Preact's own.
import { about } from "./api.js";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "./vendor/htm-preact.js";

const STEADY_MS = 150;

// State that outlives its views: a hook, with `get` and `set`. With a name it outlives a reload too.
// Each collection has its own, since one address may serve now this and now that.
export function lasting(value, name) {
  const [key, views] = [name && `${about.identity} ${name}`, new Set()];
  if (key) value = JSON.parse(sessionStorage.getItem(key)) ?? value;
  const set = (next) => {
    value = next?.call ? next(value) : next;
    if (key) sessionStorage.setItem(key, JSON.stringify(value));
    views.forEach((redraw) => redraw({}));
  };
  const use = () => {
    const [, redraw] = useState();
    useLayoutEffect(() => (views.add(redraw), () => views.delete(redraw)), []);
    return [value, set];
  };
  return Object.assign(use, { get: () => value, set });
}

// The value, once it has stayed the same for a moment: what is only passed over is not worth a request.
export function useSteady(value) {
  const [steady, setSteady] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSteady(value), STEADY_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return steady === value && value;
}

// The answer to a question, which `ask` puts unless it gives no promise. It is dropped as soon as any input changes.
export function useAnswer(ask, inputs) {
  const [[outcome, setOutcome], question] = [useState({}), useMemo(() => ({}), inputs)];
  useEffect(() => {
    let wanted = true;
    const keep = (name) => (value) => wanted && setOutcome({ question, [name]: value });
    (ask() || undefined)?.then(keep("answer"), keep("error"));
    return () => (wanted = false);
  }, [question]);
  return outcome.question === question ? outcome : {};
}

// State that handlers can read at once, before it is drawn.
export function useCurrent(initial) {
  const [current, [, redraw]] = [useRef(initial), useState()];
  return [current, (value) => redraw({ value: (current.current = value) })];
}
