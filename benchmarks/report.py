"""The tables of docs/benchmarks.md, from the figures in benchmarks/results."""

import json
import os
import platform
import re
from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.runs import RUNS
from postag_lib.files import replacing

RESULTS = Path(__file__).parent / "results"
PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"

#: Our tagger, its peer, and how many times as fast we mean to train and to tag.
GOALS = [
    ("ngram", "nltk-trigram", 2, 2),
    ("brill", "nltk-brill", 10, 10),
    ("tree", "nltk-tnt", None, 10),
    ("hmm", "nltk-tnt", 2, 10),
    ("perceptron", "nltk-perceptron", 10, None),
    ("perceptron", "rustling", None, 2),
    ("perceptron", "crfsuite-ap", None, None),
    ("perceptron", "udpipe", None, None),
    ("crf", "crfsuite-ap", None, 10),
    ("crf", "crfsuite-lbfgs", 10, 10),
    ("bilstm", "spacy", 2, 4),
]
BIG_TAGSET_GOALS = [("hmm", "nltk-tnt", None, 50), ("crf", "nltk-tnt", None, 50)]
_COLUMNS = {
    "accuracy": ("Accuracy", ".2%"),
    "train_seconds": ("Training, s", ".2f"),
    "tokens_per_second": ("Tokens/s", ",.0f"),
    "sentence_milliseconds": ("One sentence, ms", ".3f"),
    "start_seconds": ("First tag, s", ".2f"),
    "peak_megabytes": ("Peak MB", ".0f"),
    "model_megabytes": ("Model MB", ".1f"),
}


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = model[1] if model else platform.processor()
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] + ["---:"] * (len(header) - 1), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _ratio(ratio: float, goal: int | None) -> str:
    text = f"{ratio:.1f}x" if ratio >= 1 else f"{ratio:.2f}x"
    if goal and ratio < goal:
        return f"**{text} (goal {goal}x)**"
    return f"**{text}**" if ratio < 1 else text


def _ratios(corpus: str, rows: dict[str, Any]) -> str:
    goals = GOALS
    if corpus == "imst-morph":
        goals = BIG_TAGSET_GOALS + [(ours, peer, None, None) for ours, peer, _, _ in GOALS if ours != "hmm"]
    lines = []
    for ours, peer, train_goal, tag_goal in goals:
        if ours in rows and peer in rows:
            a, b = rows[ours], rows[peer]
            gain = 100 * (a["accuracy"] - b["accuracy"])
            lines.append(
                [
                    f"`{ours}` against {peer}",
                    f"{gain:+.2f}" if gain > 0 else f"**{gain:+.2f}**",
                    _ratio(b["train_seconds"] / a["train_seconds"], train_goal),
                    _ratio(a["tokens_per_second"] / b["tokens_per_second"], tag_goal),
                    _ratio(b["sentence_milliseconds"] / a["sentence_milliseconds"], None),
                    _ratio(b["start_seconds"] / a["start_seconds"], None),
                ]
            )
    return _table(["", "Accuracy, points", "Training", "Tagging", "One sentence", "First tag"], lines)


def _raw_text(rows: dict[str, Any]) -> str:
    """Our F1 beside UDPipe 2's, in bold where it is lower."""

    def line(name: str, chosen: list[dict[str, Any]]) -> list[str]:
        cells = [name]
        for score in ("words", "sentences", "upos"):
            ours, theirs = (mean(row[system][score] for row in chosen) for system in ("learned", "udpipe2"))
            cells += [f"**{ours:.2f}**" if ours < theirs else f"{ours:.2f}", f"{theirs:.2f}"]
        return cells

    lines = [*(line(name, [row]) for name, row in rows.items()), line("Mean", list(rows.values()))]
    each = _table(["", "Words", "UDPipe 2", "Sentences", "UDPipe 2", "UPOS", "UDPipe 2"], lines)
    cases = {
        "learned": "As above",
        "one paragraph": "With no blank lines in the text",
        "counts only": "From word counts alone, as a model file of format 1",
    }
    means = [
        [
            title,
            *(
                f"{mean(row[case][score] for row in rows.values()):.2f}"
                for score in ("words", "sentences", "upos")
            ),
        ]
        for case, title in cases.items()
    ]
    means.append(["On gold words", "", "", f"{mean(row['gold words']['upos'] for row in rows.values()):.2f}"])
    return f"{each}\n\n{_table(['Mean', 'Words', 'Sentences', 'UPOS'], means)}"


def section(part: str, saved: dict[str, Any]) -> str:
    rows = saved["rows"]
    if part == "raw-text":
        return _raw_text(rows)
    if part in RUNS:
        lines = (
            [name, *(format(row[key], spec) for key, (_, spec) in _COLUMNS.items())]
            for name, row in rows.items()
        )
        figures = _table(["", *(title for title, _ in _COLUMNS.values())], lines)
        return f"{_ratios(RUNS[part].corpus, rows)}\n\n{figures}\n\nMeasured on: {saved['machine']}."
    spec = {"pruning": ".2%", "commands": ".2f", "raw-text-speed": ".2f"}.get(part, ".1f")
    header = ["", *(key.replace("_", " ") for key in next(iter(rows.values())))]
    return _table(
        header,
        ([f"`{name}`", *(format(value, spec) for value in row.values())] for name, row in rows.items()),
    )


def page() -> str:
    """Return the page with the text between each `<!-- part -->` and `<!-- /part -->` made afresh."""

    def refill(match: re.Match[str]) -> str:
        path = RESULTS / f"{match[1]}.json"
        body = section(match[1], json.loads(path.read_text())) if path.exists() else "Not run."
        return f"<!-- {match[1]} -->\n{body}\n<!-- /{match[1]} -->"

    return re.sub(
        r"<!-- ([\w-]+) -->.*?<!-- /\1 -->", refill, PAGE.read_text(encoding="utf-8"), flags=re.DOTALL
    )


def rewrite_page() -> None:
    text = page()
    with replacing(PAGE) as path:
        path.write_text(text, encoding="utf-8")
