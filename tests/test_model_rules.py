"""A model's name is a hash of its files, but its scores also follow from rules in the code and in libraries.

If this fails while the name is the same, an upgrade would bend users' trends unseen. Undo the change, or ship it with a
new `detector.json`, so that the name changes and a database asks for `rescore`.
"""

from datetime import UTC, datetime

import numpy as np

from consumers.detector import models
from consumers.detector.sentences import split
from monitor.demo import newsroom
from storage.hashing import digest

RULES_OF = {"fast-1adf86": "c6fb1fef99c609282db001153c5a4690"}
AWKWARD = (
    "Dr. O'Neill's U.S. Plan Is A ‘Disaster’\n"
    "“It's over. We won,” Sen. Orbán said at 5 p.m. on Jan. 3. The far-right media and liberals disagree… Why?\n"
    "'They lied,' she said (see No. 4).\n“A quotation that runs on.\n“And ends here.”\n" + "On and on it goes, " * 90
)


def made_up_logits(windows):
    """By each token and its place. Real ones differ in their last digits from one processor to another."""
    return iter([3 * np.sin(np.outer(ids + np.arange(len(ids)) + len(ids), np.arange(1, 21))) - 2.5 for ids in windows])


def test_the_rules_around_the_weights_change_only_with_the_models_name():
    fast = models.load("fast")
    fast.backend.run = made_up_logits
    texts = [AWKWARD, *(f"{story.title}\n{story.text}" for story in newsroom.stories(datetime.now(UTC)))]
    scored = [one for balanced in (False, True) for one in fast.score(map(split, texts), balanced=balanced)]
    sentences = [sentence for one in scored for sentence in one]
    assert {(one.flagged, one.quoted) for one in sentences} == {(a, b) for a in (False, True) for b in (False, True)}
    assert {fast.name: digest(repr(sentences))} == RULES_OF
