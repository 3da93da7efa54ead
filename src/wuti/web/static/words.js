// English and Chinese. The English words are the keys, and chinese.js holds the rest.
import { CHINESE } from "./chinese.js";

export const NAMES = {
  seal: { en: "seal", zh: "篆书", traditional: "篆書", pinyin: "zhuànshū", sign: "篆" },
  clerical: { en: "clerical", zh: "隶书", traditional: "隸書", pinyin: "lìshū", sign: "隸" },
  regular: { en: "regular", zh: "楷书", traditional: "楷書", pinyin: "kǎishū", sign: "楷" },
  running: { en: "running", zh: "行书", traditional: "行書", pinyin: "xíngshū", sign: "行" },
  cursive: { en: "cursive", zh: "草书", traditional: "草書", pinyin: "cǎoshū", sign: "草" },
};
export const SCRIPTS = Object.keys(NAMES);

export let language = localStorage.language ?? (navigator.language.startsWith("zh") ? "zh" : "en");
const declare = () => void (document.documentElement.lang = language === "zh" ? "zh-Hans" : "en");
declare();

export function switchLanguage() {
  localStorage.language = language = language === "zh" ? "en" : "zh";
  declare();
}

export const t = (words, ...values) =>
  ((language === "zh" && CHINESE[words]) || words).replace(/\{(\d)\}/g, (_, place) => values[place]);

export const scriptName = (script) => NAMES[script]?.[language] ?? t("no calligraphy");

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
