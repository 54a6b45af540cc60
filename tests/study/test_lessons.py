"""Folded cells, handouts, papers and links to source files."""

import re
from pathlib import Path

import jupytext
import nbformat
import pytest
from jupytext.combine import combine_inputs_with_outputs
from pybtex.database import parse_file

from postag_lib import display, make_tagger
from postag_lib.errors import InputError
from postag_lib.evaluation import score
from postag_lib.study.notebooks.folding import fold_for_book
from postag_lib.study.notebooks.handouts import handout, write_handouts
from postag_lib.study.notebooks.pairing import write_clean
from postag_lib.study.notebooks.reuse import code_of
from postag_lib.study.notebooks.runner import lessons

ROOT = Path(__file__).parents[2]
LESSON = '''# %% [markdown]
# # Doubling, as in [the library](../postag_lib/lattice.py)


# %% tags=["blank"]
class Doubler:
    def __init__(self):
        self.factor = 2

    def double(self, x):
        """Return twice x."""
        # A hint that gives it away.
        return self.factor * x


# %% tags=["check"]
assert Doubler().double(4) == 8

# %% tags=["hide-input"]
print("A figure")

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# It is six.

# %% tags=["solution"]
Doubler().double(3)
'''


@pytest.fixture
def lesson():
    return jupytext.reads(LESSON, "py:percent")


def tags_of(cell):
    return cell.metadata.get("tags", [])


def test_jupyterlab_finds_the_folds_in_a_pair_whose_source_has_only_tags(lesson, tmp_path):
    write_clean(lesson, tmp_path / "lesson.ipynb")
    written = nbformat.read(tmp_path / "lesson.ipynb", as_version=4)
    assert jupytext.writes(written, fmt="py:percent") == LESSON
    opened = combine_inputs_with_outputs(jupytext.reads(LESSON, "py:percent"), written, "py:percent")
    folds = [sorted(cell.metadata.get("jupyter", {})) for cell in opened.cells]
    assert folds == [[], [], *[["source_hidden"]] * 3, ["outputs_hidden", "source_hidden"]]


def test_the_book_folds_checks_plots_and_solutions(lesson):
    for cell in lesson.cells:
        fold_for_book(cell)
    assert [i for i, cell in enumerate(lesson.cells) if "hide-cell" in tags_of(cell)] == [2, 5]
    assert re.fullmatch(
        r"<details><summary>Solution 1</summary>\s+It is six.\s+</details>", lesson.cells[4].source
    )


def test_a_handout_gives_nothing_away(lesson):
    text = jupytext.writes(handout(lesson), fmt="py:percent")
    assert "Return twice x." in text and "self.factor = 2" in text and "(../../postag_lib/lattice.py)" in text
    assert not re.search(r"factor \* x|hint|six|double\(3\)", text)


def test_a_handout_tells_a_right_answer_from_a_wrong_one_and_from_none(lesson, capsys):
    code = "\n".join(cell.source for cell in handout(lesson).cells if cell.cell_type == "code")
    with pytest.raises(NotImplementedError):
        exec(code, {})
    with pytest.raises(AssertionError):
        exec(re.sub("raise .*", "return x + 2", code), {})
    assert capsys.readouterr().out == ""
    exec(re.sub("raise .*", "return x + x", code), {})
    assert capsys.readouterr().out.startswith("Right: double.")


def test_every_lesson_has_a_valid_handout(tmp_path):
    write_handouts(lessons(), tmp_path)
    for source in lessons():
        nbformat.validate(nbformat.read(tmp_path / f"{source.stem}.ipynb", as_version=4))


@pytest.mark.parametrize("source", lessons(), ids=lambda source: source.stem)
def test_each_blank_has_something_to_write_and_a_check_of_its_own(source):
    cells = [cell for cell in handout(jupytext.read(source)).cells if cell.cell_type == "code"]
    blanks = [i for i, cell in enumerate(cells) if "blank" in tags_of(cell)]
    assert [i - 1 for i, cell in enumerate(cells) if "check" in tags_of(cell)] == blanks
    for i in blanks:
        compile(cells[i].source, source.stem, "exec")
        assert "raise NotImplementedError" in cells[i].source and "assert" in cells[i + 1].source


def test_links_to_source_files_resolve():
    text = "".join(source.read_text(encoding="utf-8") for source in lessons())
    paths = re.findall(r"\]\(\.\./(postag_lib/.*?)\)", text)
    assert len(paths) > 10
    assert [path for path in paths if not (ROOT / path).is_file()] == []


def test_tags_from_scratch_are_scored_as_a_tagger_is():
    train = [[("a", "DT"), ("can", "NN")], [("we", "PRP"), ("can", "MD")], [("a", "DT"), ("tin", "NN")]]
    dev = [[("a", "DT"), ("can", "MD"), ("rusts", "VBZ"), ("fast", "NN")]]
    ours = score(dev, [["DT", "NN", "NN", "NN"]], train)
    assert (ours.known_accuracy, ours.unknown_accuracy, ours.ambiguous_accuracy) == (0.5, 0.5, 0)
    table = display.score_table({"ours": ours, "library": make_tagger("most-frequent").fit(train)}, dev)
    assert len({tuple(line.split()[-5:]) for line in table.text.splitlines()[-2:]}) == 1


def test_papers_are_listed_oldest_first():
    first, second = repr(display.papers("lafferty2001", "brants2000")).split("\n")
    assert first.startswith("- T. Brants (2000). TnT")
    assert second.startswith("- J. Lafferty, A. McCallum and F. Pereira (2001). Conditional")


def test_every_entry_can_be_listed_and_an_unknown_key_is_named():
    keys = list(parse_file(ROOT / "docs" / "references.bib").entries)
    assert display.papers(*keys).html.count("<li>") == len(keys)
    with pytest.raises(InputError, match="brants200"):
        display.papers("brants200")


def test_the_glossary_links_to_sections_that_exist():
    glossary = (ROOT / "docs" / "glossary.md").read_text(encoding="utf-8")
    links = re.findall(r"notebooks/(\w+)\.ipynb#([^)]+)", glossary)
    assert len(links) > 10
    for name, anchor in links:
        source = (ROOT / "notebooks" / "src" / f"{name}.py").read_text(encoding="utf-8")
        headings = re.findall(r"^# #+ (.*)", source, re.MULTILINE)
        assert anchor in [re.sub(r"[^\w\- ]", "", h.lower()).replace(" ", "-") for h in headings], name


def test_a_later_lesson_gets_only_the_cells_marked_as_reused(tmp_path, monkeypatch):
    (folder := tmp_path / "notebooks" / "src").mkdir(parents=True)
    marked = LESSON.replace('["blank"]', '["blank", "reused"]') + "\n# %%\nraise AssertionError\n"
    (folder / "01_doubling.py").write_text(marked, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    assert code_of("01_doubling").Doubler().double(5) == 10
