"""The web app is whole in Chinese, and uses nothing that Safari 15 or Chrome 90 lacks."""

import ast
import re
from itertools import product
from pathlib import Path

import pytest
import requests

import wuti
from wuti.text.pinyin import name_in_pinyin, syllables
from wuti.web.codes import CAUSES, PLACES
from wuti.web.messages import coded

SOURCE = Path(wuti.__file__).parent
STATIC = SOURCE / "web" / "static"
PHRASES, MESSAGES = (
    {quoted or bare: words for quoted, bare, words in re.findall(r'^  (?:"(.+?)"|(\w+)):\s+"(.*)",$', part, re.M)}
    for part in (STATIC / "chinese.js").read_text("utf-8").split("export const")[1:]
)
SCRIPTS = {file.name: file.read_text("utf-8") for file in STATIC.glob("*.js") if file.name != "chinese.js"}

SAYING = re.compile(
    r"(Image|Refused|Table|Header|Collection|NotFound|Conflict|Storage|Wuti)Error|HTTPException|Failure"
)
ALSO_SAYING = re.compile(r"refusal|failed|.*(fault|problem|warning|reason|cause)s?(\.append)?|MISSING|TOO_LARGE")
ONLY_AT_A_TERMINAL = re.compile(
    "no collection is there|where a collection is a folder|not a wuti collection|by a later release|cannot listen on"
    "|is there already|there is no sheet|saved as png or pdf|an array of shape|was not drawn|--column FIELD"
)


def wordings(node, names):
    """Each text that an expression may give, with 7 for any value."""
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.FormattedValue(value):
            return wordings(names.get(ast.unparse(value), value), names) or ["7"]
        case ast.JoinedStr(parts):
            return [*map("".join, product(*(wordings(part, names) for part in parts)))]
        case ast.IfExp(_, one, other):
            return wordings(one, names) + wordings(other, names)
        case ast.ListComp(first) | ast.BinOp(first, ast.Add()):
            return wordings(first, names)
        case ast.Tuple(parts) | ast.BoolOp(_, parts):
            return [text for part in parts for text in wordings(part, names)]
    return []


def messages():
    """What is raised, or is given as a fault, problem or warning, in the code that the server runs."""
    for file in SOURCE.rglob("*.py"):
        if file.relative_to(SOURCE).parts[0] in ("cli", "corpus", "study", "training"):
            continue
        nodes = list(ast.walk(ast.parse(file.read_text("utf-8"))))
        assigned = [it for it in nodes if isinstance(it, ast.Assign)]
        names = {ast.unparse(it.targets[0]): it.value for it in assigned if wordings(it.value, {})}
        for node in nodes:
            match node:
                case ast.Call(name, values):
                    pass
                case ast.keyword(str(word), value):
                    name, values = ast.Name(word), [value]
                case ast.Assign([name], value) | ast.AugAssign(name, _, value):
                    values = [value]
                case _:
                    continue
            if SAYING.fullmatch(said := ast.unparse(name)) or ALSO_SAYING.fullmatch(said.removeprefix("page.")):
                yield from (it for value in values for it in wordings(value, names))


def test_every_phrase_has_its_chinese():
    assert set(re.findall(r'\bt\(\s*"(.+?)"', "".join(SCRIPTS.values()))) == set(PHRASES)


def test_no_words_bypass_translation():
    between_tags = re.compile(r'(?<![=-])>\s*([A-Za-z][A-Za-z ,.]+)<|(?:placeholder|label|alt|title)="([A-Za-z ]{2,})"')
    found = {"".join(it).strip() for script in SCRIPTS.values() for it in between_tags.findall(script)}
    assert found == {"wuti", "API", "PNG", "PDF", "SVG", "Enter", "Delete"}


def test_every_message_has_a_code():
    said = {it for it in messages() if len(re.findall("[a-z]+", it)) > 2 and not ONLY_AT_A_TERMINAL.search(it)}
    assert len(said) > 90
    assert {it for it in said if coded(it).code == "other"} == set()


def test_every_code_has_its_chinese_and_no_advice_for_a_terminal():
    english = CAUSES | PLACES | {"other": "{text}", "name": "{text}"}
    assert set(MESSAGES) == set(english)
    for code, words in english.items():
        assert set(re.findall(r"{\w+}", MESSAGES[code])) <= set(re.findall(r"{\w+}", words))
        assert not re.search("`|--", words)


def test_a_message_keeps_its_values_and_its_place():
    message = coded("a: b.csv, line 3: 甲.jpg matches no file or folder that was added")
    assert (message.code, message.values) == ("unmatched-row", {"file": "甲.jpg"})
    assert (message.place.code, message.place.values) == ("line", {"file": "a: b.csv", "line": "3"})
    assert coded("there is no page 4").code == "no-page"


def test_a_refusal_has_its_detail_and_its_code(serve):
    answer = requests.get(serve() + "api/works").json()
    assert answer["detail"] == "no collection is open; start `wuti serve` with -C DIR"
    assert (answer["message"]["code"], answer["message"]["english"]) == ("no-collection", "no collection is open")


@pytest.mark.parametrize(("region", "file"), [("tw", "檔案"), ("hk", "文件")])
def test_taiwan_and_hong_kong_get_traditional_characters(serve, region, file):
    script = requests.get(f"{serve()}chinese-{region}.js").text
    assert all(
        it in script for it in (f'File: "{file}"', 'Review: "審核"', "最多只能", '"Removed “{0}”": "移除「{0}」"')
    )
    assert not set("书体识们这") & set(script)


def test_pinyin_follows_words_and_names():
    assert syllables("長安□乾坤𠮷")[:5] == ["cháng", "ān", "", "qián", "kūn"]
    assert (syllables("白日依山盡")[-1], syllables("生長")[-1]) == ("jìn", "zhǎng")
    names = ("歐陽詢", "米芾", "曾國藩", "王安石", "李长安", "Su Shi")
    assert [*map(name_in_pinyin, names)] == ["Ōuyáng Xún", "Mǐ Fú", "Zēng Guófān", "Wáng Ānshí", "Lǐ Cháng'ān", None]


def test_nothing_is_too_new_for_safari_15_or_chrome_90():
    styles = (
        r"light-dark\(|color-mix\(|ok?l[ac][bh]\(|:has\(|:focus-visible|@layer|@container|@property|subgrid|&|\bsafe "
        r"|\d[dsl]v[hw]|\dcq|text-wrap|: anywhere|: clip|^ +(translate|rotate|scale):|@media[^{]*[<>]"
    )
    scripts = (
        r"\.(groupBy|at|findLast|findLastIndex|toSorted|toReversed|toSpliced|with|hasOwn|withResolvers|fromAsync"
        r"|randomUUID|union|intersection|difference|timeout|requestSubmit|showModal|showPicker|roundRect)\("
        r"|structuredClone|Intl\.Segmenter|\(\?<[=!]|:has\(|:focus-visible|\bstatic \{|^(\w[^=\n]*= )?await |<dialog"
        r"|\.(keys|values|entries)\(\)\.(map|filter|some|find)"
    )
    assert not re.search(styles, (STATIC / "style.css").read_text("utf-8"), re.M)
    assert not {name: found[0] for name, script in SCRIPTS.items() if (found := re.search(scripts, script, re.M))}
