"""The arguments and options that several commands share, and how their values are read."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from postag_lib.cli.lexicon import read_lexicon
from postag_lib.cli.plugins import load_plugins
from postag_lib.corpora import CORPUS_NAMES, FORMATS
from postag_lib.errors import InputError
from postag_lib.taggers import Tagger, load_tagger

_READING = "Reading the corpus"

CORPUS_HELP = f"A file, a folder, ud:NAME, or one of: {', '.join(CORPUS_NAMES)}."
CorpusArgument = Annotated[str, Argument(metavar="CORPUS", help=CORPUS_HELP)]
ModelArgument = Annotated[Path, Argument(metavar="MODEL", help="A file written by postag train.")]
Tags = Annotated[
    str | None,
    Option(help="The tag column: coarse, fine, morph, or a name or number.", rich_help_panel=_READING),
]
Words = Annotated[str | None, Option(help="The word column: a name or number.", rich_help_panel=_READING)]
Format = Annotated[
    str | None,
    Option(help=f"Recognised unless given: {', '.join(FORMATS)}.", rich_help_panel=_READING),
]
Encoding = Annotated[str | None, Option(help="UTF-8 unless given.", rich_help_panel=_READING)]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="A tagger's setting. May be repeated.")
]
Lexicon = Annotated[
    Path | None,
    Option(help="The only tags that words may have: lines of a word and its tags, or a tagged file."),
]
#: The files are run as the option is read, so a command only has to declare it.
Plugins = Annotated[
    list[Path] | None,
    Option(
        "--plugin",
        metavar="FILE.py",
        callback=load_plugins,
        help="A Python file that registers taggers or formats. May be repeated.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Show no progress.")]


def parsed_settings(assignments: list[str] | None) -> dict[str, Any]:
    """Read `NAME=VALUE` pairs. A value is JSON where it can be, and otherwise text."""
    settings = {}
    for assignment in assignments or []:
        name, found, value = assignment.partition("=")
        if not found or not name:
            raise InputError(f"Write a setting as NAME=VALUE, such as --set order=1, not {assignment!r}.")
        try:
            settings[name] = json.loads({"True": "true", "False": "false", "None": "null"}.get(value, value))
        except ValueError:
            settings[name] = value
    return settings


def files_named(
    lexicon: Path | None, plugins: list[Path] | None, settings: list[str] | None
) -> list[str | Path]:
    """List what these options may have a command read, such as the file in `--set vectors=my.vec`."""
    values = [value for value in parsed_settings(settings).values() if isinstance(value, str)]
    return [*filter(None, [lexicon]), *(plugins or ()), *values]


def is_one_file(source: str) -> bool:
    """Tell a file from a folder or a corpus's name."""
    return source not in CORPUS_NAMES and Path(source).exists() and not Path(source).is_dir()


def opened_model(
    model: Path, lexicon: Path | None, settings: list[str] | None, **reader_options: str | None
) -> Tagger:
    """Load `model` with the user's `settings` and `lexicon`. `reader_options` are for the lexicon file."""
    tagger = load_tagger(model, **parsed_settings(settings))
    return tagger.with_lexicon(read_lexicon(lexicon, tagger.tags_, **reader_options)) if lexicon else tagger
