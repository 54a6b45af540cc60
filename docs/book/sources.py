"""A page for each source file that a lesson links to. Sphinx by itself would offer a download."""

import re
from collections.abc import Iterator
from pathlib import Path

from sphinx.application import Sphinx

_LINK = re.compile(r"\[([^\]]+)\]\(\.\./(postag_lib/[\w/]+\.py)\)")


def link_to_pages(markdown: str) -> str:
    """Point a lesson's links to source files at their pages."""
    return _LINK.sub(r'<a href="../\2.html">\1</a>', markdown)


def pages(app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
    """Yield each page's name, content and template."""
    root = Path(app.srcdir)
    lessons = "".join(path.read_text(encoding="utf-8") for path in root.glob("notebooks/*.ipynb"))
    for name in sorted({name for _, name in _LINK.findall(lessons)}):
        code = app.builder.highlighter.highlight_block((root / name).read_text(encoding="utf-8"), "python")
        yield name, {"title": name, "body": f"<h1>{Path(name).name}</h1>\n<p>{name}</p>\n{code}"}, "page.html"
