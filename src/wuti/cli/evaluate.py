"""`wuti evaluate`."""

from contextlib import suppress
from typing import Annotated, Any

import typer

from wuti.cli import options
from wuti.cli.console import complain, counted, print_json, progress
from wuti.cli.corpora import corpus_folder
from wuti.corpus.labels import Split
from wuti.document.errors import CorpusError, ModelError
from wuti.document.methods import Method, Segmentation


def evaluate(
    corpus: options.Corpus = None,
    collection: options.Labelled = None,
    model: options.Model = None,
    split: Annotated[
        Split, typer.Option(help="Which pages: dev counts those marked as scored, train counts all.")
    ] = Split.DEV,
    hands: Annotated[
        bool, options.flag("--hands", "Measure how hands are told, on every work that the model has not seen.")
    ] = False,
    method: options.Method = Method.NEURAL,
    segmenter: options.Segmenter = Segmentation.DETECTOR,
    as_json: options.Json = False,
    workers: options.Workers = None,
) -> None:
    """Measure a model on labelled pages, and list its mistakes."""
    from wuti.api import identify_pages
    from wuti.corpus.pages import load_split
    from wuti.corpus.provenance import seen_works
    from wuti.pipeline import Pipeline
    from wuti.training.evaluation import measure

    if hands:
        from wuti.cli.hand_listings import show_hand_figures
        from wuti.training.tasks.hands.evaluation import FIGURES, measure_hands

        with corpus_folder(corpus, collection) as folder, progress() as report:
            figures = measure_hands(folder, model, report)
        print_json(figures) if as_json else show_hand_figures(figures, FIGURES)
        return
    pipeline, results = Pipeline.from_folder(model, method=method, segmenter=segmenter), []
    with corpus_folder(corpus, collection) as folder:
        if not (pages := [page for page in load_split(folder, split) if page.scored or split == Split.TRAIN]):
            raise CorpusError(f"{folder}: no dev page has scored set to 1")
        with progress() as report:
            for result in identify_pages(pipeline, [page.source for page in pages], workers):
                if result.error:
                    complain(f"{result.source}: {result.error}")
                results.append(result)
                report("pages", len(results), len(pages))
        print_figures(measure(pages, results), as_json)
        works = {page.work for page in pages}
        notes = [f"measured on {counted(len(pages), 'page')} of {counted(len(works), 'work')}, the {split} split"]
        if split == Split.DEV and collection:
            notes.append("`--split train` measures the other labelled works")
        with suppress(ModelError):  # A round's own model has no record of what it saw.
            if split == Split.DEV and (seen := seen_works([it for it in pages if it.file.is_file()], model)):
                notes.append(f"the model has seen {len(seen)} of these works, which flatters it")
        complain("; ".join(notes))
    raise typer.Exit(int(any(result.error for result in results)))


def print_figures(figures: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(figures)
    else:
        from wuti.cli.tables import show_figures
        from wuti.training.evaluation import FIGURES

        show_figures(figures, FIGURES)
