"""What was found of hands, as tables for people."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from wuti.cli.console import counted, printable
from wuti.cli.tables import show_rows
from wuti.io.files import page_name
from wuti.render.wording import percent

if TYPE_CHECKING:
    from wuti.collection.search.composition import Composition
    from wuti.collection.search.similarity import Match, Neighbours
    from wuti.hands.attribution import Attribution
    from wuti.hands.clusters import Clustering
    from wuti.hands.comparison import Comparison


def _page(answer: "Neighbours | Attribution") -> str:
    return printable(page_name(answer.source, answer.page))


def _match_row(it: "Match") -> Sequence[object]:
    where = f"character {it.character.id} {it.character.text or ''}" if it.character else PurePath(it.source).name
    return f"{it.similarity:.2f}", it.work_id, it.work, it.calligrapher, it.script, where


def show_neighbours(answers: Sequence["Neighbours"]) -> None:
    for answer in [answer for answer in answers if not answer.error]:
        print(f"Nearest to {_page(answer)}:\n" if answer.matches else "No writing in the collection could be compared.")
        show_rows("similarity, work, title, calligrapher, script, where", map(_match_row, answer.matches))
        print()


def show_attributions(answers: Sequence["Attribution"], as_one_work: bool) -> None:
    from wuti.hands.attribution import NOTE

    answered = [answer for answer in answers if not answer.error]
    for answer in answered[:1] if as_one_work else answered:
        name = answer.verdict
        manner = f"in the manner of {printable(name)}" if name else "not clearly in any known manner"
        subject = "The work" if as_one_work else _page(answer)
        print(f"{subject} is {manner} ({answer.script}, {counted(answer.characters, 'character')}).\n")
        show_rows(
            "nearest, probability, by similarity to",
            ((it.calligrapher, percent(it.probability), "; ".join(it.works[:2])) for it in answer.candidates),
        )
        print()
    if answered:
        print(NOTE)


def show_comparison(comparison: "Comparison") -> None:
    for name, side in zip("AB", comparison.sides, strict=True):
        page = f"{printable(side.result.source)}, page {side.result.page}"
        print(f"{name}: {page}, {counted(len(side.tiles), 'character')}")
    reason = f": {comparison.reason}" if comparison.reason else ""
    chance = percent(comparison.same_hand)
    verdict = f"{comparison.verdict.capitalize()}{reason}. The probability of one hand is {chance}."
    notable = [it for it in comparison.differences if it.notable]
    departures = [f"{'more' if it.second > it.first else 'less'} {it.trait}" for it in notable]
    remark = f"B has {', '.join(departures)}." if departures else "B keeps close to A in weight and proportion."
    print(f"Character against character: {remark}" if comparison.is_of_one_character else verdict, end="\n\n")
    show_rows(
        "trait, A, B, unit, ",
        ((f"{it.trait} {it.chinese}", *it.figures, it.unit, it.remark) for it in comparison.differences),
    )
    print(f"\n{comparison.to_dict()['note']}")


def show_clusters(clusterings: Sequence["Clustering"]) -> None:
    if not clusterings:
        print("There are no works to group.")
    for clustering in clusterings:
        sizes = Counter(it.group for it in clustering.members)
        alone = sum(size == 1 for size in sizes.values())
        print(f"{clustering.script}: {counted(len(clustering.members), 'work')}, {alone} in no group\n")
        rows = []
        for it in clustering.members:
            if (group := it.group if sizes[it.group] > 1 else "") or it.stray:
                rows.append((group, it.work_id, it.work, it.calligrapher, "unlike this hand's other works" * it.stray))
        show_rows("group, work, title, calligrapher, ", rows)
        print()


def show_composition(composition: "Composition") -> None:
    borrowed = {it.text: it.character for it in composition.choices if it.borrowed and it.character}
    show_rows("borrowed, from, calligrapher", ((text, it.work, it.calligrapher) for text, it in borrowed.items()))
    written = [(it.character.text or it.character.reading, it.text) for it in composition.choices if it.character]
    if others := dict.fromkeys(f"{form} for {asked}" for form, asked in written if form != asked):
        print(f"In another form: {', '.join(others)}")
    if unchecked := dict.fromkeys(it.text for it in composition.choices if it.machine_read):
        print(f"Machine-read, so check them: {' '.join(unchecked)}")


def show_hand_figures(figures: dict[str, Any], meanings: dict[str, str]) -> None:
    show_rows(
        "figure, %, 95 % interval, works, meaning",
        (
            (name, it["value"], " to ".join(map(str, it["interval"])), it["works"], meanings[name])
            for name, it in figures.items()
            if it
        ),
    )
