import io
from html.parser import HTMLParser
from itertools import combinations

import matplotlib
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import postag_lib as pt
from postag_lib import corpora, display
from postag_lib.errors import InputError

matplotlib.use("agg")

TRAIN = [[("a", "DT"), ("can", "NN")], [("We", "PRP"), ("can", "MD"), ("can", "MD"), (".", ".")]]
CORPUS = pt.Corpus("toy", TRAIN, [], TRAIN)
AWKWARD = "<script>$\\frac$"


def parsed(view):
    """Return the elements and the pieces of text that a browser would find."""
    elements, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, _: elements.append(tag)
    parser.handle_data = texts.append
    parser.feed(view.html)
    return elements, texts


def test_tags_line_up_and_mistakes_are_marked_without_colour():
    tagger = pt.make_tagger("most-frequent").fit(TRAIN)
    assert display.tagged(TRAIN[0], {"mine": tagger}).text.splitlines()[1:] == [
        "       a  can",
        "corpus DT NN",
        "mine   DT [MD]",
    ]
    assert "see “can”" in display.mistakes(tagger, TRAIN).text
    assert display.mistakes(tagger, TRAIN, gold="DT").text == "No such mistake."


def test_a_long_sentence_wraps_and_loses_no_word():
    words = [f"word{i}" for i in range(200)]
    lines = display.tagged(words, {"t": ["X"] * 200}).text.splitlines()
    assert max(map(len, lines)) <= 84
    assert " ".join(lines[::3]).split() == words


def test_words_stay_text():
    sentence = display.tagged([(AWKWARD, "$")], {AWKWARD: [AWKWARD]}, title=AWKWARD)
    table = display.table(pd.DataFrame({AWKWARD: [AWKWARD]}, index=[AWKWARD]))
    for view in (sentence, table):
        elements, texts = parsed(view)
        assert "script" not in elements
        assert "".join(texts).count(AWKWARD) >= 3
    assert all(text.count("$") < 2 for text in parsed(table)[1])


def test_tables_show_shares_in_per_cent():
    view = display.table(pd.DataFrame({"accuracy": [0.5], "rate": [0.25], "n": [1200]}), percent=["rate"])
    assert view.text.split() == ["accuracy", "(%)", "rate", "(%)", "n", "50.00", "25.00", "1,200"]


def test_every_tagger_tags_typed_text(tmp_path, monkeypatch):
    monkeypatch.setattr(corpora, "cache_folder", lambda: tmp_path)
    lines = display.every_tagger("We can.", CORPUS, ["most-frequent"]).text.splitlines()
    assert [line.split() for line in lines[1:]] == [["We", "can", "."], ["most-frequent", "PRP", "MD", "."]]


def test_figures_draw_awkward_labels_and_carry_alt_text(monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda data, **options: shown.append((data, options)))
    comparison = pt.compare(CORPUS, {AWKWARD: "most-frequent"}, progress=False)
    heat = display.heat_map(pd.DataFrame({AWKWARD: [1.0, None]}, index=["$", AWKWARD]), annotate=".1f")
    for fig in (heat, display.ranking(comparison), display.accuracy_against(comparison, "model_megabytes")):
        shown.clear()
        display.show(fig, alt="What to\n notice.")
        data, options = shown[0]
        assert Image.open(io.BytesIO(data["image/png"])).width > 300
        assert options["metadata"] == {"image/png": {"alt": "What to notice."}}
    with pytest.raises(InputError, match="alt text"):
        display.show(heat, alt=" ")


def test_labels_of_close_points_do_not_overlap():
    fig, ax = display.figure()
    display.label_points(ax, {f"tagger {i}": (0.5 + i / 200, 0.5) for i in range(6)})
    fig.draw_without_rendering()
    boxes = [matplotlib.text.Text.get_window_extent(label) for label in ax.texts]
    assert len(boxes) == 6
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


@pytest.mark.parametrize("seed", range(3))
def test_in_a_crowd_no_label_sits_beside_another_point(seed):
    points = np.random.default_rng(seed).normal(0.5, 0.08, (20, 2))
    fig, ax = display.figure(8.5, 7)
    display.label_points(ax, {f"tagger {i}": tuple(point) for i, point in enumerate(points)})
    fig.draw_without_rendering()
    for i, label in enumerate(ax.texts):
        box = matplotlib.text.Text.get_window_extent(label).padded(8 * fig.dpi / 72)
        assert box.count_contains(ax.transData.transform(np.delete(points, i, axis=0))) == 0


def test_no_two_taggers_look_alike():
    own = [name for name in pt.tagger_names() if pt.make_tagger(name).family != "other"]
    assert len({(display.colour(name), display.marker(name)) for name in own}) == len(own)
