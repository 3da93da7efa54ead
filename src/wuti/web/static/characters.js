// Splits a text as a reader counts it. The server's rules are in text/characters.py, and a test holds these to them.
const SELECTOR = /[\ufe00-\ufe0f\u{e0100}-\u{e01ef}]/u;
const MARK = /^[□■▢〓○々〻ゝ〃]/;
const WRITTEN = /^[\p{L}\p{N}\u2e80-\u2fd5\u2ff0-\u2fff\u31c0-\u31e5\u31ef\p{Co}\u{20000}-\u{3ffff}]/u;
const WESTERN = /^[\0-\u2e7f\u3200-\u33ff\uff00-\uffef]/;

// How many parts follow a description character: ⿰氵每 describes one character.
const parts = (point) =>
  /[⿲⿳]/.test(point) ? 3 : /[\u2ffe\u2fff]/.test(point) ? 1 : /[\u2ff0-\u2ffd\u31ef]/.test(point) ? 2 : 0;
const isWritten = (character) => MARK.test(character) || WRITTEN.test(character);

export const isChinese = (character) => MARK.test(character) || (WRITTEN.test(character) && !WESTERN.test(character));
export const isPunctuation = (character) => !isChinese(character) && /^[\p{P}\p{Z}\p{Cc}\p{Cf}]/u.test(character);

export function splitText(text) {
  const found = [];
  let awaited = 0;
  for (const point of text) {
    const selects = found.length > 0 && SELECTOR.test(point);
    const continues = selects || (awaited > 0 && (isWritten(point) || point === "？"));
    found.push((continues ? found.pop() : "") + point);
    if (!selects) awaited = (continues ? awaited - 1 : 0) + parts(point);
  }
  return found;
}
