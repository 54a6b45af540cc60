"""Streaming each input file through the workers to its output file."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import chain, groupby
from pathlib import Path

from postag_lib.cli import terminal
from postag_lib.cli.tagging.job import TaggingJob, Task
from postag_lib.cli.tagging.workers import map_ordered
from postag_lib.errors import InputError
from postag_lib.files import replacing
from postag_lib.formats import strip_compression_suffix, wrap_parse_errors
from postag_lib.formats.chunks import Chunk
from postag_lib.formats.reading import iter_chunks
from postag_lib.formats.registry import detect_format
from postag_lib.formats.source import Source
from postag_lib.formats.streams import BOM
from postag_lib.formats.writing import number_sentences


@dataclass(eq=False)
class _Output:
    path: Path | None
    encoding: str
    has_bom: bool
    notice: str


@dataclass
class TaggingRun:
    """One run of `postag tag`. `reader` has the options for reading each file of `input`."""

    job: TaggingJob
    input: str
    reader: Source
    output: Path | None
    output_format: str | None
    #: The model, and other files that are read but not tagged.
    other_inputs: list[str | Path]

    def execute(self, jobs: int | None, quiet: bool, show_progress: bool) -> None:
        """Tag every file. No output is replaced until all are written."""
        stems = self._list_files()
        inputs = terminal.identities([*stems, *self.other_inputs])
        size = sum(Path(file).stat().st_size for file in stems if Path(file).is_file()) or None
        outputs: deque[_Output] = deque()  # One for each pending task.

        def iter_tasks(on_read: Callable[[int], None]) -> Iterator[Task]:
            for file, stem in stems.items():
                for output, task in self._iter_tasks(file, stem, on_read):
                    if task.is_first:
                        terminal.check_output(output.path, known=inputs)
                    outputs.append(output)
                    yield task

        with (
            terminal.progress("Tagging", quiet or not show_progress, size) as on_read,
            ExitStack() as temporaries,
            closing(map_ordered(self.job, iter_tasks(on_read), jobs)) as results,
        ):
            for output, group in groupby(results, lambda _: outputs.popleft()):
                terminal.say(output.notice, quiet or not output.notice)
                temporary = output.path and temporaries.enter_context(replacing(output.path))
                with terminal.opened_for_writing(temporary, output.encoding) as write:
                    write(BOM.encode() * output.has_bom)
                    for piece in number_sentences(chain.from_iterable(group)):
                        write(piece)

    def _list_files(self) -> dict[str, Path | None]:
        """List the files to tag. Those of a directory map to their outputs' paths, without an extension."""
        directory = Path(self.input)
        if self.input == terminal.STANDARD_STREAM or not directory.is_dir():
            terminal.check_output(self.output, self.input, *self.other_inputs)
            return {self.input: None}
        if self.output is None or (self.output.exists() and not self.output.is_dir()):
            raise InputError(f"{directory} is a directory, so name a directory for the output with -o.")
        others = terminal.identities(self.other_inputs)
        paths = [path for path in sorted(directory.rglob("*")) if path.is_file()]
        files = [
            path.relative_to(directory) for path in paths if others.isdisjoint(terminal.identities([path]))
        ]
        files = [file for file in files if not any(part.startswith(".") for part in file.parts)]
        if not files:
            raise InputError(f"{directory} has no files to tag.")
        stems = {file: strip_compression_suffix(file).with_suffix("") for file in files}
        counts = Counter([*files, *(stem for file, stem in stems.items() if stem != file)])
        # a.txt beside a.md keeps its extension.
        return {
            str(directory / f): self.output / (f if counts[stem] > 1 else stem) for f, stem in stems.items()
        }

    def _iter_tasks(
        self, file: str, stem: Path | None, on_read: Callable[[int], None]
    ) -> Iterator[tuple[_Output, Task]]:
        source = replace(self.reader, name="standard input" if file == terminal.STANDARD_STREAM else file)
        with wrap_parse_errors(source.name), terminal.opened_input(file) as stream:
            format = detect_format(source.open(stream, on_read))
            chunks = iter_chunks(source, format, self.job.tagger.splitter_, self.job.tag_columns)
            for index, chunk in enumerate(chunks):
                if index == 0:
                    output = self._create_output(source, format, chunk, stem)
                yield output, Task(chunk, self.output_format, index == 0)

    def _create_output(self, source: Source, input_format: str, chunk: Chunk, stem: Path | None) -> _Output:
        own = chunk.get_own_format(self.output_format)
        own = own if own and self.output_format in (None, own.name) else None
        extension = (own.name or source.suffix[1:] or "txt") if own else self.output_format or "tsv"
        path = (
            self.output if stem is None else Path(f"{stem}.{'jsonl' if extension == 'json' else extension}")
        )
        notice = (
            "" if source.format else f"Reading {source.name} as {input_format}. To override, set --format."
        )
        if own and own.is_verbatim:
            return _Output(path, source.encoding or "utf-8", source.has_bom, notice)
        return _Output(path, "utf-8", extension == "csv" and bool(path), notice)  # Excel needs the BOM.
