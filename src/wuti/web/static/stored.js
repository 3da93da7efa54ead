// What the server has said, by API path, for as long as a view shows it. Nothing else is ever put here.
import { call } from "./api.js";
import { useLayoutEffect, useState } from "./vendor/htm-preact.js";

const entries = new Map();
let clock = 0;

export const stored = (path) => entries.get(path)?.data;

// An answer that was slow never replaces a later one.
export function put(path, values, asked = ++clock) {
  const entry = entries.get(path);
  if (!entry || asked < entry.asked) return;
  Object.assign(entry, { error: null, asked }, values);
  entry.views.forEach((redraw) => redraw({}));
}

// Gives the fault, if it is one that will pass.
async function read(path, signal) {
  const asked = ++clock;
  try {
    put(path, { data: await call(path, "GET", undefined, { signal }) }, asked);
  } catch (error) {
    put(path, error.passing ? { error } : { error, data: undefined }, error.passing ? entries.get(path)?.asked : asked);
    return error.passing && error;
  }
}

// Reads again all that is shown. Gives a passing fault, if there was one.
export const refresh = async (signal) =>
  (await Promise.all([...entries.keys()].map((path) => read(path, signal)))).find(Boolean);

addEventListener("online", () => entries.forEach(({ error }, path) => error && read(path)));

export function useStored(path) {
  const [, redraw] = useState();
  useLayoutEffect(() => {
    if (!path) return;
    if (!entries.has(path)) entries.set(path, { views: new Set(), asked: clock }) && read(path);
    const { views } = entries.get(path);
    views.add(redraw);
    return () => void (views.delete(redraw), views.size || entries.delete(path));
  }, [path]);
  const { data, error } = entries.get(path) ?? {};
  return { data, error };
}
