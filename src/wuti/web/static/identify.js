// A photo in, a script and its reasons out.
import {
  Boxes,
  Notice,
  PageJump,
  Rectangle,
  ScriptTag,
  colour,
  isDoubtful,
  middle,
  percent,
  spanned,
  thingAt,
  useKeys,
} from "./parts.js";
import { Reasons } from "./reasons.js";
import { FileButton, analyse, useIncomingFile } from "./sample.js";
import { lasting } from "./state.js";
import { Chance, Copy, Lines, Source, alternativesOf, plainText } from "./text.js";
import { html, useEffect, useRef, useState } from "./vendor/htm-preact.js";
import { NAMES, SCRIPTS, language, scriptName, t } from "./words.js";

const useIdentification = lasting({});
const useSimplified = lasting(false, "simplified");
let latest;

export function Identify() {
  const [{ asked, result, error, busy }, setState] = useIdentification();
  const ask = (question) => {
    latest = question;
    setState((before) => ({ ...(before.asked?.file === question.file && before), error: null, busy: true }));
    analyse("read", { ...question, simplified: useSimplified.get() }).then(
      (result) => latest === question && setState({ asked: question, result }),
      (error) => latest === question && setState((before) => ({ ...before, error, busy: false })),
    );
  };
  const take = (file) => file && ask({ file, page: 1 });
  useIncomingFile(take);

  const buttons = html`<div class="row">
    <${FileButton} onFile=${take} kind="primary touch" accept="image/*" capture="environment">${t("Take a photo")}<//>
    <${FileButton} onFile=${take} kind=${result ? "" : "primary"}>${t("Choose a picture")}<//>
  </div>`;
  if (result) return html`<${Result} ...${{ result, asked, ask, busy, error }}>${buttons}<//>`;
  return html`<main class="welcome">
    <p class="five" aria-hidden="true">${SCRIPTS.map((script) => html`<span>${NAMES[script].sign}</span>`)}</p>
    <h1>${t("What does it say, and in which script?")}</h1>
    <p>${t("Drop, paste or photograph a page of Chinese calligraphy.")}</p>
    ${buttons} ${(busy || error) && html`<${Notice} error=${error} />`}
    <small
      >${t("Your picture is read by the computer that serves this page, and is not kept.")}${" "}<a href="docs/"
        >API</a
      ></small
    >
  </main>`;
}

function Result({ result, asked, ask, busy, error, children }) {
  const [picked, pick] = useState(null);
  const [marking, setMarking] = useState(false);
  const image = useRef();
  const character = result.characters.includes(picked) ? picked : null;
  const step = (by) => () => pick(result.characters[result.characters.indexOf(character) + by] ?? character);
  useKeys({ ArrowRight: step(1), ArrowLeft: step(-1), Escape: () => pick(null) });
  const { turn, width, height } = result;
  const onRegion = (region) => (setMarking(false), ask({ ...asked, region, shown: { turn, width, height } }));
  const rotate = () => ask({ file: asked.file, page: result.page, shown: { turn: (turn + 90) % 360 } });
  return html`<main class="identified ${character ? "close" : ""}" aria-busy=${busy}>
    <section class="stage">
      <${Photo} ...${{ result, image, character, pick, marking, onRegion }} region=${asked.region} />
      <div class="row">
        ${result.pages > 1 && html`<${PageJump} ...${result} onTurn=${(page) => ask({ file: asked.file, page })} />`}
        <button class="touch" aria-pressed=${marking} onClick=${() => setMarking(!marking)}>
          ${t("Mark a region")}
        </button>
        ${asked.region && html`<button onClick=${() => onRegion(null)}>${t("The whole page")}</button>`}
        <button onClick=${rotate}>${t("Rotate")}</button>
        <small>${t("Tap a character, or drag over a region.")}</small>
      </div>
    </section>
    <${Verdict} result=${result} error=${error} />
    <section class="reasons">
      ${result.characters.length > 0 && html`<${Reading} ...${{ result, character, pick }} askAgain=${() => ask({ ...asked, shown: asked.shown ?? { turn } })} />`}
      ${character && html`<${CloseUp} key=${character.box.join()} ...${{ character, result, image }} onClose=${() => pick(null)} />`}
      ${result.script && html`<${Reasons} result=${result} />`} ${children}
    </section>
  </main>`;
}

// A finger scrolls the page unless it is `marking`; a mouse always drags out a region.
function Photo({ result, image, character, pick, marking, region, onRegion }) {
  const [drag, setDrag] = useState(null);
  const start = useRef();
  const point = (event) => {
    const frame = image.current.getBoundingClientRect();
    const along = (offset, shown, whole) => Math.round(Math.min(Math.max(offset / shown, 0), 1) * whole);
    return [
      along(event.clientX - frame.left, frame.width, result.width),
      along(event.clientY - frame.top, frame.height, result.height),
    ];
  };
  const dragged = (event) => {
    const box = start.current && spanned(start.current, point(event));
    return box && Math.min(box[2] - box[0], box[3] - box[1]) > (12 * result.width) / image.current.width ? box : null;
  };
  // A long scroll brings the box of a character that was picked in the text into sight.
  useEffect(() => {
    const [frame, { width }] = [image.current.closest(".frame"), image.current];
    const x = character && (middle(character.box)[0] * width) / result.width - frame.scrollLeft;
    if (x < 0 || x > frame.clientWidth) frame.scrollLeft += x - frame.clientWidth / 2;
  }, [character]);
  const end = () => setDrag((start.current = null));
  const release = (event) => {
    if (dragged(event)) onRegion(dragged(event));
    else if (start.current) pick(thingAt(result.characters, point(event)));
    end();
  };
  const shape = result.width > 3 * result.height ? "long" : "";
  return html`<div class="frame ${shape}">
    <div class="photo ${marking ? "marking" : ""}">
      <img
        ref=${image}
        src=${result.preview}
        alt=${result.source}
        onLoad=${(event) => (event.target.closest(".frame").scrollLeft = 1e6)}
      />
      <svg
        viewBox="0 0 ${result.width} ${result.height}"
        preserveAspectRatio="none"
        onPointerDown=${(event) => (event.currentTarget.setPointerCapture(event.pointerId), (start.current = point(event)))}
        onPointerMove=${(event) => start.current && setDrag(dragged(event))}
        onPointerUp=${release}
        onPointerCancel=${end}
      >
        <${Boxes} characters=${result.characters} stamps=${result.stamps} selected=${[character]} />
        ${(drag || region) && html`<${Rectangle} box=${drag || region} class="draft" />`}
      </svg>
    </div>
  </div>`;
}

function Verdict({ result, error }) {
  const { script, also, sections, characters } = result;
  const others = new Set(sections.filter((it) => it.role === "main" && it.script !== script).map((it) => it.script));
  return html`<section class="verdict" aria-live="polite">
    ${error && html`<${Notice} error=${error} />`}
    ${
      script
        ? html`<h1>
              <span class="sign" style=${{ borderColor: colour(script) }}>${NAMES[script].sign}</span>
              <span>
                ${t("{0} script", scriptName(script))}
                <small>${language === "en" && `${NAMES[script].traditional} · `}${NAMES[script].pinyin}</small>
              </span>
            </h1>
            <p>
              ${t("{0} sure. Characters: {1}.", percent(result.confidence), characters.filter((it) => it.role === "main").length)}
              ${result.rotation > 0 && " " + t("It was read after a turn of {0}° clockwise.", result.rotation)}
              ${also && " " + t("It leans toward {0}.", scriptName(also))}
              ${[...others].map((other) => " " + t("Part of it is {0}.", scriptName(other)))}
            </p>`
        : html`<h1>${t("No calligraphy found")}</h1>
            <p>${t("Try a closer, upright photo, or drag over the writing.")}</p>`
    }
  </section>`;
}

function Reading({ result: { characters, match }, character, pick, askAgain }) {
  const [simplified, setSimplified] = useSimplified();
  return html`<div class="reading">
    <div class="row">
      <h2>${t("Text")}</h2>
      <button aria-pressed=${simplified} onClick=${() => (setSimplified(!simplified), askAgain())}>
        ${t("Simplified")}
      </button>
      <${Copy} text=${() => plainText(characters)} />
    </div>
    <${Source} match=${match} />
    <${Lines} characters=${characters} selected=${[character]} onPick=${pick} />
    ${characters.some(isDoubtful) && html`<p class="caution"><mark>${t("Doubtful")}</mark> ${t("Under each is what else it may say.")}</p>`}
  </div>`;
}

function CloseUp({ character, result, image, onClose }) {
  const canvas = useRef();
  useEffect(() => {
    const [x0, y0, x1, y1] = character.box.map((side) => (side * image.current.naturalWidth) / result.width);
    const scale = 192 / Math.max(x1 - x0, y1 - y0);
    const target = Object.assign(canvas.current, {
      width: Math.ceil((x1 - x0) * scale),
      height: Math.ceil((y1 - y0) * scale),
    });
    target.getContext("2d").drawImage(image.current, x0, y0, x1 - x0, y1 - y0, 0, 0, target.width, target.height);
  }, []);
  const likely = SCRIPTS.filter((it) => character.scores[it] >= 0.1).sort(
    (a, b) => character.scores[b] - character.scores[a],
  );
  return html`<aside class="closeup">
    <canvas ref=${canvas} />
    <div>
      <div class="word">
        <b lang="zh">${character.reading}</b>
        <span
          >${character.pinyin}<small
            >${character.reading_confidence > 0 ? t("{0} sure", percent(character.reading_confidence)) : t("no fair guess")}</small
          ></span
        >
      </div>
      <div class="chances">
        ${alternativesOf(character).map(([text, probability]) => html`<span><${Chance} ...${{ text, probability }} /></span>`)}
      </div>
    </div>
    <p>
      ${character.role === "main" ? t("This character alone:") : t("An inscription, which does not decide the page:")}
      ${likely.map((it) => html` <${ScriptTag} script=${it} /> ${percent(character.scores[it])}`)}
    </p>
    <button class="quiet" onClick=${onClose} aria-label=${t("Close")}>×</button>
  </aside>`;
}
