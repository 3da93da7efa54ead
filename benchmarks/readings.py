"""Measures the suggestions of the read extra, on a corpus's characters whose text is known.

    python benchmarks/readings.py CORPUS

A suggestion is right if it is the character in any form, since corpora often note a traditional glyph as simplified.
"""

import random
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from wuti.corpus.characters import read_characters
from wuti.document.scripts import SCRIPTS
from wuti.io.pixels import from_image
from wuti.stages.suggestions import suggest_for
from wuti.text.forms import forms

SAMPLE = 500


def main(corpus: Path) -> None:
    groups = defaultdict(list)
    for character in read_characters(corpus):
        if character.script and len(character.character) == 1:
            groups[character.script, "fonts" if character.kind == "font" else "brush"].append(character)
    print("| script | from | characters | top 1, % | top 5, % |\n| --- | --- | --- | --- | --- |")
    for script, kind in sorted(groups, key=lambda key: (SCRIPTS.index(key[0]), key[1])):
        members, hits = groups[script, kind], []
        for character in random.Random(0).sample(members, min(SAMPLE, len(members))):
            suggestions = suggest_for(from_image(character.picture()))
            hits.append([text in forms(character.character) for text, _ in suggestions])
        first, any_of = 100 * np.mean([(hit[0], any(hit)) for hit in hits], axis=0)
        print(f"| {script} | {kind} | {len(hits)} | {first:.0f} | {any_of:.0f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
