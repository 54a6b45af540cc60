"""Where downloads and caches go: into a checkout, or else the user's cache folder."""

import os
from pathlib import Path

from platformdirs import user_cache_path

_ROOT = Path(__file__).resolve().parents[2]


def checkout(near: Path | None = None) -> Path | None:
    """Find the copy of the study that `near` lies in, or else the one that this package lies in."""
    folders = (near, *near.parents, _ROOT) if near else (_ROOT,)
    return next((folder for folder in folders if (folder / "notebooks" / "src").is_dir()), None)


def data_folder() -> Path:
    """The folder for downloaded corpora."""
    return (checkout() or user_cache_path("postag")) / "data"


def cache_folder() -> Path:
    """The folder for what can be computed again, such as trained models."""
    return root / ".cache" if (root := checkout()) else user_cache_path("postag") / "cache"


def corpus_folders() -> list[Path]:
    """The folders in which to look for a named corpus, the user's own first."""
    own = os.environ.get("POSTAG_CORPORA")
    return [Path(own).expanduser(), data_folder()] if own else [data_folder()]
