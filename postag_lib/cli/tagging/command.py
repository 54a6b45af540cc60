"""The options of `postag tag`."""

import gc
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

from postag_lib.cli import options, terminal
from postag_lib.errors import InputError
from postag_lib.formats import FORMATS
from postag_lib.formats.base import ColumnOptions
from postag_lib.formats.registry import REGISTRY, TEXT_FORMATS
from postag_lib.formats.source import Source
from postag_lib.formats.writing import resolve_output_format

EXAMPLES = [
    'echo "We can open it." | postag tag my.postag',
    "postag tag my.postag story.txt -o story.conllu",
    "postag tag my.postag texts -o tagged --to csv",
]
_FORMAT_HELP = f"Input format (default: detected): {', '.join(TEXT_FORMATS + FORMATS)}."


def tag(
    model: options.ModelArgument,
    file: Annotated[
        str, Argument(metavar="FILE", help="A file or directory (default: standard input).")
    ] = "-",
    output: Annotated[
        Path | None, Option("--output", "-o", help="A file or directory (default: standard output).")
    ] = None,
    format: Annotated[str | None, Option(metavar="NAME", help=_FORMAT_HELP)] = None,
    to: Annotated[
        Literal["tsv", "conllu", "csv", "jsonl"] | None,
        Option(help="Output format (default: from the extension of --output)."),
    ] = None,
    words: Annotated[str | None, Option(help="A table's word column: a name or number.")] = None,
    tags: Annotated[
        str | None, Option(help="CoNLL-U's tag columns, such as upos+feats; with --fill, also a table's.")
    ] = None,
    fill: Annotated[bool, Option("--fill", help="Keep the input's tags, and fill only its blanks.")] = False,
    confidence: Annotated[bool, Option("--confidence", help="Add each tag's probability.")] = False,
    lexicon: options.Lexicon = None,
    settings: options.Settings = None,
    encoding: Annotated[
        str | None, Option(help="Encoding of the input and lexicon (default: UTF-8).")
    ] = None,
    jobs: Annotated[int | None, Option("--jobs", "-j", min=1, help="Number of processes.")] = None,
    plugins: options.Plugins = None,
    as_json: Annotated[bool, Option("--json", help="Print each sentence's tokens and tags as JSON.")] = False,
    quiet: options.Quiet = False,
) -> None:
    """Tag text. The output is a word, a tab and a tag on each line; or CoNLL-U, CSV or JSON Lines."""
    gc.set_threshold(100_000)  # Each chunk allocates many small lists, and no reference cycles.
    from postag_lib.cli.tagging.files import TaggingRun
    from postag_lib.cli.tagging.job import TaggingJob

    if format is not None and (format := format.lower()) not in REGISTRY:
        raise BadParameter(f"{format!r} is not one of {', '.join(REGISTRY)}.", param_hint="--format")
    if fill and format in TEXT_FORMATS:
        raise InputError(f"--fill takes a partly tagged file, but --format {format} has no tags.")
    output = None if str(output) == terminal.STANDARD_STREAM else output
    output_format = resolve_output_format(to, output)
    if as_json and output_format != "jsonl":
        output_format = "json"
    tagger = options.opened_model(model, lexicon, settings, encoding=encoding)
    columns = ColumnOptions(words, tags if fill else None)
    reader = Source(file, columns, format, encoding, "partial" if fill else "ignored", tagger.splitter_.split)
    inputs = [model, *options.files_named(lexicon, plugins, settings)]
    run = TaggingRun(TaggingJob(tagger, tags, confidence, fill), file, reader, output, output_format, inputs)
    run.execute(jobs, quiet, show_progress=output is not None or not sys.stdout.isatty())
