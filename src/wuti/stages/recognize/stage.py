"""The stage that gives each box its character."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from wuti.document.arrays import Floats, Integers, members_of, only
from wuti.document.page import PageRecord
from wuti.document.results import READINGS, UNREAD, Match
from wuti.document.scripts import SCRIPTS, Script
from wuti.stages.recognize.candidates import Candidates
from wuti.stages.recognize.decoding import calibrated, decode, unless_changed, weigh
from wuti.stages.recognize.known_texts import KnownTexts
from wuti.stages.recognize.recognizer import Recognizer
from wuti.text.library import Library
from wuti.text.matching import Alignment

_FAIR_GUESS = 0.08
_FEWEST_TO_NAME, _SHARE_TO_NAME = 8, 0.4
"""A page is named after a given text if so many of its characters, and this share of them, are read as in that text."""


class _Reading(NamedTuple):
    codes: Integers
    """Folded forms: a row for each box, the likeliest first."""
    probabilities: Floats
    passage: Alignment | None


@dataclass(frozen=True)
class Recognize:
    recognizer: Recognizer
    texts: KnownTexts | None = None
    simplified: bool = False
    """Give simplified forms, whatever the page has."""
    keep_boxes: bool = False
    """For boxes that a person may have set. Otherwise they are joined or parted where that reads better."""

    def __call__(self, page: PageRecord) -> PageRecord:
        if not len(page.characters):
            return replace(page, result=replace(page.result, text=""))
        found = self.look(page)
        main = main_text(page)
        codes, probabilities = np.zeros((len(main), READINGS), np.uint32), np.zeros((len(main), READINGS))
        match = None
        for rows in members_of(main.astype(int)):
            codes[rows], probabilities[rows], passage = self._read(only(found, rows))
            match = self._match(codes[rows, 0], passage) if main[rows[0]] else match
        if not (self.simplified or _plainly_simplified(found, codes[:, 0], page.characters.scores)):
            codes = self._traditional(found, codes)
        unread = probabilities[:, 0] < _FAIR_GUESS
        for table, first in ((codes, ord(UNREAD)), (probabilities, 0)):
            table[unread] = np.insert(table[unread, :-1], 0, first, axis=1)
        characters = replace(page.characters, readings=codes, probabilities=probabilities)
        evidence = weigh(found, self.recognizer.language, self.recognizer.weights)
        characters = replace(characters, candidates=evidence.codes, ratios=evidence.ratios, rest=evidence.rest)
        return replace(page, characters=characters, result=replace(page.result, text="", match=match))

    def look(self, page: PageRecord) -> Candidates:
        return self.recognizer.candidates(page.deskewed, page.deskewed_boxes, scripts_of(page))

    def _read(self, found: Candidates) -> _Reading:
        language, weights = self.recognizer.language, self.recognizer.weights
        evidence, known, passage = weigh(found, language, weights), np.zeros(len(found.codes), np.uint32), None
        if self.texts:
            passage = self.texts.library.find(evidence, language.frequencies(evidence.codes))
            known[passage.boxes] = self.texts.library.codes[passage.places]
        codes, posteriors = decode(evidence, unless_changed(known, found), language, weights, READINGS)
        return _Reading(codes, calibrated(posteriors, found, weights), passage)

    def _match(self, codes: Integers, passage: Alignment | None) -> Match | None:
        if self.texts and passage and (number := _text_shown(self.texts.library, codes, passage)) is not None:
            return self.texts.titles[number] or self.recognizer.title(codes)
        return self.recognizer.title(codes)

    def _traditional(self, found: Candidates, codes: Integers) -> Integers:
        """The form that the picture shows, such as 雲 or 云. Where it shows neither, the commoner one."""
        forms = self.recognizer.forms
        usual = forms[np.minimum(forms[:, 1].searchsorted(codes), len(forms) - 1)]
        same = codes[:, :, None] == found.codes[:, None, :]
        seen = np.take_along_axis(found.traditional, same.argmax(axis=2), axis=1)
        return np.where(same.any(axis=2), seen, np.where(usual[..., 1] == codes, usual[..., 0], codes))


def main_text(page: PageRecord) -> Integers:
    """Boxes that were given with no roles are all main text."""
    return page.characters.main if len(page.characters.main) else np.ones(len(page.characters), bool)


def scripts_of(page: PageRecord) -> Floats:
    """For each box, the mean scores of its line and of all the writing in its role: steadier than its own."""
    scores, means = page.characters.scores, []
    for groups in (page.characters.line, main_text(page).astype(int)):
        if len(groups):
            groups = np.unique(groups, return_inverse=True)[1]
            totals = np.stack([np.bincount(groups, column) for column in scores.T], axis=1)
            means.append((totals / np.bincount(groups)[:, None])[groups])
    return np.asarray(np.mean(means, axis=0))


def _text_shown(library: Library, codes: Integers, passage: Alignment) -> int | None:
    agreeing = passage.places[library.codes[passage.places] == codes[passage.boxes]]
    counts = np.bincount(library.text_at(agreeing), minlength=1)
    best = int(counts.argmax())
    length = library.starts[best + 1] - library.starts[best] - 1
    return best if counts[best] >= max(min(_FEWEST_TO_NAME, length), _SHARE_TO_NAME * len(codes)) else None


def _plainly_simplified(found: Candidates, codes: Integers, scores: Floats) -> bool:
    """Nearly all the characters that have two forms show the simplified one. Cursive forms only look like those."""
    chosen = (found.codes == codes[:, None]) & (found.probabilities > 0.5)
    shares = found.simplified[chosen & ~np.isnan(found.simplified)]
    cursive = scores[:, SCRIPTS.index(Script.CURSIVE)].mean()
    return bool(len(shares) and (shares.sum() + 0.5) / (len(shares) + 1) > 0.7 and cursive < 0.5)
