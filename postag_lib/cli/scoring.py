"""`postag evaluate`: what it scores, and how it prints the scores."""

import json
import warnings
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from typer import Argument, Option

import postag_lib as pt
from postag_lib.cli import options, terminal
from postag_lib.cli.tag_column import read_matching_column
from postag_lib.corpora import SPLITS, load_corpus, read_tagged
from postag_lib.errors import InputError, unknown_name
from postag_lib.sentences import TaggedSentence, sort_features, words_of
from postag_lib.taggers import Tagger

if TYPE_CHECKING:
    from postag_lib.evaluation import Scores

EXAMPLES = ["postag evaluate my.postag test.conllu --raw", "postag evaluate hmm.postag penn --json"]


class _Gold(NamedTuple):
    sentences: list[TaggedSentence]
    #: Where they come from, if not simply from a whole file.
    account: str = ""


def evaluate(
    model: options.ModelArgument,
    file: Annotated[str, Argument(metavar="FILE", help="A tagged file, or a corpus's name or folder.")] = "-",
    split: Annotated[
        str | None, Option(help="train, dev or test. By default, a whole file, else test.")
    ] = None,
    raw: Annotated[
        bool, Option("--raw", help="Start from the raw text, and score its splitting too.")
    ] = False,
    include_seen: Annotated[
        bool, Option("--include-seen", help="Also score the sentences that the model was trained on.")
    ] = False,
    confusions: Annotated[int, Option(min=0, help="How many confusions to show.")] = 10,
    lexicon: options.Lexicon = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
    tags: options.Tags = None,
    words: options.Words = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """Score a model on tagged text: accuracy, figures for each tag, and the commonest confusions."""
    if split not in (None, *SPLITS):
        raise unknown_name("split", split, SPLITS)
    reading = {"tags": tags, "words": words, "format": format, "encoding": encoding}
    tagger = options.opened_model(model, lexicon, settings, **reading)
    with terminal.as_file(file) as source:
        gold, account = _read_gold(tagger, source, split, reading)
    gold, on_seen = _without_seen(tagger, gold, include_seen)
    notes = list(filter(None, [account, on_seen]))
    for note in notes:
        terminal.say(note)
    with terminal.progress("Scoring", quiet=False):
        if raw:
            result = _from_raw_text(tagger, gold, as_json)
        else:
            result = (_as_dict if as_json else _as_text)(pt.evaluate(tagger, gold), confusions)
    if isinstance(result, dict):
        result = json.dumps(result | {"notes": notes}, indent=2, ensure_ascii=False)
    terminal.write(result)


def _read_gold(tagger: Tagger, source: str, split: str | None, reading: dict[str, Any]) -> _Gold:
    """Read the column that `--tags` names or, by default, the one that best matches the tagger's tags."""
    from postag_lib.evaluation.columns import measure_overlap

    read = partial(_read, tagger, source, split, **reading)
    gold = read() if reading["tags"] else read_matching_column(read, attrgetter("sentences"), [tagger])
    if measure_overlap(gold.sentences, set(map(sort_features, tagger.tags_))).type_coverage < 0.5:
        warnings.warn(
            "Most of these tags are not the model's. Does --tags name the right column?", stacklevel=1
        )
    return gold


def _read(tagger: Tagger, source: str, split: str | None, **reading: Any) -> _Gold:
    is_file = options.is_one_file(source)
    if split is None and is_file:
        return _Gold(read_tagged(source, **reading))
    corpus = load_corpus(source, **reading)
    if corpus.test_only and split == "test" and not is_file:
        # That means the split made here only for a model that was trained on its other part.
        split = split if all(tagger.has_seen(words_of(corpus.train)) or [False]) else None
    if corpus.test_only and split is None:
        return _Gold(corpus.in_file_order(), f"{corpus.name} has only test data, and is not split.")
    return _Gold(getattr(corpus, split or "test"), f"{corpus.account} Scoring {split or 'test'}.")


def _without_seen(
    tagger: Tagger, gold: list[TaggedSentence], include_seen: bool
) -> tuple[list[TaggedSentence], str]:
    """Leave out the sentences that the model was trained on, unless they are a few strays, and say so."""
    from postag_lib.evaluation.leakage import MAX_SEEN_TOKEN_FRACTION, find_seen_sentences

    tokens = sum(map(len, gold))
    if (seen := find_seen_sentences(tagger, gold)) is None:
        return gold, "This model's file does not record its training sentences, so none is left out."
    unseen = [sentence for sentence, is_seen in zip(gold, seen) if not is_seen]
    if len(unseen) == len(gold):
        return gold, ""
    found = f"The model was trained on {len(gold) - len(unseen):,} of these {len(gold):,} sentences."
    if include_seen or tokens - sum(map(len, unseen)) <= MAX_SEEN_TOKEN_FRACTION * tokens:
        return gold, f"{found} All are scored."
    if not unseen:
        raise InputError(f"{found} Score it on other text or, to score these anyway, add --include-seen.")
    return unseen, f"{found} Only the {len(unseen):,} unseen are scored; --include-seen scores all."


def _from_raw_text(tagger: Tagger, gold: list[TaggedSentence], as_json: bool) -> dict[str, Any] | str:
    from postag_lib.evaluation import score_raw_text

    scores = score_raw_text(tagger, gold)
    tokens = sum(map(len, gold))
    figures = {"words": scores.words, "sentences": scores.sentences, "tags": scores.tags}
    if scores.spacing_supplied:
        terminal.say("This corpus does not record its spacing, so its raw text is a guess.")
    if as_json:
        return figures | {"tokens": tokens, "spacing_supplied": scores.spacing_supplied}
    lines = (f"{name.capitalize():<20}{f1:>7.2%}" for name, f1 in figures.items())
    return "\n".join([f"F1 from the raw text of {tokens:,} tokens", "", *lines])


def _as_dict(scores: Scores, confusions: int) -> dict[str, Any]:
    """Return the scores, the figures for each tag and the commonest confusions."""
    tables = {"per_tag": scores.per_tag().reset_index(), "confusions": scores.confusions(confusions)}
    rows = {name: json.loads(table.to_json(orient="records")) for name, table in tables.items()}
    return scores.as_dict() | rows


def _as_text(scores: Scores, confusions: int) -> str:
    """Return the same for people, in per cent."""
    from postag_lib.evaluation.scores import MEASURES
    from postag_lib.study.export import to_text

    figures = scores.as_dict()
    lines = [f"{scores.tokens:,} tokens, of which {scores.unknown_tokens:,} unknown", ""]
    for name in MEASURES:
        value = "–" if figures[name] is None else f"{figures[name]:.2%}"
        lines.append(f"{name.replace('_', ' ').capitalize():<20}{value:>7}")
    per_tag = scores.per_tag()
    per_tag[["precision", "recall", "f1"]] *= 100
    lines += ["", "For each tag (%)", to_text(per_tag)]
    if len(confused := scores.confusions(confusions)):
        lines += ["", "Commonest confusions", to_text(confused)]
    return "\n".join(lines)
