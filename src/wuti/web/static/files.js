// Files in, exports out.
import { about, call, checkSize, form, upload } from "./api.js";
import { Pick } from "./fields.js";
import { Progress, followJob } from "./jobs.js";
import { Notice, useListener } from "./parts.js";
import { takeBack } from "./saving.js";
import { lasting } from "./state.js";
import { refresh, useStored } from "./stored.js";
import { html, useRef, useState } from "./vendor/htm-preact.js";
import { said, scriptName, t } from "./words.js";

// A job goes on in the server, so after a reload it is followed again. It ends with the server's run.
function lastingJob(name) {
  const useJob = lasting(null, `${name} ${about.run}`);
  const follow = (start) => followJob(start, useJob.set).finally(refresh);
  const before = useJob.get();
  if (before && !before.finished) before.id ? follow(() => before) : useJob.set(null);
  return () => {
    const [job, show] = useJob();
    return { job, show, follow, busy: Boolean(job && !job.finished) };
  };
}
const [useUpload, useExport] = ["upload", "export"].map(lastingJob);

export function Files({ options }) {
  const status = useStored("status").data;
  return html`<main class="wide files">
    <${Adding} work=${options.work} />
    <${Exporting} />
    ${status && html`<${Status} status=${status} />`}
  </main>`;
}

function Status({ status }) {
  const [[checking, check], [error, setError]] = [useState(false), useState()];
  const missing = useStored(checking && "missing");
  const clear = () => call("failures", "DELETE").then(() => refresh(), setError);
  return html`<section>
    <h2>${t("This collection")}</h2>
    <p>
      ${t("Works: {0}. Pages: {1}. Characters: {2}.", ...["works", "pages", "characters"].map((it) => status[it].toLocaleString()))}
    </p>
    ${status.failed.map((it, index) => html`<p class="note"><span>${it.source}</span>${said(status.messages[index])}</p>`)}
    <div class="row">
      ${status.failed.length > 0 && html`<button onClick=${clear}>${t("Clear the failures")}</button>`}
      <button onClick=${() => (checking ? refresh() : check(true))}>${t("Check for missing files")}</button>
    </div>
    ${(error || (checking && !missing.data)) && html`<${Notice} error=${error ?? missing.error} />`}
    ${missing.data && html`<p>${missing.data.total ? t("Pages whose file is missing: {0}. Add the same files again, and their pages keep all your work.", missing.data.total) : t("No file is missing.")}</p>`}
    <ul>
      ${missing.data?.items.map((it) => html`<li><a href="#/page/${it.id}">${it.source}</a> <small>${it.work}</small></li>`)}
    </ul>
  </section>`;
}

function Adding({ work }) {
  const { job, show, follow, busy } = useUpload();
  const fields = useRef();
  useListener("dragover", (event) => event.preventDefault());
  useListener("drop", (event) => (event.preventDefault(), (fields.current.files.files = event.dataTransfer.files)));
  const submit = async (event) => {
    event.preventDefault();
    const { files, catalog, work, encoding } = fields.current.elements;
    const chosen = [...files.files];
    const done = await follow((onProgress) => {
      if (!chosen.length && !catalog.files.length) throw new Error(t("Choose pictures, a catalog, or both."));
      if (chosen.length > 999) throw new Error(t("Send up to 999 files at a time."));
      checkSize("uploads", chosen);
      const rest = { catalog: catalog.files[0], encoding: encoding.value, work: work.value.trim(), preview: true };
      return upload("uploads", form({ files: chosen, ...rest }), onProgress);
    });
    if (done) fields.current?.reset();
  };
  const encodings = [["", t("automatic")], ...["UTF-8", "GBK", "Big5"].map((it) => [it, it])];
  const undo = () => takeBack(job.edit_id).then(() => show(null));
  return html`<form class="panel" ref=${fields} onSubmit=${submit}>
    <h2>${t("Add files")}</h2>
    <label><span>${t("Pictures or PDFs")}</span><input type="file" name="files" multiple /></label>
    <label>
      <span>${t("As one work")}</span>
      <input
        name="work"
        maxlength="200"
        defaultValue=${work}
        placeholder=${t("its title; or leave empty for a work each")}
      />
    </label>
    <p><small>${t("Leaves sent under the same title join one work, in the order of their names.")}</small></p>
    <label><span>${t("Catalog")}</span><input type="file" name="catalog" accept=".csv,.tsv,.txt,.xlsx" /></label>
    <${Pick} label=${t("Its encoding")} name="encoding" options=${encodings} />
    <p>
      <small
        >${t("A catalog needs a column “file”, and may have “work”, “calligrapher”, “script”, “text” and others.")}</small
      >
    </p>
    <p><button class="primary" disabled=${busy}>${t("Add")}</button></p>
    <${Progress} job=${job}>
      ${
        job?.added + job?.known > 0 &&
        html`<p>
          ${t("Pages added: {0}. Already there: {1}.", job.added, job.known - job.found)}
          ${job.found > 0 && " " + t("Found again: {0}.", job.found)} <a href="#/browse">${t("Browse")}</a>
        </p>`
      }
      ${job?.preview && html`<${CatalogPreview} ...${job.preview} onApply=${() => follow(() => call(`jobs/${job.id}/catalog`, "POST"))} onCancel=${() => show(null)} />`}
      ${
        job?.edit &&
        html`<p>
          ${job.edit_id ? t("The catalog is applied.") : t("The catalog changes nothing.")}
          ${job.edit_id && html` <button type="button" onClick=${undo}>${t("Undo the catalog")}</button>`}
        </p>`
      }
    <//>
  </form>`;
}

const CatalogPreview = ({ rows, matched, works, regrouped, first, onApply, onCancel }) =>
  html`<h2>${t("The catalog is not applied yet")}</h2>
    <p>
      ${t("{0} of its {1} rows match. Works to change: {2}. Pages to move to another work: {3}.", matched, rows, works, regrouped)}
    </p>
    <table>
      <tr>
        ${[t("File"), t("Title"), t("Calligrapher"), t("Script"), t("Text")].map((it) => html`<th>${it}</th>`)}
      </tr>
      ${first.map(
        (it) =>
          html`<tr>
            ${[it.file, it.title, it.calligrapher, it.subscript ?? (it.label && scriptName(it.label)), it.transcription].map((cell) => html`<td>${cell}</td>`)}
          </tr>`,
      )}
    </table>
    <div class="row">
      <button type="button" class="primary" disabled=${!matched} onClick=${onApply}>${t("Apply the catalog")}</button>
      <button type="button" onClick=${onCancel}>${t("Cancel")}</button>
    </div>`;

function Exporting() {
  const { job, follow, busy } = useExport();
  const [format, setFormat] = useState("csv");
  const formats = {
    csv: t("CSV, for a spreadsheet"),
    parquet: "Parquet",
    page: "PAGE XML",
    alto: "ALTO XML",
    iiif: t("IIIF manifests and pictures"),
    corpus: t("A corpus to train on"),
  };
  const submit = async (event) => {
    event.preventDefault();
    const base_url = event.currentTarget.elements.base?.value || undefined;
    const done = await follow(() => call("exports", "POST", { format, base_url }));
    if (done?.download)
      Object.assign(document.createElement("a"), { href: `/api/jobs/${done.id}/download`, download: "" }).click();
  };
  return html`<form class="panel" onSubmit=${submit}>
    <h2>${t("Export")}</h2>
    <label>
      <span>${t("Format")}</span>
      <select value=${format} onChange=${(event) => setFormat(event.target.value)}>
        ${Object.entries(formats).map(([name, words]) => html`<option value=${name}>${words}</option>`)}
      </select>
    </label>
    ${format === "iiif" && html`<label><span>${t("To be served at")}</span><input type="url" name="base" placeholder="http://localhost:8000" /></label>`}
    <p><button class="primary" disabled=${busy}>${t("Download")}</button></p>
    <${Progress} job=${job}
      ><p><a href="/api/jobs/${job?.id}/download" download>${job?.download}</a></p><//
    >
  </form>`;
}
