"""The commands. Each imports what it needs as it runs, so that `--help` and `tag` start quickly."""

import json
from typing import Annotated

import typer

from postag_lib.cli import auditing, comparing, options, scoring, terminal, training
from postag_lib.cli.tagging import command as tagging
from postag_lib.taggers import tagger_class, tagger_names

app = typer.Typer(
    help="Compare, train and use part-of-speech taggers.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib.metadata import version

        terminal.write(f"postag {version('postag-lib')}")
        raise typer.Exit


@app.callback()
def prepare_command(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Record the flag of each parameter of the invoked command in `context.obj`, for error messages."""
    command = context.command.commands[context.invoked_subcommand]  # type: ignore[attr-defined]
    for parameter in command.params:
        for flag in parameter.opts:
            if flag.startswith("--"):
                context.obj[flag.removeprefix("--").replace("-", "_")] = flag


def _examples(*lines: str) -> str:
    return "\n\n".join(["Examples:", *lines])


app.command(epilog=_examples(*comparing.EXAMPLES))(comparing.compare)
app.command(epilog=_examples(*training.EXAMPLES))(training.train)
app.command(epilog=_examples(*tagging.EXAMPLES))(tagging.tag)
app.command(epilog=_examples(*scoring.EXAMPLES))(scoring.evaluate)
app.command(epilog=_examples(*auditing.EXAMPLES))(auditing.audit)


@app.command("list")
def list_taggers(plugins: options.Plugins = None, as_json: options.Json = False) -> None:
    """List the taggers and their settings."""
    settings = {name: tagger_class(name).setting_names() for name in tagger_names()}
    rows = (f"{name:<16}{', '.join(own)}" for name, own in settings.items())
    terminal.write(json.dumps(settings, indent=2) if as_json else "\n".join(rows))
