"""All three methods, and both segmenters, on the same unseen works."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from wuti.api import identify_pages
from wuti.document.arrays import Floats, Integers, members_of
from wuti.document.methods import Method, Segmentation
from wuti.papers.classical import ClassicalClassifier
from wuti.papers.descriptors.catalogue import DESCRIPTORS
from wuti.papers.projection import segment_by_projection
from wuti.papers.votes import borda_vote
from wuti.stages.aggregate import evidence
from wuti.study.exhibits import Exhibit, Figure, Omission, Plot, Table
from wuti.study.material import Material
from wuti.study.vote_tables import VOTERS, elect, panels_of
from wuti.training.evaluation import measure

_RESAMPLES = 2000
_SEGMENTER_FIGURES = {
    "count_exact": "exact count",
    "box_f1": "box F1",
    "order": "reading order",
    "character": "characters right",
    "page": "pages right",
}


def _network_vote(scores: Floats) -> Integers:
    return np.asarray(evidence(scores).argmax(axis=-1))


def compare_methods(material: Material) -> Iterator[Exhibit]:
    unseen, rng = material.unseen, material.rng()
    counts = {
        "that a method was trained on": material.seen_dev_works,
        "in which no character was found": len({page.work for page in material.unseen_pages}) - len(set(unseen.works)),
    }
    left_out = "".join(f" Dev works left out, {why}: {count}." for why, count in counts.items() if count)
    if not len(unseen):
        reason = f"The dev split has no work with characters that the network has not seen.{left_out}"
        yield Omission("methods", "The three methods, and the two segmenters", reason)
        return
    even, scores = material.dataset.even_sample(rng), {Method.NEURAL: unseen.features[Method.NEURAL]}
    for method in DESCRIPTORS:
        classifier = ClassicalClassifier.fit(method, even.features[method], even.scripts)
        scores[method] = classifier.parameters.scores(unseen.features[method])
    works, draws = members_of(unseen.works), [panels_of(unseen.works, rng) for _ in range(material.scale.repeats)]
    by_script = members_of(np.array([unseen.scripts[members[0]] for members in works]))
    resamples = [rng.choice(own, (_RESAMPLES, len(own))) for own in by_script]

    def with_interval(method: Method, voters: int) -> list[float]:
        vote = _network_vote if method == Method.NEURAL else borda_vote
        answers = [elect(scores[method], panels, voters, vote) for panels in draws]
        right = 100 * unseen.accepted[np.arange(len(unseen)), answers].mean(axis=0)
        by_work = np.array([right[members].mean() for members in works])
        resampled = np.mean([by_work[drawn].mean(axis=1) for drawn in resamples], axis=0)
        mean = float(np.mean([by_work[own].mean() for own in by_script]))
        return [mean, *np.percentile(resampled, [2.5, 97.5]).tolist()]

    figures = {method: [with_interval(method, voters) for voters in VOTERS] for method in Method}
    population = f"{len(unseen):,} characters in {len(by_script)} scripts, from {len(works)} unseen dev works"
    yield Table(
        "methods",
        "The three methods on the same unseen works: answers right, in %, by the number of characters",
        population,
        [f"{method}: {part}" for method in Method for part in ("mean", "from", "to")],
        {
            str(voters): [value for method in Method for value in figures[method][row]]
            for row, voters in enumerate(VOTERS)
        },
        note="Means by work, then by script, with 95 % intervals from resampling works. A page's second script "
        "is accepted. The papers' methods are fitted on this corpus's training split with even priors, "
        "and vote by Borda count. "
        "The network sums log scores." + left_out,
    )
    curves = {str(method): [mean for mean, _, _ in rows] for method, rows in figures.items()}
    yield Figure("methods-curves", "The same, as curves", population, [Plot("characters", "right, %", curves, VOTERS)])
    yield _segmenters(material)


def _segmenters(material: Material) -> Table:
    pages = [page for page in material.unseen_pages if page.scored] or material.unseen_pages
    pipelines = {
        Segmentation.DETECTOR: material.pipeline,
        Segmentation.PROJECTION: replace(material.pipeline, segmenter=segment_by_projection),
    }
    figures = {
        name: measure(pages, list(identify_pages(pipeline, [page.source for page in pages])))
        for name, pipeline in pipelines.items()
    }
    counted, boxed = sum(bool(page.count) for page in pages), sum(bool(page.boxes_file) for page in pages)
    return Table(
        "segmenters",
        "Segmentation by projection beside the detector, in %",
        f"{len(pages)} unseen dev pages, of which {counted} have a count of characters and {boxed} have boxes",
        list(_SEGMENTER_FIGURES.values()),
        {str(name): [own[figure] for figure in _SEGMENTER_FIGURES] for name, own in figures.items()},
        note="The network names the script in both rows. In the paper, people corrected every cut.",
    )
