"""What the recogniser is taught: glyphs, real crops that a reading has labelled, and a teacher's opinion of both."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from wuti.document.arrays import Floats, Integers
from wuti.document.scripts import SCRIPTS
from wuti.stages.recognize.candidates import NO_CHARACTER
from wuti.text.language_model import LanguageModel
from wuti.text.variants import fold
from wuti.training.loop import DEVICE, Samples, half_precision
from wuti.training.synthesis.chance import Rng
from wuti.training.tasks.recognizer.augmentation import Random, rephotographed, written
from wuti.training.tasks.recognizer.datasets import Glyphs, PageCrops
from wuti.training.tasks.recognizer.network import RecognizerNetwork, Size, levelled

# These two go by SCRIPTS: seal, clerical, regular, running, cursive.
_SHARES = np.array([0.17, 0.16, 0.16, 0.23, 0.28])
_FREEDOM = (1.0, 0.9, 0.8, 1.15, 1.5)
_REAL_SHARE, _MOST_FORMS, _TEACHER_TOP = 0.2, 4, 12
_AT_ONCE = 8192 if DEVICE.type == "cuda" else 192
SAMPLING = 0.5
"""Each character is shown in proportion to this power of its frequency."""
_SIMPLIFIED = 0.15
"""A simplified label mostly stands for a traditional glyph, so the simplified form counts for this much."""


class RecognizerTask:
    rate, decay = 0.02, 0.02

    def __init__(
        self, forms: Integers, language: LanguageModel, glyphs: Glyphs, crops: PageCrops, size: Size, batch_size: int
    ) -> None:
        self._forms, self._language, self._pages = forms, language, crops
        self.size, self.batch_size = size, batch_size
        self.teacher: RecognizerNetwork | None = None
        folded = fold(glyphs.codes)
        sources = np.unique(glyphs.sources * len(SCRIPTS) + glyphs.scripts, return_inverse=True)[1]
        weights = np.where(glyphs.from_font, 0.5, 1) / np.sqrt(_counts(sources, folded))
        self._glyph_weights = self._balanced(weights * np.isin(folded, forms[1:, 1]), glyphs.scripts, folded, 0.5)
        # A font shows the very form that it is asked for, but seal script has no simplified ones.
        exact = glyphs.from_font & (glyphs.scripts != SCRIPTS.index("seal"))
        self._glyphs = _tensors(glyphs.crops, glyphs.scripts, *self._targets(glyphs.codes, exact))
        self._real: Samples = ()

    def label_pages(self, codes: Integers) -> None:
        """Adds the real crops. A code of 0 marks one that only the teacher can label."""
        pages, folded = self._pages, fold(codes)
        labelled = np.isin(folded, self._forms[1:, 1])
        weights = _counts(pages.works, folded) ** -0.5 * _counts(pages.works) ** -0.25
        self._real_weights = self._balanced(weights * labelled, pages.scripts, folded, 1)
        if self.teacher:
            unlabelled = ~labelled * _counts(pages.works) ** -0.5
            self._real_weights = 0.85 * self._real_weights + 0.15 * unlabelled / max(unlabelled.sum(), 1e-9)
        if self._real_weights.any():
            self._real_weights /= self._real_weights.sum()
            self._real = _tensors(pages.crops, pages.scripts, *self._targets(codes, np.zeros(len(codes), bool)))

    def _balanced(self, weights: Floats, scripts: Integers, folded: Integers, power: float) -> Floats:
        """Each script has its share, and within it each character by its frequency and how many glyphs it has."""
        groups = np.unique(folded.astype(int) * len(SCRIPTS) + scripts, return_inverse=True)[1]
        totals = np.bincount(groups, weights)[groups] + 1e-9
        weights = (
            weights * self._language.frequencies(folded) ** (SAMPLING * (1 - power / 2)) / totals ** (1 - power * 0.6)
        )
        weights *= _SHARES[scripts] / (np.bincount(scripts, weights)[scripts] + 1e-9)
        return np.asarray(weights / max(weights.sum(), 1e-9))

    def _targets(self, codes: Integers, exact: Floats) -> tuple[Integers, Floats]:
        """The classes that each label allows, and how much each counts."""
        folded = fold(codes)
        classes = np.minimum(
            self._forms[:, 1].searchsorted(folded)[:, None] + np.arange(_MOST_FORMS), len(self._forms) - 1
        )
        forms, characters, traditional = np.moveaxis(self._forms[classes], 2, 0)
        allowed, named = (characters == folded[:, None]) & (folded[:, None] > 0), forms == codes[:, None]
        named &= allowed & (exact | (codes != folded))[:, None]
        weights = np.where(named.any(axis=1, keepdims=True), named, allowed * np.where(traditional, 1, _SIMPLIFIED))
        return classes, weights.astype(np.float32)

    def network(self) -> nn.Module:
        return RecognizerNetwork(len(self._forms), self.size)

    def samples(self, rng: Rng, count: int) -> tuple[Samples, Samples]:
        real = round(_REAL_SHARE * count) if self._real else 0
        generator = torch.Generator(DEVICE).manual_seed(int(rng.integers(2**31)))
        parts = [
            self._made_up(rows, Random(len(rows), generator)) for rows in _drawn(rng, self._glyph_weights, count - real)
        ]
        parts += (
            [self._copied(rows, Random(len(rows), generator)) for rows in _drawn(rng, self._real_weights, real)]
            if real
            else []
        )
        crops, scripts, *targets = map(torch.cat, zip(*map(self._with_teacher, parts), strict=True))
        return (crops, scripts), tuple(targets)

    def _made_up(self, rows: Tensor, random: Random) -> Samples:
        masks, scripts, classes, weights = (column[rows] for column in self._glyphs)
        freedom = torch.tensor(_FREEDOM, device=DEVICE)[scripts].view(-1, 1, 1, 1)
        crops, spoilt = written(masks[:, None] / 255, freedom, random)
        classes[spoilt], weights[spoilt] = NO_CHARACTER, 1 / _MOST_FORMS
        return crops, _script_scores(scripts, random), classes, weights

    def _copied(self, rows: Tensor, random: Random) -> Samples:
        crops, scripts, classes, weights = (column[rows] for column in self._real)
        return (
            rephotographed(levelled(crops[:, None].float()), random),
            _script_scores(scripts, random),
            classes,
            weights,
        )

    @torch.no_grad()
    def _with_teacher(self, part: Samples) -> Samples:
        if not self.teacher:
            return part
        with half_precision():
            logits = self.teacher(*part[:2])
        return (*part, *logits.float().softmax(dim=1).topk(_TEACHER_TOP))

    def loss(self, outputs: Tensor, *targets: Tensor) -> Tensor:
        classes, weights, *opinion = targets
        scores = outputs.log_softmax(dim=1)
        labelled = weights.sum(dim=1) > 0
        loss = -((scores.gather(1, classes) + (weights + 1e-20).log()).logsumexp(dim=1) * labelled)
        if opinion:
            chances, best = opinion
            loss = 0.4 * loss - (1 - 0.4 * labelled) * (chances * scores.gather(1, best)).sum(dim=1)
        return loss.mean()


def _counts(*keys: Integers) -> Integers:
    """For each row, how many rows share its keys."""
    _, which, counts = np.unique(
        np.ravel_multi_index(keys, [int(key.max(initial=0)) + 1 for key in keys]), False, True, True
    )
    return np.asarray(counts[which])


def _tensors(*arrays: Floats) -> Samples:
    return tuple(torch.from_numpy(array).to(DEVICE) for array in arrays)


def _drawn(rng: Rng, weights: Floats, count: int) -> Samples:
    return torch.split(_tensors(rng.choice(len(weights), count, p=weights))[0], _AT_ONCE)


def _script_scores(scripts: Tensor, random: Random) -> Tensor:
    """As the script classifier might give them: a running page holds regular and cursive forms, and it may err."""
    nearby = (torch.arange(len(SCRIPTS), device=DEVICE) - scripts[:, None]).abs() == 1
    sureness = random.between(0, 9).view(-1, 1)
    logits = sureness * (functional.one_hot(scripts, len(SCRIPTS)) + 0.5 * nearby)
    return (logits + 1.3 * random.noise(len(SCRIPTS))).softmax(dim=1)
