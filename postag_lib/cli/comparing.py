"""`postag compare`."""

from collections import defaultdict
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import postag_lib as pt
from postag_lib.cli import options, terminal
from postag_lib.cli.tag_column import read_matching_column
from postag_lib.corpora import Corpus, load_corpus
from postag_lib.errors import InputError, PostagError, unknown_name
from postag_lib.taggers import Tagger, load_tagger, make_tagger, tagger_class

EXAMPLES = [
    "postag compare penn --taggers hmm,crf",
    "postag compare my.conllu --tags fine --folds 10 --seeds 5 -o table.tex",
    "postag compare my.conllu --taggers hmm --model mine=my.postag",
]
_EXPORTS = {".csv": "to_csv", ".tex": "to_latex", ".json": "to_json"}
_RUNNING = "Running it"


def compare(
    corpora: Annotated[list[str], Argument(metavar="CORPUS...", help=options.CORPUS_HELP)],
    taggers: Annotated[
        str | None, Option(help="Names, with commas. By default, all but the long runs, such as transformer.")
    ] = None,
    settings: options.Settings = None,
    seeds: Annotated[int, Option(min=1, help="Train each tagger under this many random states.")] = 1,
    folds: Annotated[
        int | None, Option(min=2, help="Cross-validate by document, in this many folds.")
    ] = None,
    split: Annotated[str, Option(help="The split to score: test, or dev while you still choose.")] = "test",
    models: Annotated[
        list[str] | None,
        Option("--model", metavar="LABEL=FILE", help="A model file to score as it is. May be repeated."),
    ] = None,
    predictions: Annotated[
        list[str] | None,
        Option(
            metavar="LABEL=FILE", help="Another system's tags. Repeat a label for each corpus, or each run."
        ),
    ] = None,
    predicted_tags: Annotated[
        str | None, Option(metavar="COLUMN", help="The predicted column of the --predictions files.")
    ] = None,
    margin: Annotated[
        float | None, Option(min=0.001, max=9.9, help="Test which are within this many points of the best.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Also write a .csv, .tex or .json.")] = None,
    jobs: Annotated[
        int, Option(min=1, help="Runs at once. Above 1, no speed is reported.", rich_help_panel=_RUNNING)
    ] = 1,
    scheduler: Annotated[
        str | None, Option(help="A Dask scheduler's address.", rich_help_panel=_RUNNING)
    ] = None,
    cache: Annotated[
        bool, Option("--cache", help="Keep the runs for later comparisons.", rich_help_panel=_RUNNING)
    ] = False,
    plugins: options.Plugins = None,
    as_json: options.Json = False,
    quiet: options.Quiet = False,
    tags: options.Tags = None,
    words: options.Words = None,
    format: options.Format = None,
    encoding: options.Encoding = None,
) -> None:
    """Train taggers on each corpus, score them on its test split, and print the ranking."""
    from postag_lib.study.predictions import PredictionFile
    from postag_lib.study.running import default_taggers, labelled

    if output and output.suffix.lower() not in _EXPORTS:
        raise InputError(f"The output's name must end in one of: {', '.join(_EXPORTS)}.")
    files = _group_files_by_label("--predictions", predictions or [])
    model_files = _group_files_by_label("--model", models or [])
    inputs = [*corpora, *options.files_named(None, plugins, settings)]
    terminal.check_output(output, *inputs, *chain(*files.values(), *model_files.values()))
    names = default_taggers() if taggers is None else taggers.replace(",", " ").split()
    untrained, fitted = _create_taggers(names, model_files, options.parsed_settings(settings))
    chosen = labelled(untrained) if untrained else {}
    for label in chosen.keys() & fitted.keys():
        raise InputError(f"{label!r} labels both a tagger and a --model. Give the model another label.")
    reader_options = {"tags": tags, "words": words, "format": format, "encoding": encoding}
    loaded: list[Corpus] = []
    for corpus in corpora:
        with terminal.as_file(corpus) as source:
            load = partial(load_corpus, source, **reader_options)
            loaded.append(
                load() if tags else read_matching_column(load, Corpus.in_file_order, fitted.values(), quiet)
            )
        terminal.check_output(output, *loaded[-1].files)
    given = {label: [PredictionFile(file, reader_options) for file in some] for label, some in files.items()}
    every = pt.compare(
        loaded,
        chosen | fitted,
        seeds=seeds,
        folds=folds,
        split=split,
        predictions=given,
        predicted_tags=predicted_tags,
        margin=margin and margin / 100,
        jobs=jobs,
        scheduler=scheduler,
        cache=cache,
        progress=not quiet,
    )
    result = every if len(every) > 1 else next(iter(every.values()))
    terminal.write(result.to_json() if as_json else str(result))
    unscored = [
        name + f" on {corpus}" * (len(every) > 1)
        for corpus, each in every.items()
        for name in (each.failed if each.records else each.failed | each.left_out)
    ]
    is_kept = bool(unscored and output and output.exists())  # Part of a result never replaces a whole one.
    if output and not is_kept:
        terminal.write(getattr(result, _EXPORTS[output.suffix.lower()])(), output)
    if unscored:
        raise PostagError(f"No score for: {', '.join(unscored)}." + f" {output} is unchanged." * is_kept)


def _group_files_by_label(flag: str, assignments: list[str]) -> dict[str, list[Path]]:
    files = defaultdict(list)
    for assignment in assignments:
        label, _, file = assignment.partition("=")
        if not (label and file):
            raise InputError(f"{flag} takes LABEL=FILE, not {assignment!r}.")
        files[label].append(Path(file).expanduser())
    return files


def _create_taggers(
    names: list[str], model_files: dict[str, list[Path]], settings: dict[str, Any]
) -> tuple[list[Tagger], dict[str, Tagger]]:
    """Return the untrained taggers and the loaded models, each with the `settings` that it accepts.

    A key such as `hmm.order` is for one tagger or model. A model accepts only its `tagging_settings`.
    """
    valid_keys: dict[str, None] = {}

    def select_settings(label: str, accepted: list[str]) -> dict[str, Any]:
        keys = {key: name for name in accepted for key in (name, f"{label}.{name}")}
        valid_keys.update(dict.fromkeys(keys))
        return {name: settings[key] for key, name in keys.items() if key in settings}

    models = {}
    for label, (path, *other_paths) in model_files.items():
        if other_paths:
            raise InputError(f"--model has the label {label!r} twice. Give each model its own label.")
        model = load_tagger(path)
        accepted = [name for name in model.setting_names() if name in model.tagging_settings]
        selected = select_settings(label, accepted)
        models[label] = load_tagger(path, **selected) if selected else model
    untrained = [
        make_tagger(name, **select_settings(name, tagger_class(name).setting_names())) for name in names
    ]
    for key in settings.keys() - valid_keys:
        raise unknown_name("setting", key, valid_keys)
    return untrained, models
