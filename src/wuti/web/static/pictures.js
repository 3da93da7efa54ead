// Pictures of stored pages, and why one does not load.
import { about, thumbnail } from "./api.js";
import { html, useEffect, useState } from "./vendor/htm-preact.js";
import { t } from "./words.js";

const RETRY_MS = 4000;

// An image's error does not say what went wrong, so the server is asked. Only its 410 means that the file is missing.
export function useLoading(src) {
  const [state, setState] = useState({ attempt: 0 });
  const fault = state.src === src && state.fault;
  const retry = () => setState(({ attempt }) => ({ attempt: attempt + 1 }));
  const fail = async () => {
    const { status } = await fetch(src, { cache: "no-store" }).catch(() => ({}));
    setState(({ attempt }) => ({ attempt, src, fault: status === 410 ? "missing" : "passing" }));
  };
  useEffect(() => {
    if (fault !== "passing") return;
    // Each wait is twice the last.
    const timer = setTimeout(retry, RETRY_MS * 2 ** Math.min(state.attempt, 6));
    addEventListener("online", retry);
    return () => (clearTimeout(timer), removeEventListener("online", retry));
  }, [fault]);
  return { attempt: state.attempt, fault, fail, retry };
}

// With its `page`, it also says what to do.
export function LoadFault({ fault, retry, page }) {
  if (fault === "passing")
    return html`${t("The picture did not load.")} ${page && html`<button onClick=${retry}>${t("Try again")}</button>`}`;
  if (!page) return t("The file is missing.");
  return html`${t("The file {0} has moved or changed. Its boxes and text are kept.", page.source)}
  ${about.may_edit && html` <a class="button" href="#/files">${t("Add the file again")}</a>`}`;
}

export function Picture({ src, eager }) {
  const loading = useLoading(src);
  return loading.fault
    ? html`<span class="lost"><${LoadFault} ...${loading} /></span>`
    : html`<img src=${src} alt="" loading=${eager ? "eager" : "lazy"} onError=${loading.fail} />`;
}

export const Card = ({ href, page, title, children }) =>
  html`<a class="card" href=${href}>
    <span class="mount"><${Picture} src=${thumbnail(page)} /></span>
    <b>${title}</b>
    <small>${children}</small>
  </a>`;
