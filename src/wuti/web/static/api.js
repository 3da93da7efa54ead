// Talks to the server. Every failure becomes an Error with a message fit to show.
import { said, t } from "./words.js";

export const RETRY_MS = 3000;

function failure(status, body) {
  const known = {
    0: t("The server cannot be reached."),
    401: t("This link has expired. Ask for the new link or QR code."),
    412: t("This address now serves another collection. Reload the page."),
  };
  // A passing fault says nothing of the request, which may be sent again as it is.
  const passing = [0, 401, 412, 502, 503, 504].includes(status);
  const words =
    known[status] ?? (body?.message ? said(body.message) : t("The server failed, with status {0}.", status));
  return Object.assign(new Error(words), { status, passing });
}

// The server checks that it still has the collection that this tab shows.
const expected = {};

export async function call(path, method = "GET", body = undefined, { headers, signal } = {}) {
  const json = body && !(body instanceof FormData);
  const response = await fetch(`/api/${path}`, {
    method,
    signal,
    body: json ? JSON.stringify(body) : body,
    headers: { ...expected, ...headers, ...(json && { "Content-Type": "application/json" }) },
  }).catch(() => ({ status: 0 }));
  const answer = await response.json?.().catch(() => undefined);
  if (response.ok && answer !== undefined) return answer;
  throw failure(response.ok ? 0 : response.status, answer);
}

export let about;

// Nothing can be drawn without it, so it is asked for until it comes.
export async function askAbout() {
  try {
    about = await call("about");
    expected["Wuti-Collection"] = about.identity;
  } catch (error) {
    const notice = Object.assign(document.createElement("p"), { className: "wide notice", textContent: error.message });
    document.body.append(notice);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    notice.remove();
    await askAbout();
  }
}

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
    request.setRequestHeader("Wuti-Collection", about.identity);
    request.send(data);
  });
}

export const query = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value)).toString();
export const thumbnail = (page, large = false) => `/api/pages/${page}/thumbnail?run=${about.run}&large=${large}`;
export const crop = (character) => `/api/characters/${character.id}/picture?run=${about.run}&box=${character.box}`;
export const tile = (page, halvings, x, y) => `/api/pages/${page}/tiles/${halvings}/${x}/${y}?run=${about.run}`;
