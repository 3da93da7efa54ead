"""The stage that gives each box its character."""

from dataclasses import dataclass, replace

import numpy as np

from wuti.document.arrays import Flags, Floats, Integers, members_of, only
from wuti.document.page import PageRecord
from wuti.document.results import READINGS, UNREAD
from wuti.document.scripts import SCRIPTS, Script
from wuti.stages.recognize.candidates import Candidates
from wuti.stages.recognize.decoding import calibrated, decode, unless_changed, weigh
from wuti.stages.recognize.known_texts import KnownTexts
from wuti.stages.recognize.recognizer import Recognizer
from wuti.text.forms import converted, converter
from wuti.text.matching import Evidence
from wuti.text.variants import code_points, keeps_form, text_of

_FAIR_GUESS = 0.08
_SIMPLIFIED = 0.3
"""The recogniser leans to traditional forms: nine traditional pages in ten lie under 0.05, and hardly any over this."""


@dataclass(frozen=True)
class Recognize:
    recognizer: Recognizer
    texts: KnownTexts | None = None
    simplified: bool = False
    """Give simplified forms, whatever the page has."""

    def __call__(self, page: PageRecord) -> PageRecord:
        if not len(page.characters):
            return replace(page, result=replace(page.result, text=""))
        found = self.recognizer.candidates(page.deskewed, page.deskewed_boxes, _scripts(page))
        evidence, main = weigh(found, self.recognizer.language, self.recognizer.weights), _is_main(page)
        codes, probabilities = np.zeros((len(main), READINGS), np.uint32), np.zeros((len(main), READINGS))
        for rows in members_of(main.astype(int)):  # A signature does not carry on from the main text.
            codes[rows], probabilities[rows] = self._read(only(found, rows), only(evidence, rows))
        match = (self.texts and self.texts.title(codes[main, 0])) or self.recognizer.title(codes[main, 0])
        traditional = _traditional(found, codes)
        if self.simplified or _plainly_simplified(found, codes[:, 0], page.characters.scores):
            codes[:, 0] = np.where(keeps_form(traditional[:, 0]), traditional[:, 0], codes[:, 0])
        else:
            codes = traditional
        unread = probabilities[:, 0] < _FAIR_GUESS
        for table, first in ((codes, ord(UNREAD)), (probabilities, 0)):
            table[unread] = np.insert(table[unread, :-1], 0, first, axis=1)
        characters = replace(page.characters, readings=codes, probabilities=probabilities)
        characters = replace(characters, candidates=evidence.codes, ratios=evidence.ratios, rest=evidence.rest)
        return replace(page, characters=characters, result=replace(page.result, text="", match=match))

    def _read(self, found: Candidates, evidence: Evidence) -> tuple[Integers, Floats]:
        """Folded forms and their probabilities: a row for each box, the likeliest first."""
        language, weights = self.recognizer.language, self.recognizer.weights
        known = np.zeros(len(found.codes), np.uint32)
        if self.texts:
            boxes, places, _ = self.texts.library.find(evidence, language.frequencies(evidence.codes))
            known[boxes] = self.texts.library.codes[places]
        codes, posteriors = decode(evidence, unless_changed(known, found), language, weights, READINGS)
        return codes, calibrated(posteriors, found, weights)


def _traditional(found: Candidates, codes: Integers) -> Integers:
    """The form that the picture shows, such as 雲 or 云. But a known word decides (少長咸集, 鍾繇): the
    recogniser's labels often leave the form open. So does use, where the picture shows neither.
    """
    filled = np.where(codes > 0, codes, ord(UNREAD))
    usual = code_points("".join(converted("s2tw", text_of(filled.ravel())))).reshape(codes.shape).copy()
    in_words = code_points(converter("s2tw").convert(text_of(filled[:, 0])))
    same = codes[:, :, None] == found.codes[:, None, :]
    same[in_words != usual[:, 0], 0] = False
    usual[:, 0] = in_words
    seen = np.take_along_axis(found.traditional, same.argmax(axis=2), axis=1)
    return np.where(same.any(axis=2), seen, usual * (codes > 0))


def _is_main(page: PageRecord) -> Flags:
    """Boxes that were given with no roles are all main text."""
    return page.characters.main if len(page.characters.main) else np.ones(len(page.characters), bool)


def _scripts(page: PageRecord) -> Floats:
    """For each box, the mean scores of its line and of all the writing in its role: steadier than its own."""
    scores, means = page.characters.scores, []
    for groups in (page.characters.line, _is_main(page).astype(int)):
        if len(groups):
            groups = np.unique(groups, return_inverse=True)[1]
            totals = np.stack([np.bincount(groups, column) for column in scores.T], axis=1)
            means.append((totals / np.bincount(groups)[:, None])[groups])
    return np.asarray(np.mean(means, axis=0))


def _plainly_simplified(found: Candidates, codes: Integers, scores: Floats) -> bool:
    """The characters that have two forms lean to the simplified one. Cursive forms only look like those."""
    chosen = (found.codes == codes[:, None]) & (found.probabilities > 0.5)
    shares = found.simplified[chosen & ~np.isnan(found.simplified)]
    cursive = scores[:, SCRIPTS.index(Script.CURSIVE)].mean()
    return bool(len(shares) > 1 and shares.sum() / (len(shares) + 1) > _SIMPLIFIED and cursive < 0.5)
