"""What a reader can download: each notebook, and the whole source as an archive."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from sphinx.application import Sphinx

ARCHIVE = "postag-study"
ARCHIVE_LINK = f'<p><a href="../{ARCHIVE}.zip" download>Download the source as a zip archive</a>.</p>'

# Named one by one, so that a corpus or a model left in the checkout is never published.
_FOLDERS = (".ci", ".github", "benchmarks", "docs", "notebooks", "postag_lib", "results", "scripts", "tests")
_FILES = (
    *(".gitattributes", ".gitignore", "CHANGELOG.md", "CITATION.cff", "LICENSE", "Makefile", "README.md"),
    *(".pre-commit-config.yaml", ".python-version", "data/README.md", "environment.yml", "pyproject.toml"),
    "uv.lock",
)
_CACHES = {"__pycache__", ".ipynb_checkpoints"}


def notebook_link(page: str) -> str:
    """Return the line that stands under a notebook's title."""
    return (
        f'<p class="download-notebook"><a href="{Path(page).name}.ipynb" download>Download this notebook</a>.'
        ' To run it, <a href="../docs/index.html#get-the-project">get the project</a>.</p>'
    )


def write(app: Sphinx) -> list[tuple[str, dict[str, str], str]]:
    """Put the files beside the pages. They add no page of their own."""
    root, site = Path(app.srcdir), Path(app.outdir)
    (site / "notebooks").mkdir(exist_ok=True)
    for notebook in root.glob("notebooks/*.ipynb"):
        shutil.copy(notebook, site / "notebooks")
    with ZipFile(site / f"{ARCHIVE}.zip", "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(_source_files(root)):
            archive.write(path, ARCHIVE / path.relative_to(root))
    return []


def _source_files(root: Path) -> Iterator[Path]:
    yield from (root / name for name in _FILES)
    for folder in _FOLDERS:
        yield from (p for p in (root / folder).rglob("*") if p.is_file() and _CACHES.isdisjoint(p.parts))
