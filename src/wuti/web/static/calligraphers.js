// What the tools for hands share: a collection's calligraphers, and the wait for their hands.
import { about, call } from "./api.js";
import { followJob } from "./jobs.js";
import { useStored } from "./stored.js";
import { html, useEffect, useState } from "./vendor/htm-preact.js";
import { t } from "./words.js";

export const useHands = () => useStored(about.collection && "hands");

export const Name = ({ calligrapher, pinyin }) =>
  html`${calligrapher}${pinyin && html` <span class="pinyin" lang="zh-Latn-pinyin">${pinyin}</span>`}`;

// Gives a function that shows any name in the collection with its pinyin.
export function useNames() {
  const pinyin = new Map(useHands().data?.map((it) => [it.calligrapher, it.pinyin]));
  return (name) => name && html`<${Name} calligrapher=${name} pinyin=${pinyin.get(name)} />`;
}

// Works out the hands of new and changed pages, once they are `wanted`.
export function usePreparation(wanted = true) {
  const [job, setJob] = useState({});
  useEffect(() => void (wanted && followJob(() => call("hands/preparation", "POST"), setJob)), [wanted]);
  return { job, ready: Boolean(job.finished && !job.error) };
}

export const TooFew = () =>
  html`<p class="waiting">${t("There is nothing to compare it with. Add more works first.")}</p>`;
