"""Scores articles with the model in force, and stores them."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import tee

from consumers import model_in_force
from consumers.alerting import article_rule, in_force
from consumers.alerting.rules import Rule
from consumers.detector.detector import Detector
from consumers.detector.language import require_english
from consumers.detector.sentences import Document, split
from storage import articles, scores, stories
from storage.batches import batched
from storage.database import Database
from storage.errors import BadInput
from storage.records import Article, Scored
from storage.stream import messages
from storage.stream.protocol import ARTICLES, SCORED, Message, Stream

log = logging.getLogger(__name__)

BATCHES_IN_POLL = 8  # the detector rests while the last is stored


class Scorer:
    """The handler of the `articles` topic."""

    topic = ARTICLES

    def __init__(self, database: Database, stream: Stream, wanted: str | None, own_rules: Sequence[Rule] = ()) -> None:
        self.database = database
        self._stream = stream
        self._own_rules = own_rules
        with database.read() as connection:
            in_force.check(connection, own_rules)
        self.detector = model_in_force.load(database, wanted)
        self.scored = self.unscorable = 0

    @property
    def batch(self) -> int:
        return BATCHES_IN_POLL * self.detector.backend.batch

    def rehearse(self) -> None:
        next(self.detector.score([split("A title\nA sentence.")]))

    def decode(self, message: Message) -> Article:
        return messages.decode(message)

    def handle(self, items: Sequence[Article]) -> None:
        """Stores them a few at a time, while the detector works on the next."""
        news = []
        for results in batched(self._results(items), self.detector.backend.batch):
            if not self._store(results):
                self.detector = model_in_force.load(self.database, None)
                self.handle(items)
                return
            news += [messages.encode_scored(one, result) for one, result in results if isinstance(result, Scored)]
        # Also for a message that came twice, since the first try may have ended just here.
        self._stream.publish(SCORED, news)

    def _results(self, batch: Sequence[Article]) -> Iterator[tuple[Article, Scored | str]]:
        with self.database.read() as connection:
            known = scores.of_same_text(connection, batch, self.detector.name)
        fresh = score(self.detector, [article for article in batch if article not in known])
        return ((article, known[article] if article in known else next(fresh)) for article in batch)

    def _store(self, results: Sequence[tuple[Article, Scored | str]]) -> bool:
        """Stores nothing and says so if `rescore` put another model in force meanwhile."""
        scored = unscorable = 0
        with self.database.write(alone=True) as connection:
            if (model := scores.in_force(connection)) and model.name != self.detector.name:
                return False
            alert_rules = in_force.rules(connection, self._own_rules)
            for article, result in results:
                if isinstance(result, str):
                    log.warning("%s: %s", article.url, result)
                    unscorable += articles.save(connection, article, reason=result)
                elif articles.save(connection, article) and scores.save(connection, article, result):
                    stories.link(connection, article)
                    article_rule.raise_alerts(connection, [] if article.backlog else alert_rules, article.id)
                    scored += 1
        self.scored, self.unscorable = self.scored + scored, self.unscorable + unscorable
        return True


def score(detector: Detector, batch: Iterable[Article]) -> Iterator[Scored | str]:
    """For each article its scores, or the reason why it can have none."""
    read, ahead = tee(map(_read, batch))
    scored = detector.score(document for document in ahead if isinstance(document, Document))
    return (item if isinstance(item, str) else Scored(detector.name, tuple(next(scored))) for item in read)


def _read(article: Article) -> Document | str:
    if not article.body.strip():
        return "no article text"
    try:
        document = split(article.text, titled=bool(article.title))
        require_english(article.body)
    except BadInput as error:
        return str(error)
    return document
