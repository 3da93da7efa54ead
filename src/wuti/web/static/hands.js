// The tools for hands. Each answer is asked for afresh when its question changes, so none is ever stale.
import { about } from "./api.js";
import { Compare } from "./compare.js";
import { Compose } from "./compose.js";
import { Groups } from "./groups.js";
import { Manner, Similar } from "./manner.js";
import { html } from "./vendor/htm-preact.js";
import { t } from "./words.js";

export function Hands({ options }) {
  if (options.like) return html`<${Similar} key=${options.like} page=${Number(options.like)} />`;
  const tools = { manner: [t("Manner"), Manner], compare: [t("Compare"), Compare] };
  if (about.collection) Object.assign(tools, { cluster: [t("Groups"), Groups], compose: [t("Compose"), Compose] });
  const current = Object.keys(tools).includes(options.tool) ? options.tool : "manner";
  return html`<main class="wide tools">
    <div class="row tabs">
      ${Object.entries(tools).map(
        ([tool, [words]]) =>
          html`<a class="button" href="#/hands?tool=${tool}" aria-current=${tool === current}>${words}</a>`,
      )}
    </div>
    <${tools[current][1]} />
  </main>`;
}
