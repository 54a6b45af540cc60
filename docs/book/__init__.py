"""The Sphinx extension that fills in the generated parts of the book."""

import re
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx

from book import downloads, explorer, front_page, reference, sources
from postag_lib import load_corpus, study
from postag_lib.study.notebooks.folding import fold_for_book
from postag_lib.study.notebooks.pairing import alt_text, figures
from postag_lib.study.running import default_taggers

_EXPLORER_PAGE = "docs/explorer"


def setup(app: Sphinx) -> None:
    app.add_config_value("explorer_taggers", default_taggers(), "html")
    app.connect("source-read", _fill_in)
    app.connect("source-read", _prepare_notebook)
    app.connect("autodoc-process-docstring", reference.list_settings)
    app.connect("html-collect-pages", sources.pages)
    app.connect("html-page-context", _add_explorer)
    app.connect("html-page-context", _add_excerpts)
    app.connect("html-collect-pages", downloads.write)


def _fill_in(app: Sphinx, page: str, source: list[str]) -> None:
    """Replace marker comments, which GitHub hides."""
    if page == "docs/api":
        source[0] = source[0].replace("<!-- taggers -->", reference.taggers())
    elif page == _EXPLORER_PAGE:
        for name in ("explorer", "trellis"):
            controls = Path(__file__).with_name(f"{name}.html").read_text(encoding="utf-8")
            source[0] = source[0].replace(f"<!-- {name} -->", f"```{{raw}} html\n{controls}```")
    elif page == app.config.root_doc:
        app.env.note_dependency(readme := Path(app.srcdir, "README.md"))
        parts = front_page.parts(readme.read_text(encoding="utf-8")) | {"archive": downloads.ARCHIVE_LINK}
        for name, part in parts.items():
            source[0] = source[0].replace(f"<!-- {name} -->", part)


def _prepare_notebook(app: Sphinx, page: str, source: list[str]) -> None:
    """Number the title, put alt text and folds where myst-nb looks for them, and link files."""
    if page.startswith("notebooks/"):
        notebook = nbformat.reads(source[0], as_version=4)
        number, opening = int(Path(page).name.partition("_")[0]), notebook.cells[0]
        opening.source = re.sub(r"^# (\d+\. )?", f"# {number}. ", opening.source)
        opening.source = opening.source.replace("\n", f"\n\n{downloads.notebook_link(page)}\n\n", 1)
        for cell in notebook.cells:
            if alt := " ".join(map(alt_text, figures(cell))):
                cell.metadata["mystnb"] = {"image": {"alt": alt}}
            fold_for_book(cell)
            if cell.cell_type == "markdown":
                cell.source = sources.link_to_pages(cell.source)
        source[0] = nbformat.writes(notebook)


def _add_explorer(app: Sphinx, page: str, *_: Any) -> None:
    if page != _EXPLORER_PAGE:
        return
    corpus = load_corpus("penn")
    taggers = [study.cached(name, corpus) for name in app.config.explorer_taggers]
    data = Path(app.outdir, "_static", "explorer-data.js")
    data.parent.mkdir(exist_ok=True)
    script = explorer.script(explorer.sample(corpus), taggers, explorer.typing_model())
    data.write_text(script, encoding="utf-8")
    app.add_css_file("explorer.css", priority=900)
    for name in (data.name, "address.js", "explorer.js", "hmm.js", "trellis.js"):
        app.add_js_file(name, priority=900)  # After the scripts of every page.


def _add_excerpts(app: Sphinx, page: str, *_: Any) -> None:
    if page == "search":
        app.add_js_file("excerpts.js")
