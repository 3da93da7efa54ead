"""`wuti study`."""

from pathlib import Path
from typing import Annotated

from wuti.cli import options
from wuti.cli.console import complain, print_json, printable, progress
from wuti.cli.corpora import corpus_folder


def study(
    out: Annotated[Path, options.folder("Gets report.html and results.json.")],
    corpus: options.Corpus = None,
    collection: options.Labelled = None,
    quick: Annotated[bool, options.flag("--quick", "Use a sample of the corpus, and few repeats.")] = False,
    seed: options.Seed = 0,
    model: options.Model = None,
    as_json: options.Json = False,
) -> None:
    """Rerun both papers' experiments on a corpus.

    The report also compares their methods with the network. It is one file, and holds pictures of
    some of the corpus's pages.
    """
    from wuti.study.exhibits import Claim, Omission
    from wuti.study.report import REPORT_FILE, write_study
    from wuti.study.run import run_study

    with corpus_folder(corpus, collection) as folder, progress(logged=True) as report:
        out.mkdir(parents=True, exist_ok=True)
        write_study(findings := run_study(folder, model, quick, seed, report), out)
    for omission in findings.of_kind(Omission):
        complain(f"left out: {omission.title}. {omission.reason}")
    if as_json:
        print_json(findings.to_dict())
    else:
        for claim in findings.of_kind(Claim):
            print(f"{claim.verdict:9} {claim.claim} {claim.evidence}")
        print(f"\nThe report is {printable(str(out / REPORT_FILE))}")
