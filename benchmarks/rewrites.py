"""What the rewriter does to held-out news, and how fast.

python -m benchmarks.rewrites ARCHIVE [--articles 150] [--show 100] [--only-speed]

`fast` flags the sentences and chooses the rewrites. `accurate` and an entailment model judge them.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

import torch
import transformers

from consumers.detector import models
from consumers.detector.quotes import straighten
from consumers.detector.sentences import split
from consumers.devices import placed
from consumers.rewriter import folders
from consumers.rewriter.generator import Generator
from consumers.rewriter.rewriter import BEAMS, Rewriter
from consumers.rewriter.tasks import Task, tasks_of
from monitor.files.training_news import read_news
from storage.records import whole_text

ENTAILMENT = "facebook/bart-large-mnli"
TIMED_SENTENCES = 96

Pair = tuple[Task, str]


def flagged_own_voice(archive: Path, articles: int, seed: int) -> list[Task]:
    chosen = Random(seed).sample(list(read_news([archive], held_out=True)), articles)
    scored = list(models.load("fast").score(document for _, document in chosen))
    return [
        task
        for (row, document), sentences in zip(chosen, scored, strict=True)
        for position, task in tasks_of(whole_text(row.title, row.text), document, sentences)
        if not sentences[position].quoted
    ]


def flags_of_accurate(pairs: Sequence[Pair]) -> tuple[int, int, int]:
    """How many it flags before, how many after, and how many both times."""
    judge = models.load("accurate")
    before, after = (
        [sentences[-1].flagged for sentences in judge.score(documents)]
        for documents in ([task.document(task.text) for task, _ in pairs], [task.document(new) for task, new in pairs])
    )
    return sum(before), sum(after), sum(map(min, before, after))


@torch.inference_mode()
def entailment(pairs: Sequence[Pair]) -> Counter[str]:
    """Whether the original entails the rewrite."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(ENTAILMENT)
    model = placed(transformers.AutoModelForSequenceClassification.from_pretrained(ENTAILMENT))
    inputs = (tokenizer(task.text, new, return_tensors="pt").to(model.device) for task, new in pairs)
    return Counter(model.config.id2label[int(model(**one).logits.argmax())] for one in inputs)


def facts(text: str) -> tuple[list[str], list[str]]:
    """Its numbers and its quotations, found without the guards."""
    plain = straighten(text)
    quotations = split(f"Title\n{text}", lines=True).quotations
    return re.findall(r"\d+", text), [plain[max(start - 6, 0) : end - 6] for start, end in quotations]


def speed(rewriter: Rewriter, tasks: Sequence[Task]) -> None:
    base = Generator.pretrained(folders.read_card(folders.SHIPPED)["base"])
    base.model = placed(base.model)
    texts = [task.text for task in tasks]

    def rate(work: Callable[[int], object]) -> float:
        work(4)
        started = time.perf_counter()
        work(len(tasks))
        return len(tasks) / (time.perf_counter() - started)

    ours = rate(lambda count: rewriter.sentences(tasks[:count]))
    print(f"ours, with its guards and the detector: {ours:.1f} sentences a second")
    for beams in (BEAMS, 1):
        whole = rate(lambda count, beams=beams: base.passages(texts[:count], beams))  # type: ignore[misc]
        print(f"whole sentences, {beams} beams: {whole:.1f} a second; ours is {ours / whole:.1f} times that")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--articles", type=int, default=150)
    parser.add_argument("--show", type=int, default=0, help="random rewrites to print, for reading")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only-speed", action="store_true")
    options = parser.parse_args()
    tasks, rewriter = (
        flagged_own_voice(options.archive, options.articles, options.seed),
        Rewriter(folders.SHIPPED, models.load("fast")),
    )
    if not options.only_speed:
        rewrites = rewriter.sentences(tasks)
        pairs = [(task, rewrite.text) for task, rewrite in zip(tasks, rewrites, strict=True) if rewrite.text]
        print(f"{len(pairs):,} of {len(tasks):,} flagged own-voice sentences rewritten ({len(pairs) / len(tasks):.1%})")
        print(dict(Counter(rewrite.reason for rewrite in rewrites if rewrite.reason).most_common()))
        for task, new in Random(0).sample(pairs, options.show):
            print(f"- {task.text}\n+ {new}")
        print(f"a number or a quotation changed in {sum(facts(task.text) != facts(new) for task, new in pairs)}")
        before, after, both = flags_of_accurate(pairs)
        print(f"`accurate` leaves {1 - after / len(pairs):.1%} of the rewrites unflagged")
        print(f"of the {before} whose originals it flags too, {1 - both / before:.1%}")
        print(f"by {ENTAILMENT}: {dict(entailment(pairs).most_common())}")
    speed(rewriter, Random(0).sample(tasks, min(len(tasks), TIMED_SENTENCES)))


if __name__ == "__main__":
    main()
