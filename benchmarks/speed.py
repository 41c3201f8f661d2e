"""Times the whole `spinmeter score` command beside the published recipe, in one run.

python -m benchmarks.speed ARCHIVE [--articles 500] [--model fast]

The recipe is Hou and Chen's: BERT-large in fp32, a sentence-context pair for each sentence, padded to 128 tokens, in
batches of 32. Its loading and warm-up are not timed; the command's start, loading and output are.
"""

import argparse
import json
import platform
import re
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import transformers

from consumers.cores import cores
from monitor.files.training_news import read_news
from storage.records import Record, whole_text

RECIPE = "google-bert/bert-large-uncased"
BATCH, TOKENS = 32, 128


def time_command(texts: list[str], model: str) -> tuple[float, list[Record]]:
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.txt") for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, "utf-8")
        command = [Path(sys.executable).with_name("spinmeter"), "score", "--model", model, "--format", "jsonl", *paths]
        started = time.perf_counter()
        output = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=False).stdout
        seconds = time.perf_counter() - started
    return seconds, [json.loads(line) for line in output.splitlines()]


def recipe_rate(records: list[Record], batches: int) -> float:
    """Sentences a second in its fastest batch, so that a busy moment can't flatter spinmeter."""
    pairs = [
        (sentence["text"], f"{record['title']} {before['text']}")
        for record in records
        for before, sentence in zip(record["sentences"], record["sentences"][1:], strict=False)
    ]
    torch.set_num_threads(cores())
    tokenizer = transformers.AutoTokenizer.from_pretrained(RECIPE)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(RECIPE, num_labels=1, dtype=torch.float32)
    seconds = []
    for start in range(0, BATCH * (batches + 1), BATCH):
        sentences, contexts = map(list, zip(*pairs[start : start + BATCH], strict=True))
        started = time.perf_counter()
        inputs = tokenizer(
            sentences, contexts, padding="max_length", max_length=TOKENS, truncation=True, return_tensors="pt"
        )
        with torch.inference_mode():
            model(**inputs).logits.sigmoid()
        seconds.append(time.perf_counter() - started)
    return BATCH / min(seconds)


def processor() -> str:
    info = Path("/proc/cpuinfo").read_text() if sys.platform == "linux" else ""
    name = re.search(r"model name\s*: (.*)", info)
    return f"{name[1] if name else platform.processor()}, {cores()} cores, {'with' if 'vnni' in info else 'no'} VNNI"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path, help="an archive or a folder of them; its held-out articles are used")
    parser.add_argument("--articles", type=int, default=500)
    parser.add_argument("--model", default="fast")
    options = parser.parse_args()
    news = islice(read_news([options.archive], held_out=True), options.articles)
    seconds, records = time_command([whole_text(row.title, row.text) for row, _ in news], options.model)
    sentences = sum(len(record["sentences"]) for record in records)
    baseline = recipe_rate(records, batches=3)
    print(processor())
    print(f"{records[0]['model']}: {sentences:,} sentences of {len(records)} articles in {seconds:.1f} s")
    print(f"spinmeter score: {sentences / seconds:,.0f} sentences a second")
    print(f"published recipe: {baseline:.2f} sentences a second")
    print(f"ratio: {sentences / seconds / baseline:.0f}")


if __name__ == "__main__":
    main()
