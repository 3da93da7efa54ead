"""Notices a page that was scanned sideways or upside down."""

from dataclasses import dataclass, replace

import numpy as np

from wuti.document.arrays import log_softmax
from wuti.document.page import PageRecord
from wuti.models.runtime import Network
from wuti.stages.classify.crops import crop_logits

_FEWEST_SURE, _MOST_ASKED, _PLAINLY_UPRIGHT = 4, 16, -0.4
_MARGIN_OF_ONE, _MARGIN = 4.2, 1.0
"""How far a turn's mean log score must lie above upright's. Most pages are upright, and 口 or 十 says nothing."""


@dataclass(frozen=True)
class Orient:
    network: Network
    """Gives a crop four logits, for the clockwise quarter turns that would set it upright."""

    def __call__(self, page: PageRecord) -> PageRecord:
        if not (count := len(page.characters)):
            return page
        clearest = page.deskewed_boxes[np.argsort(-page.characters.certainty * page.characters.sizes, kind="stable")]
        scores = log_softmax(crop_logits(self.network, page.deskewed, clearest[:_FEWEST_SURE], 4))
        if scores[:, 0].mean() < _PLAINLY_UPRIGHT:
            more = crop_logits(self.network, page.deskewed, clearest[_FEWEST_SURE:_MOST_ASKED], 4)
            scores = np.vstack([scores, log_softmax(more)])
        support, margin = scores.mean(axis=0), np.interp(count, (1, _FEWEST_SURE), (_MARGIN_OF_ONE, _MARGIN))
        turns = int(support.argmax()) if support.max() - support[0] > margin else 0
        clarity = float(np.exp(scores[:, turns]).mean())
        return replace(page, suggested_rotation=0 if page.rotation else 90 * turns, clarity=clarity)
