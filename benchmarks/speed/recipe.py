"""The published recipe, Hou and Chen's: BERT-large on a sentence-context pair for each sentence."""

import time
from functools import cache
from itertools import cycle, pairwise

import torch
import transformers

from benchmarks.speed.bench import Bench
from consumers.cores import cores
from consumers.detector.sentences import split
from consumers.devices import loading_base
from storage.batches import batched

BASE = "google-bert/bert-large-uncased"
BATCH, TOKENS = 32, 128
BATCHES = {"cpu": 3, "cuda": 100}


def has_gpu() -> bool:
    return torch.cuda.is_available()


@cache
def rate(bench: Bench, device: str, precision: str) -> float:
    """Sentences a second in its fastest batch, so that a busy moment can't flatter spinmeter."""
    pairs = [
        (row.text[slice(*sentence)], f"{row.title} {row.text[slice(*before)]}")
        for row in bench.articles(50)
        for before, sentence in pairwise(split(row.text, titled=False).sentences)
    ]
    torch.set_num_threads(cores())
    with loading_base(BASE):
        tokenizer = transformers.AutoTokenizer.from_pretrained(BASE)
        model = transformers.AutoModelForSequenceClassification.from_pretrained(BASE, num_labels=1)
    model.to(device, getattr(torch, precision))
    seconds = []
    for _, batch in zip(range(BATCHES[device]), batched(cycle(pairs), BATCH), strict=False):
        started = time.perf_counter()
        inputs = tokenizer(batch, padding="max_length", max_length=TOKENS, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            model(**inputs.to(device)).logits.sigmoid().cpu()
        seconds.append(time.perf_counter() - started)
    return BATCH / min(seconds)
