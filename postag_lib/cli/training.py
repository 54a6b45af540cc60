"""`postag train`."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from typer import Argument, Option

import postag_lib as pt
from postag_lib.cli import options, terminal
from postag_lib.cli.lexicon import read_lexicon
from postag_lib.cli.tag_column import read_matching_column
from postag_lib.corpora import Corpus, load_corpus, read_tagged
from postag_lib.errors import CorpusError, ModelFileError
from postag_lib.formats import read_untagged
from postag_lib.sentences import Words
from postag_lib.splitting import Splitter
from postag_lib.taggers import Tagger, load_tagger, make_tagger, tagger_names

EXAMPLES = [
    "postag train hmm penn --set order=1 -o hmm.postag",
    "postag train crf my.tsv --all -o my.postag",
    "postag train crf my.tsv --teacher big.postag --text books.txt -o my.postag",
]

_TRIAL_SENTENCE_COUNT = 20


def train(
    name: Annotated[str, Argument(metavar="NAME", help="A tagger, as postag list shows.")],
    corpus: options.CorpusArgument,
    output: Annotated[Path, Option("--output", "-o", help="The model file to write.")],
    settings: options.Settings = None,
    everything: Annotated[bool, Option("--all", help="Learn from the dev and test splits too.")] = False,
    teacher: Annotated[
        str | None,
        Option(metavar="MODEL", help="A model file or a tagger's name, to tag --text for training."),
    ] = None,
    text: Annotated[
        Path | None, Option(metavar="FILE", help="Untagged text for the teacher; by default, NLTK's English.")
    ] = None,
    lexicon: options.Lexicon = None,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
    tags: options.Tags = None,
    words: options.Words = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """Train a tagger on a corpus's training split, score it on the test split, and save it."""
    from postag_lib.evaluation.leakage import MAX_SEEN_TOKEN_FRACTION

    teaching = {key: str(value) for key, value in (("teacher", teacher), ("text", text)) if value is not None}
    terminal.check_output(
        output, corpus, *teaching.values(), *options.files_named(lexicon, plugins, settings)
    )
    tagger = make_tagger(name, **options.parsed_settings(settings))
    reading: dict[str, Any] = {"tags": tags, "words": words, "format": format, "encoding": encoding}
    is_model_file = teacher and teacher not in tagger_names() and Path(teacher).is_file()
    teachers = map(load_tagger, [teacher] if teacher and is_model_file else [])
    with terminal.as_file(corpus) as source:
        load = partial(_unsplit if everything else load_corpus, source, **reading)
        loaded = load() if tags else read_matching_column(load, Corpus.in_file_order, teachers, quiet)
    terminal.check_output(output, *loaded.files)
    _check_serialization(tagger, loaded)
    if lexicon:
        tagset = {tag for sentence in loaded.train for _, tag in sentence}
        tagger = tagger.with_lexicon(read_lexicon(lexicon, tagset, **reading))
    tokens = sum(map(len, loaded.train))
    terminal.say(loaded.account, quiet)
    terminal.say(f"Training {name} on {tokens:,} tokens", quiet)
    with terminal.progress("Training", quiet):
        tagger = _trained(tagger, loaded, teaching, reading)
    tagger.save(output)
    scores = pt.evaluate(tagger, loaded.test).as_dict() if loaded.test else {}
    repeated = sum(map(len, loaded.repeated_test_sentences()))
    if as_json:
        facts = {"tagger": name, "model": str(output), "train_tokens": tokens, "split": loaded.account}
        terminal.write(json.dumps(facts | scores | ({"seen_tokens": repeated} if scores else {})))
    elif not scores:
        terminal.write(f"Saved {output}.")
    else:
        result = f"{scores['accuracy']:.2%} on {scores['tokens']:,} held-out test tokens"
        if repeated > MAX_SEEN_TOKEN_FRACTION * scores["tokens"]:
            result += f", of which {repeated:,} are in sentences that the training split has too"
        terminal.write(f"Saved {output}: {result}. To learn from every sentence, add --all.")


def _check_serialization(tagger: Tagger, corpus: Corpus) -> None:
    """Raise `ModelFileError`, before training, if a plug-in's model could not be saved and loaded again."""
    from postag_lib.taggers.distilled import Distilled

    if type(tagger).__module__.startswith("postag_lib.") and tagger.family != "other":
        return

    def save_and_load_trial_model() -> None:
        trial = tagger.clone()
        if "epochs" in trial.setting_names():
            trial.set_params(epochs=1)
        trial.fit(corpus.train[:_TRIAL_SENTENCE_COUNT])
        with TemporaryDirectory() as directory:
            path = Path(directory, "model")
            try:
                trial.save(path)
                load_tagger(path)
            except Exception as error:
                cause = str(error).replace(str(path), "a trial model")
                raise ModelFileError(
                    f"The {tagger.name!r} tagger cannot be saved and loaded: {cause}"
                ) from error

    # The base class's hooks raise ModelFileError even when untrained, so missing hooks need no trial.
    checks: list[Callable[[], object]] = [tagger.clone()._get_state, lambda: tagger.clone()._set_state({})]
    if not isinstance(tagger, Distilled):  # Its fit would also train the teacher.
        checks.append(save_and_load_trial_model)
    for check in checks:
        try:
            check()
        except ModelFileError:
            raise
        except Exception:  # The tagger is untrained, or needs more data. The real fit reports real errors.
            continue


def _trained(tagger: Tagger, corpus: Corpus, teaching: dict[str, Any], reading: dict[str, Any]) -> Tagger:
    from postag_lib.taggers.distilled import Distilled, _taught, distil

    text = _read_unlabelled_text(teaching["text"], corpus, reading) if "text" in teaching else None
    if isinstance(tagger, Distilled):
        teacher = tagger.set_params(**teaching).make_teacher()
        tagger.use_lessons(
            _taught(teacher, tagger.text if text is None else text, corpus.train, [*corpus.dev, *corpus.test])
        )
    elif teaching:
        teaching["text"] = text
        return distil(tagger, corpus, **teaching)
    return tagger.fit(corpus.train, dev=corpus.dev)


def _read_unlabelled_text(path: str, corpus: Corpus, reading: dict[str, Any]) -> list[Words]:
    """Read the `--text` file. `--words` describes the corpus, so it applies only if it also fits `path`."""
    read = partial(read_untagged, path, Splitter.of(corpus.train).split, encoding=reading["encoding"])
    if reading["words"]:
        with suppress(CorpusError):
            return read(words=reading["words"])
    return read()


def _unsplit(source: str, **reading: Any) -> Corpus:
    if options.is_one_file(source):
        return Corpus(Path(source).stem, read_tagged(source, **reading), [], [])
    corpus = load_corpus(source, **reading)
    sentences = [*corpus.train, *corpus.dev, *corpus.test]
    return Corpus(corpus.name, sentences, [], [], files=corpus.files, left_out=corpus.left_out)
