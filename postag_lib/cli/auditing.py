"""`postag audit`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import postag_lib as pt
from postag_lib.cli import options, terminal
from postag_lib.corpora import load_corpus, read_tagged
from postag_lib.sentences import TaggedSentence
from postag_lib.taggers import make_tagger

if TYPE_CHECKING:
    from postag_lib.evaluation import Suspect

EXAMPLES = ["postag audit my.conllu", "postag audit my_folder --top 50 --json"]

_CONTEXT_WORDS = 4


def audit(
    corpus: options.CorpusArgument,
    top: Annotated[int, Option(min=0, help="How many to list. 0 lists all.")] = 200,
    tagger: Annotated[str, Option(help="The tagger that judges. It needs confidence.")] = "crf",
    folds: Annotated[int, Option(min=2, help="How many models to train.")] = 5,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
    tags: options.Tags = None,
    words: options.Words = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """List the likeliest annotation errors in all of a corpus, worst first, with file and line."""
    terminal.check_output(None, corpus)
    judge = make_tagger(tagger, **options.parsed_settings(settings))
    reading: dict[str, Any] = {"tags": tags, "words": words, "format": format, "encoding": encoding}
    with terminal.as_file(corpus) as source:
        if options.is_one_file(source):
            sentences = read_tagged(source, **reading)
        else:
            loaded = load_corpus(source, **reading)
            sentences = loaded.in_file_order()
            if loaded.left_out:
                terminal.say(f"Not read: {', '.join(loaded.left_out)}.", quiet)
    with terminal.progress("Auditing", quiet):
        suspects = pt.audit(sentences, judge, folds)
    shown = suspects[: top or None]
    if source != corpus:
        shown = [suspect._replace(file="standard input") for suspect in shown]
    listing = f" These are the worst {top:,}; --top 0 lists all." if len(shown) < len(suspects) else ""
    terminal.say(f"Disputed tags: {len(suspects):,}, in {sum(map(len, sentences)):,} tokens.{listing}", quiet)
    if as_json:
        records = [suspect._asdict() | {"context": _context(suspect, sentences)} for suspect in shown]
        terminal.write(json.dumps(records, indent=2, ensure_ascii=False))
    elif shown:
        terminal.write("\n".join(_as_line(suspect, sentences) for suspect in shown))


def _as_line(suspect: Suspect, sentences: list[TaggedSentence]) -> str:
    """Start with `file:line:`, which editors can jump to."""
    change = f"{suspect.tag} -> {suspect.suggested}"
    return f"{suspect.file}:{suspect.line}: {change:<16} {_context(suspect, sentences)}"


def _context(suspect: Suspect, sentences: list[TaggedSentence]) -> str:
    words, at = [word for word, _ in sentences[suspect.sentence]], suspect.position
    words[at] = f"[{words[at]}]"
    return " ".join(words[max(0, at - _CONTEXT_WORDS) : at + _CONTEXT_WORDS + 1])
