// A picture that is sent to be looked at, and is not kept.
import { call, checkSize, form } from "./api.js";
import { Notice, PageJump, spanned, turned, useListener } from "./parts.js";
import { useAnswer } from "./state.js";
import { html } from "./vendor/htm-preact.js";
import { said, t } from "./words.js";

// Sends the files to a route, and gives its answer.
export async function askWith(path, fields) {
  checkSize(
    "identify",
    Object.values(fields).filter((it) => it?.size),
  );
  return faultless(await call(path, "POST", form(fields)));
}

export function faultless(answer) {
  const { message, source } = answer[0] ?? answer;
  if (message) throw new Error(t("{0}: {1}", source, said(message)));
  return answer;
}

// A `region` is marked on the picture as it is `shown`: turned by so many degrees, and then of this width and height.
export async function analyse(path, { file, page, region, shown, simplified }) {
  const asGiven = region && turnedBox(region, 360 - shown.turn, shown).join();
  const [result] = await askWith(path, { file, page, region: asGiven, simplified, details: true });
  // As in a collection, `text` is only ever a person's.
  const characters = result.characters.map((it, id) => ({ ...it, id, text: null }));
  return upright({ ...result, characters }, shown?.turn ?? result.rotation);
}

function turnedBox(box, degrees, { width, height }) {
  const [left, top] = spanned([0, 0], turned([width, height], degrees));
  const corners = spanned(turned(box.slice(0, 2), degrees), turned(box.slice(2), degrees));
  return corners.map((side, index) => side - (index % 2 ? top : left));
}

async function upright(result, turn) {
  if (!turn) return { ...result, turn };
  const image = Object.assign(new Image(), { src: result.preview });
  await image.decode();
  const sized = (it) => (turn % 180 ? { width: it.height, height: it.width } : { width: it.width, height: it.height });
  const canvas = Object.assign(document.createElement("canvas"), sized(image));
  const pen = canvas.getContext("2d");
  pen.translate(canvas.width / 2, canvas.height / 2);
  pen.rotate((turn * Math.PI) / 180);
  pen.drawImage(image, -image.width / 2, -image.height / 2);
  return {
    ...result,
    ...sized(result),
    turn,
    preview: canvas.toDataURL("image/jpeg", 0.9),
    characters: result.characters.map((it) => ({ ...it, box: turnedBox(it.box, turn, result) })),
    stamps: result.stamps.map((box) => turnedBox(box, turn, result)),
  };
}

export const FileButton = ({ onFile, kind, children, ...rest }) =>
  html`<label class="button ${kind}">
    ${children}
    <input type="file" onChange=${({ target }) => (onFile(target.files[0]), (target.value = ""))} ...${rest} />
  </label>`;

export function useIncomingFile(take) {
  useListener("paste", (event) => take(event.clipboardData.files[0]));
  useListener("dragover", (event) => event.preventDefault());
  useListener("drop", (event) => (event.preventDefault(), take(event.dataTransfer.files[0])));
}

// Shows a `sample`, which is a file and a page of it, and lets another be chosen.
export function Sample({ name, label, sample, onChange }) {
  const { answer, error } = useAnswer(() => sample && analyse("identify", sample), [sample]);
  const take = (file) => file && onChange({ file, page: 1 });
  const drop = (event) => (event.preventDefault(), event.stopPropagation(), take(event.dataTransfer.files[0]));
  return html`<figure class="sample" onDragOver=${(event) => event.preventDefault()} onDrop=${drop}>
    <div class="frame">
      ${answer && html`<img src=${answer.preview} alt=${answer.source} />`}
      ${sample ? !answer && !error && html`<${Notice} />` : html`<span class="waiting">${label}</span>`}
      ${name && html`<b>${name}</b>`}
    </div>
    <div class="row">
      ${answer?.pages > 1 && html`<${PageJump} ...${answer} onTurn=${(page) => onChange({ ...sample, page })} />`}
      <${FileButton} onFile=${take} kind=${sample ? "" : "primary"} aria-label=${name ?? t("Picture")}>
        ${t("Choose a picture")}
      <//>
    </div>
  </figure>`;
}
