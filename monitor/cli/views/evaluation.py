"""What `model evaluate` prints for a person."""

from typing import Any

from monitor.cli import views
from monitor.text.plurals import counted
from storage.techniques import technique_name


def of_detector(result: dict[str, Any]) -> None:
    def points(share: float) -> str:
        return f"{100 * share:.1f}"

    def interval(row: dict[str, float]) -> str:
        return f"{points(row['low'])}–{points(row['high'])}"

    def figure(name: str) -> str:
        return f"{points(result['figures'][name]['value'])} ({interval(result['figures'][name])})"

    size = f"{counted(result['articles'], 'article')}, {counted(result['sentences'], 'sentence')}"
    print(f"{result['model']} on {result['split']}: {size}\n")
    kinds = {
        "Sentences, balanced": "sentence",
        "Sentences, default": "default",
        "Spans": "span",
        "Techniques": "technique",
    }
    parts, headers = ("precision", "recall", "f1"), ("Precision", "Recall", "F1")
    views.table(
        ("", *headers),
        ([label, *(figure(f"{kind}_{p}") for p in parts)] for label, kind in kinds.items()),
        numbers=headers,
    )
    print(f"\nAverage precision {figure('average_precision')}")
    print(f"Expected calibration error {figure('calibration_error')}\n")
    views.table(
        ("Technique", "Spans", *headers, "F1's interval"),
        (
            [technique_name(row["technique"]), row["spans"], *(points(row[p]) for p in parts), interval(row)]
            for row in result["techniques"]
        ),
        numbers=("Spans", *headers, "F1's interval"),
    )
    print()
    columns = ("Sentences", "Mean probability", "Truly marked")
    rows = ([row["sentences"], points(row["probability"]), points(row["true"])] for row in result["calibration"])
    views.table(columns, rows, numbers=columns)


def of_rewriter(result: dict[str, Any]) -> None:
    measures = {"bleu_s": "BLEU-S", "bleu_r": "BLEU-R", "meteor": "METEOR", "gleu": "GLEU", "sari": "SARI"}
    print(f"{result['model']} on {result['split']}\n")
    views.table(
        ("Passages", "Count", "System", *measures.values()),
        (
            [row["set"], row["passages"], row["system"], *(f"{row[name]:.1f}" for name in measures)]
            for row in result["rows"]
        ),
        numbers=("Count", *measures.values()),
    )
