"""A scored text: its marked sentences, its rewrites as a word diff, or all of it with them in place."""

import sys

from rich.text import Text

from consumers.rewriter.words import edits
from monitor.cli.data import Row
from monitor.cli.terminal import tame
from monitor.cli.views import console
from monitor.text.plurals import counted
from storage.techniques import technique_name


def _heading(record: Row) -> list[Text]:
    sentences = record["sentences"]
    flagged = sum(sentence["flagged"] for sentence in sentences)
    counts = f"{flagged} of {counted(len(sentences), 'sentence')} flagged ({flagged / len(sentences):.0%})"
    return [
        Text(tame(record["title"]), "bold"),
        Text(tame(f"{record['source']}: {counts} by {record['model']}"), "dim"),
    ]


def marked(record: Row) -> None:
    """Its marked sentences. Brackets show the spans where there is no colour."""
    lines = _heading(record)
    lines += [
        _sentence(record["text"], sentence)
        for sentence in record["sentences"]
        if sentence["flagged"] or sentence["spans"]
    ]
    console().print(Text("\n").join(lines), end="\n\n", soft_wrap=True)


def _sentence(text: str, sentence: Row) -> Text:
    line = Text()
    line.append(f"{sentence['probability']:5.0%} ", "bold" if sentence["flagged"] else "dim")
    at = sentence["start"]
    for span in sentence["spans"]:
        line.append(tame(text[at : span["start"]]))
        line.append(f"[{tame(text[span['start'] : span['end']])}]", "black on yellow")
        line.append(f"({technique_name(span['technique'])})", "cyan")
        at = span["end"]
    line.append(tame(text[at : sentence["end"]]))
    notes = [
        note for note, holds in (("quoted", sentence["quoted"]), ("not flagged", not sentence["flagged"])) if holds
    ]
    return line.append("".join(f" – {note}" for note in notes), "dim")


def diff(record: Row) -> None:
    """Brackets and braces show the changes where there is no colour."""
    lines = _heading(record)
    for sentence in record["sentences"]:
        if sentence["flagged"]:
            line, old, at = Text().append(f"{sentence['probability']:5.0%} ", "bold"), sentence["text"], 0
            for start, end, new in edits(old, sentence["rewrite"] or old):
                line.append(tame(old[at:start]))
                line.append(f"[-{tame(old[start:end])}-]" * (start < end), "red")
                line.append(f"{{+{tame(new)}+}}" * bool(new), "green").append(" " * (start == end))
                at = end
            line.append(tame(old[at:]))
            lines.append(line if sentence["rewrite"] else line.append(f" – kept: {sentence['rewrite_reason']}", "dim"))
    lines.append(Text("The changes are machine-written. Check them before use.", "dim"))
    console().print(Text("\n").join(lines), end="\n\n", soft_wrap=True)


def rewritten(record: Row) -> None:
    """The text as it was, but for the sentences that have a rewrite."""
    pieces, at = [], 0
    for sentence in record["sentences"]:
        pieces += [record["text"][at : sentence["start"]], sentence["rewrite"] or sentence["text"]]
        at = sentence["end"]
    text = "".join(pieces) + record["text"][at:]
    lines = map(tame, text.splitlines()) if sys.stdout.isatty() else [text.removesuffix("\n")]
    print(*lines, sep="\n")
