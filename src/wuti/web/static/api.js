// Talks to the server. Every failure becomes an Error with a message fit to show.
import { t } from "./words.js";

function failure(status, body) {
  const reason = status ? (body?.detail ?? `HTTP ${status}`) : t("The server cannot be reached.");
  return Object.assign(new Error(reason), { status });
}

export async function call(path, method = "GET", body = undefined) {
  const json = body && !(body instanceof FormData);
  const response = await fetch(`/api/${path}`, {
    method,
    body: json ? JSON.stringify(body) : body,
    headers: json ? { "Content-Type": "application/json" } : {},
  }).catch(() => ({ status: 0 }));
  const answer = await response.json?.().catch(() => null);
  if (!response.ok) throw failure(response.status, answer);
  return answer;
}

export const about = await call("about");

export function form(fields) {
  const data = new FormData();
  for (const [name, values] of Object.entries(fields))
    for (const value of [values].flat()) if (value) data.append(name, value);
  return data;
}

// A browser that is refused in the middle of an upload reports only a broken connection.
export function checkSize(path, files) {
  const limit = about.most_bytes[`/api/${path}`];
  if (files.reduce((sum, file) => sum + file.size, 0) > limit)
    throw new Error(t("That is over the limit of {0} MB.", limit / 1e6));
}

// fetch cannot tell how much has been sent.
export function upload(path, data, onProgress) {
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.upload.onprogress = (event) => onProgress(event.loaded, event.total);
    request.onloadend = () =>
      request.status === 202 ? resolve(request.response) : reject(failure(request.status, request.response));
    request.open("POST", `/api/${path}`);
    request.send(data);
  });
}

export const query = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value)).toString();
export const thumbnail = (page, large = false) => `/api/pages/${page}/thumbnail?run=${about.run}&large=${large}`;
export const crop = (character) => `/api/characters/${character.id}/picture?run=${about.run}&box=${character.box}`;
export const tile = (page, halvings, x, y) => `/api/pages/${page}/tiles/${halvings}/${x}/${y}?run=${about.run}`;
