"""The HMM that runs in the browser, against the library."""

import math
from itertools import pairwise

import pytest

import postag_lib as pt
from postag_lib.sentences import words_of

pytestmark = [pytest.mark.site, pytest.mark.slow]


@pytest.fixture(scope="module")
def hmm(book):
    return book.explorer.typing_model()


@pytest.fixture
def explorer(page, site):
    page.goto((site / "docs" / "explorer.html").as_uri())  # It needs no server.
    return page


def test_it_gives_the_librarys_tags(explorer, hmm):
    odd = [["constructor", "__proto__"], ["Éclairs", "zzzz", "𝐀b", "日本語", "🙂"], ["blorfed"]]
    # The page's own splitter would have written these quotes and brackets as MASC does.
    sentences = hmm.respeller_.sentences(words_of(pt.load_corpus("penn").dev) + odd)
    # The page has no normalization step, so drop the tag restriction that the library puts on unseen symbols.
    sentences = [list(map("".join, words)) for words in sentences]
    tag = "all => { const hmm = new Hmm(DATA.hmm); return all.map(words => hmm.trellis(words).tags) }"
    assert sum(word not in hmm.vocabulary_ for words in sentences for word in words) > 500
    assert explorer.evaluate(tag, sentences) == hmm.trellis(sentences).best_tags()


@pytest.mark.parametrize(
    "text",
    [
        "They plan to watch a new play.",
        "Mr. Lee can't open it, and they're sure that she blorfed the wugs!",
        "It’s Ann's well-known trick (in the U.S. at least): 1,000 pens for 3.50 euros?",
    ],
)
def test_typed_text_is_split_and_tagged_as_by_the_library(explorer, hmm, text):
    explorer.fill("#text", text)
    (expected,) = hmm.tag_text(text.replace("’", "'"))
    columns = explorer.locator("#tagged .aligned > div").all_inner_texts()
    assert [tuple(column.split()) for column in columns] == expected
    on_path = explorer.locator("#trellis g.best text:not(.score)").all_text_contents()
    assert on_path == ["<s>", *(tag for _, tag in expected), "<s>"]


def test_the_last_cell_holds_the_joint_probability(explorer, hmm):
    tagged = hmm.tag_text(explorer.input_value("#text"))[0]
    path = [-1, *(hmm.tags_.index(tag) for _, tag in tagged), -1]
    rows, log_A = hmm.transitions_
    uses = {tag: sum(n for (_, t), n in hmm.counts_.items() if t == tag) for _, tag in tagged}
    joint = sum(log_A[rows[0, s], t] for s, t in pairwise(path))
    joint += sum(math.log(hmm.counts_[word, tag] / uses[tag]) for word, tag in tagged)
    assert explorer.locator("#trellis .score").last.text_content() == f"−{-joint:.1f}"


def test_it_fills_word_by_word_and_then_shows_the_path(page, site):
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    page.goto((site / "docs" / "explorer.html").as_uri())
    page.fill("#text", "They book flights")
    page.press("#text", "Enter")
    empty = []
    for _ in range(5):
        assert page.locator("#trellis .best").count() == 0
        empty.append(page.locator("#trellis .empty").count())
        page.clock.run_for(1100)
    assert empty == sorted(set(empty), reverse=True) and empty[-1] == 0
    assert page.locator("#trellis g.best").count() == 5

    page.locator("#trellis g.best").nth(2).tap()
    assert page.inner_text("#narration").startswith("“book” as ")
    page.fill("#text", " ")
    assert page.locator("#trellis *").count() == 0 and "Type a sentence" in page.inner_text("#narration")
