// English and Chinese. The English words are the keys, and chinese.js holds the rest.

export const NAMES = {
  seal: { traditional: "篆書", pinyin: "zhuànshū", sign: "篆" },
  clerical: { traditional: "隸書", pinyin: "lìshū", sign: "隸" },
  regular: { traditional: "楷書", pinyin: "kǎishū", sign: "楷" },
  running: { traditional: "行書", pinyin: "xíngshū", sign: "行" },
  cursive: { traditional: "草書", pinyin: "cǎoshū", sign: "草" },
};
export const SCRIPTS = Object.keys(NAMES);

// The browser's first Chinese decides which. The server makes the traditional words from the simplified.
const wanted = navigator.languages.find((it) => /^zh/i.test(it)) ?? "";
export const region = /hans/i.test(wanted)
  ? "cn"
  : /-(hk|mo)/i.test(wanted)
    ? "hk"
    : /-(tw|hant)/i.test(wanted)
      ? "tw"
      : "cn";

export let language = localStorage.language ?? (navigator.language.startsWith("zh") ? "zh" : "en");
export const locale = () => (language === "zh" ? { cn: "zh-Hans", tw: "zh-TW", hk: "zh-HK" }[region] : "en");
const declare = () => void (document.documentElement.lang = locale());
declare();

let chinese;
export const loadWords = async () =>
  (chinese = await import(region === "cn" ? "./chinese.js" : `./chinese-${region}.js`));

export function switchLanguage() {
  localStorage.language = language = language === "zh" ? "en" : "zh";
  declare();
}

const filled = (words, values) => words.replace(/\{(\w+)\}/g, (_, name) => values[name]);

export const t = (words, ...values) => filled((language === "zh" && chinese.PHRASES[words]) || words, values);

// A message of the server's.
export function said({ code, values, english, place }) {
  const words = filled((language === "zh" && chinese.MESSAGES[code]) || english, values);
  return place ? t("{0}: {1}", said(place), words) : words;
}

export const scriptName = (script) =>
  ({ seal: t("seal"), clerical: t("clerical"), regular: t("regular"), running: t("running"), cursive: t("cursive") })[
    script
  ] ?? t("no calligraphy");

export const roleName = (role) => (role === "main" ? t("main text") : t("inscription"));

export const aboutScript = (script) =>
  ({
    seal: t(
      "The oldest of the five, cast in bronze under the Zhou and made standard by the Qin. Its lines keep one width and bend in curves, and its characters stand tall and balanced. It lives on in seals and titles.",
    ),
    clerical: t(
      "The working hand of Qin and Han officials, at its height on the steles of the Eastern Han. Characters are wide and flat, and often one stroke swells into a flaring tail: “silkworm head, goose tail”.",
    ),
    regular: t(
      "The model script, formed after the Han and perfected in the Tang by Ouyang Xun, Yan Zhenqing and Liu Gongquan. Each stroke is made by itself, with a clear start and end. Most students begin here.",
    ),
    running: t(
      "The everyday hand, between regular and cursive. The brush links strokes and rounds corners, yet the characters stay easy to read. Wang Xizhi's Orchid Pavilion Preface is its best-known work.",
    ),
    cursive: t(
      "The fastest script, grown from quick clerical writing in the Han. Whole parts of a character shrink to a turn of the brush, by rules that must be learnt. Zhang Xu and Huaisu took it furthest.",
    ),
  })[script];
