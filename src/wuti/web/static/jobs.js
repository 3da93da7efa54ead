// Long work on the server, and its progress.
import { call } from "./api.js";
import { html } from "./vendor/htm-preact.js";
import { said, t } from "./words.js";

// Shows each state of the job that `start` gives. Gives the last, unless it could not be started or followed.
export async function followJob(start, show) {
  show({});
  try {
    let job = await start((done, total) => show({ done, total, sending: true }));
    for (let wait = 40; !job.finished; wait = Math.min(2 * wait, 400)) {
      show(job);
      await new Promise((resolve) => setTimeout(resolve, wait));
      // The job goes on while the network is away.
      job = await call(`jobs/${job.id}`).catch((error) => {
        if (error.status) throw error;
        return { ...job, away: error.message };
      });
    }
    show(job);
    return job;
  } catch (error) {
    show({ finished: true, error: true, away: error.message });
  }
}

export const Progress = ({ job, children }) =>
  job &&
  html`<div role="status">
    ${
      !job.finished &&
      html`<progress ...${job.total ? { value: job.done, max: job.total } : {}} />
        <small data-unsaved=${job.sending}
          >${job.away ?? (job.sending ? t("Sending…") : job.total ? `${job.done} / ${job.total}` : t("Working…"))}</small
        >`
    }
    ${job.finished && (job.error ? job.away && html`<p class="notice" role="alert">${job.away}</p>` : children)}
    ${job.messages?.map((it) => html`<p class="notice" role="alert">${said(it)}</p>`)}
  </div>`;
