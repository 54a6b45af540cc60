"""One look for every figure, and one way to show it."""

import io
from typing import Any

import matplotlib.pyplot as plt
from cycler import cycler
from matplotlib.figure import Figure
from PIL import Image

from postag_lib.errors import InputError
from postag_lib.study.export import html_text
from postag_lib.taggers import tagger_class, tagger_names

OKABE_ITO = {
    "blue": "#0072B2",
    "orange": "#E69F00",
    "green": "#009E73",
    "red": "#D55E00",
    "purple": "#CC79A7",
    "sky": "#56B4E9",
    "black": "#000000",
    "yellow": "#F0E442",
}
_FAMILY_COLOURS = {
    "baseline": "#888888",  # Grey stands in for yellow, which is too faint on white.
    "brill": OKABE_ITO["orange"],
    "tree": OKABE_ITO["green"],
    "hmm": OKABE_ITO["sky"],
    "crf": OKABE_ITO["blue"],
    "perceptron": OKABE_ITO["purple"],
    "recurrent": OKABE_ITO["red"],
    "ensemble": "#5B2C83",  # The palette has no colour left.
    "pretrained": OKABE_ITO["black"],
}
_OTHER_COLOUR = "#8C6D31"
_MARKERS = "os^DvPX*"
_STYLE = {
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.prop_cycle": cycler(color=list(OKABE_ITO.values())),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "figure.dpi": 120,
    "figure.facecolor": "white",
    "font.size": 10,
    "grid.color": "#EAEAEA",
    "image.cmap": "viridis",
    "legend.frameon": False,
}


def colour(name: str) -> str:
    """Return the colour of a family, or of a tagger's family."""
    return _FAMILY_COLOURS.get(_family(name), _OTHER_COLOUR)


def marker(name: str) -> str:
    """Return the marker that tells a tagger from the rest of its family."""
    members = [other for other in tagger_names() if _family(other) == _family(name)]
    return _MARKERS[members.index(name) % len(_MARKERS) if name in members else 0]


def plain(text: object) -> str:
    """Escape text so that Matplotlib does not read `$` as mathematics."""
    return str(text).replace("$", r"\$")


def figure(width: float = 7, height: float = 3.6, **options: Any) -> tuple[Figure, Any]:
    """Switch to the book's style and start a figure, as `plt.subplots` does. Sizes are in inches."""
    plt.style.use(_STYLE)
    options.setdefault("layout", "constrained")
    return plt.subplots(figsize=(width, height), **options)


def png(fig: Figure) -> bytes:
    """Draw a figure as a small PNG file."""
    drawn, small = io.BytesIO(), io.BytesIO()
    fig.savefig(drawn, format="png", dpi=120, bbox_inches="tight", facecolor="white")
    with Image.open(drawn) as image:
        image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(small, "png", optimize=True)
    return small.getvalue()


def show(fig: Figure, *, alt: str) -> None:
    """Show a figure in a notebook, as a small PNG. `alt` says what is plotted and what to notice."""
    from IPython.display import display

    if not (alt := " ".join(alt.split())):
        raise InputError("A figure needs alt text: what is plotted, and the pattern to notice.")
    display({"image/png": png(fig), "text/plain": alt}, metadata={"image/png": {"alt": alt}}, raw=True)
    plt.close(fig)
    # Viewers built on nbconvert's lab template drop an image's alt text, so it also follows as text.
    in_words = f"<details><summary>The figure in words</summary>{html_text(alt)}</details>"
    display({"text/html": in_words}, raw=True)


def _family(name: str) -> str:
    return tagger_class(name).family if name in tagger_names() else name
