"""What all readers share: their result, their error, the column options and the size limits."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from postag_lib.errors import CorpusError
from postag_lib.sentences import MAX_SENTENCE_TOKENS, MAX_WORD_CHARACTERS, UNTAGGED, FileSentence

#: The spellings of a missing value in a treebank.
BLANKS = ("", "_", "--")
#: A column that has one of these in every row is unannotated.
PLACEHOLDERS = frozenset({*BLANKS, "-", "-X-", "*", "?", "O", "XX", "UNK", "<unknown>", "None", "N/A"})
#: Only ASCII whitespace separates tokens: a no-break space belongs to its word.
TOKEN = re.compile(r"[^ \t\r\n]+")
PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n|\u2029")
_SYNONYMS = {"coarse": "upos", "fine": "xpos", "morph": "feats"}


class Sentence(FileSentence):
    """A reader's result. `document` is None unless the file marks documents."""

    def __init__(
        self, tokens: Iterable[tuple[str, str]] = (), lines: Sequence[int] = (), document: str | None = None
    ) -> None:
        super().__init__(tokens)
        self.lines, self.document = lines, document


class ParseError(Exception):
    """An error at one line of the input. `wrap_parse_errors` adds the file's name."""

    def __init__(self, line: int | None, cause: str, columns: Sequence[str] = ()) -> None:
        self.line, self.cause, self.columns = line, cause, columns


@contextmanager
def wrap_parse_errors(file: object) -> Iterator[None]:
    """Convert a `ParseError` to a `CorpusError` that names `file`."""
    try:
        yield
    except ParseError as error:
        location = f"{file}, line {error.line}" if error.line else file
        end = "" if error.cause.endswith((".", "?")) else "."
        converted = CorpusError(f"{location}: {error.cause}{end}")
        converted.columns = error.columns
        raise converted from None


@dataclass(frozen=True)
class ColumnOptions:
    """The columns that the user selected, by name or by number from 1."""

    words: str | int | None = None
    tags: str | int | None = None

    def resolve_tags(self, default: str, available: Iterable[str]) -> list[str]:
        """Return the names of the columns that form the tag. A file's own names override synonyms."""
        names = list(available)
        requested = default if self.tags is None else str(self.tags)
        if requested in names:
            return [requested]
        parts = [default, "morph"] if requested.lower() == "morph" else requested.split("+")
        if parts[0].lower() in ("fine", "xpos") and {"fine", "xpos"}.isdisjoint(map(str.lower, names)):
            parts[0] = "xpos" if default.lower() == "upos" else default
        return [_find_column(part, names) for part in parts]

    def resolve_words(self, default: str, available: Iterable[str]) -> str:
        """Return the name of the word column."""
        return _find_column(default if self.words is None else str(self.words), list(available))

    def require_defaults(self) -> None:
        """Reject a selection in a format that has no columns."""
        if self.words is not None or self.resolve_tags("xpos", ["xpos"]) != ["xpos"]:
            raise ParseError(None, "this format has one tag for each word, and no columns to choose")


def _find_column(requested: str, names: list[str]) -> str:
    by_lower_case = {name.lower(): name for name in reversed(names)}
    requested = requested.strip()
    for key in (requested.lower(), _SYNONYMS.get(requested.lower())):
        if key in by_lower_case:
            return requested if requested in names else by_lower_case[key]
    raise ParseError(None, f"there is no column {requested!r}. Choose from: {', '.join(names[:40])}", names)


@lru_cache(1 << 14)
def join_tag(tag: str, *features: str) -> str:
    """Append morphology to a tag: `NOUN|Case=Nom`. A blank tag gives `UNTAGGED`."""
    if (tag := tag.strip()) in ("", UNTAGGED):
        return UNTAGGED
    return "|".join([tag, *(feature for feature in map(str.strip, features) if feature not in BLANKS)])


def check_length(line: int, token_count: int) -> None:
    """Reject a sentence, which starts at `line`, of more than `MAX_SENTENCE_TOKENS`."""
    if token_count > MAX_SENTENCE_TOKENS:
        cause = f"this sentence is past the limit of {MAX_SENTENCE_TOKENS:,} tokens. Are the breaks missing?"
        raise ParseError(line, cause)


def check_words(line: int, words: Sequence[str]) -> None:
    """Reject a sentence, which starts at `line`, if it or one of its words is too long."""
    check_length(line, len(words))
    if len("".join(words)) > MAX_WORD_CHARACTERS and max(map(len, words)) > MAX_WORD_CHARACTERS:
        cause = f"a word of this sentence is past the limit of {MAX_WORD_CHARACTERS:,} characters"
        raise ParseError(line, cause)


def split_tokens(text: str) -> list[str]:
    """Split a line at whitespace. Stop at twice the limit on a sentence, which is then rejected."""
    if len(text) > MAX_SENTENCE_TOKENS:
        return [match[0] for match in islice(TOKEN.finditer(text), 2 * MAX_SENTENCE_TOKENS)]
    tokens = text.replace("\t", " ").split(" ")
    return list(filter(None, tokens)) if "" in tokens else tokens
