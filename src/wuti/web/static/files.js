// Files in, exports out.
import { call, checkSize, form, upload } from "./api.js";
import { Progress, followJob } from "./jobs.js";
import { lasting, useListener, useStored } from "./parts.js";
import { refresh } from "./saving.js";
import { html, useRef, useState } from "./vendor/htm-preact.js";
import { t } from "./words.js";

const [useUpload, useExport] = [lasting(null), lasting(null)];

const useJob = ([job, show]) => [job, (start) => followJob(start, show), Boolean(job && !job.finished)];

export function Files() {
  const status = useStored("status").data;
  return html`<main class="wide files">
    <${Adding} />
    <${Exporting} />
    ${
      status &&
      html`<section>
        <h2>${t("This collection")}</h2>
        <p>
          ${t("Works: {0}. Pages: {1}. Characters: {2}.", ...["works", "pages", "characters"].map((it) => status[it].toLocaleString()))}
        </p>
        ${status.failed.map((it) => html`<p class="note"><span>${it.source}</span>${it.error}</p>`)}
      </section>`
    }
  </main>`;
}

function Adding() {
  const [job, follow, busy] = useJob(useUpload());
  const fields = useRef();
  useListener("dragover", (event) => event.preventDefault());
  useListener("drop", (event) => (event.preventDefault(), (fields.current.files.files = event.dataTransfer.files)));
  const submit = async (event) => {
    event.preventDefault();
    const { files, catalog, work } = fields.current.elements;
    const chosen = [...files.files];
    const done = await follow((onProgress) => {
      if (chosen.length > 999) throw new Error(t("Send up to 999 files at a time."));
      checkSize("uploads", chosen);
      return upload("uploads", form({ files: chosen, catalog: catalog.files[0], work: work.value.trim() }), onProgress);
    });
    if (done) fields.current?.reset();
    refresh();
  };
  return html`<form class="panel" ref=${fields} onSubmit=${submit}>
    <h2>${t("Add files")}</h2>
    <label><span>${t("Pictures or PDFs")}</span><input type="file" name="files" multiple /></label>
    <label
      ><span>${t("As one work")}</span
      ><input name="work" maxlength="60" placeholder=${t("its title; or leave empty for a work each")}
    /></label>
    <label><span>${t("Catalog")}</span><input type="file" name="catalog" accept=".csv,.tsv,.txt,.xlsx" /></label>
    <p><button class="primary" disabled=${busy}>${t("Add")}</button></p>
    <${Progress} job=${job}>
      ${job?.edit && html`<p>${job.edit}</p>`}
      <p>${t("Pages added: {0}. Already there: {1}.", job?.added, job?.known)} <a href="#/browse">${t("Browse")}</a></p>
    <//>
  </form>`;
}

function Exporting() {
  const [job, follow, busy] = useJob(useExport());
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
