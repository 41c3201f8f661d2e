"""Suggests neutral wording: BART proposes, the guards refuse, and the detector chooses."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from pathlib import Path

from consumers.detector import models
from consumers.detector.detector import Detector
from consumers.detector.ranges import Range
from consumers.detector.sentences import Document
from consumers.rewriter import guards, phrases
from consumers.rewriter.generator import Candidate, Generator
from consumers.rewriter.lexicon import Lexicon
from consumers.rewriter.seams import splice
from consumers.rewriter.tasks import Task, tasks_of
from consumers.rewriter.words import Edit, edits
from storage.records import Rewrite, Sentence

BEAMS = 4
MOST_CANDIDATES = 4  # for a sentence
# These were chosen on news that the benchmark doesn't use.
WEAKEST = 0.03  # a phrase's strength
LEAST_LOG_PROBABILITY = -4.0  # an unlikelier replacement is too often bad English
COST_OF_WORD = 0.015  # that is changed, against the detector's probability
COST_OF_DOUBT = 0.06  # for each unit of log probability


class Rewriter:
    def __init__(self, folder: Path, detector: Detector) -> None:
        self._generator = Generator.load(folder)
        self.device: str = self._generator.model.device.type
        self._detector = detector
        self._names = models.everyday_names()
        self._lexicon = Lexicon(self._names)

    def articles(self, scored: Sequence[tuple[str, Document, Sequence[Sentence]]]) -> list[dict[int, Rewrite]]:
        """For each text, a rewrite or a reason for every sentence that is flagged, by its position."""
        tasks = [dict(tasks_of(*article)) for article in scored]
        rewrites = iter(self.sentences([task for of_article in tasks for task in of_article.values()]))
        return [{position: next(rewrites) for position in of_article} for of_article in tasks]

    def sentences(self, tasks: Sequence[Task]) -> list[Rewrite]:
        read = [
            (before, list(self._promising(task, found)))
            for task, (before, found) in zip(tasks, phrases.read(self._detector, tasks, WEAKEST), strict=True)
        ]
        gaps = [task.gap(start, end) for task, (_, found) in zip(tasks, read, strict=True) for start, end in found]
        written = iter(self._generator.replacements(gaps, BEAMS))
        offers = [
            self._offers(task, [(phrase, next(written)) for phrase in found])
            for task, (_, found) in zip(tasks, read, strict=True)
        ]
        documents = [
            task.document(candidate.text)
            for task, offer in zip(tasks, offers, strict=True)
            if not isinstance(offer, str)
            for candidate in offer
        ]
        after = (sentences[-1].probability for sentences in self._detector.score(documents))
        return [
            Rewrite(None, offer)
            if isinstance(offer, str)
            else _best(task, before, offer, list(islice(after, len(offer))))
            for task, (before, _), offer in zip(tasks, read, offers, strict=True)
        ]

    def _promising(self, task: Task, found: Sequence[Range]) -> Iterator[Range]:
        """Cut to the words that the guards could let go, which spares BART the rest."""
        for phrase in found:
            if charged := self._lexicon.charged(task.text, *phrase):
                yield charged

    def _offers(self, task: Task, written: Sequence[tuple[Range, list[Candidate]]]) -> list[Candidate] | str:
        """Whole sentences that pass the guards, or why there is none."""
        if not written:
            return phrases.why_none(task)
        objections, choices = [], []
        for (start, end), candidates in written:
            passed: dict[str, tuple[Edit, float]] = {}
            listed = self._lexicon.plain(task.gap(start, end))
            # BART has met only some of the list's words, so the list's own sense is the last candidate.
            for text, likelihood in [*candidates, *([] if listed is None else [(listed, LEAST_LOG_PROBABILITY)])]:
                new = splice(task.text, [Edit(start, end, text)])
                if objection := guards.objection(task.text, new, self._names):
                    objections.append(objection)
                elif likelihood >= LEAST_LOG_PROBABILITY and self._lexicon.allows(task.gap(start, end), text):
                    passed.setdefault(new, (Edit(start, end, text), likelihood))
            choices += [list(passed.values())] * bool(passed)
        whole = [
            Candidate(splice(task.text, [edit for edit, _ in chosen]), sum(likelihood for _, likelihood in chosen))
            for chosen in product(*choices)
            if chosen
        ]
        whole.sort(key=lambda candidate: -candidate.log_probability)
        fit = (candidate for candidate in whole if not guards.objection(task.text, candidate.text, self._names))
        return list(islice(fit, MOST_CANDIDATES)) or next(
            iter(objections), "no wording was found that surely keeps the sense"
        )


def _best(task: Task, before: float, candidates: Sequence[Candidate], after: Sequence[float]) -> Rewrite:
    def cost(candidate: Candidate, probability: float) -> float:
        words = sum(
            len(task.text[start:end].split()) + len(new.split()) for start, end, new in edits(task.text, candidate.text)
        )
        return probability + COST_OF_WORD * words - COST_OF_DOUBT * candidate.log_probability

    calmer = [pair for pair in zip(candidates, after, strict=True) if pair[1] < before]
    if not calmer:
        return Rewrite(None, "no wording that keeps the facts was more neutral")
    return Rewrite(min(calmer, key=lambda pair: cost(*pair))[0].text, None)
