"""The explorer page, against the corpus and the taggers themselves."""

import pytest

import postag_lib as pt
from postag_lib import study
from postag_lib.corpora import nltk_package
from postag_lib.study.running import default_taggers

pytestmark = [pytest.mark.site, pytest.mark.slow]

EXPLORER = "docs/explorer.html"


@pytest.fixture(scope="module")
def entries(data):
    return data["sentences"]


def offered(page):
    return page.eval_on_selector_all("#sentence option", "options => options.map(o => o.value - 1)")


def state(page):
    """What the controls say, and what is shown for them."""
    choices = [page.input_value(name) for name in ("#first", "#second", "#genre", "#sentence", "#text")]
    shown = [page.inner_text(name) for name in ("#tally", "#disagreements", "#view", "#tagged")]
    return [*choices, page.is_checked("#only-disagreements"), offered(page), *shown]


def test_it_has_every_tagger(entries):
    assert sorted(label.rstrip("*") for label in entries[0]["tags"]) == sorted(default_taggers())
    assert "bilstm-vectors*" in entries[0]["tags"]


def test_the_sentences_are_mascs_and_the_tags_are_the_taggers(entries):
    from nltk.corpus import masc_tagged

    nltk_package("masc_tagged")
    blog = list(masc_tagged.tagged_sents(categories="blog"))
    shown = [list(zip(entry["words"], entry["gold"])) for entry in entries if entry["genre"] == "blog"]
    assert len(entries) >= 200 and shown and all(sentence in blog for sentence in shown)
    crf = study.cached("crf", pt.load_corpus("penn"))
    assert crf.predict(entry["words"] for entry in entries) == [entry["tags"]["crf"] for entry in entries]


def test_the_filter_keeps_just_the_sentences_where_two_taggers_disagree(page, site, entries):
    page.goto((site / EXPLORER).as_uri())  # It needs no server.
    assert offered(page) == list(range(len(entries)))
    page.select_option("#first", "brill")
    page.select_option("#second", "perceptron")
    page.check("#only-disagreements")
    differing = [
        i for i, entry in enumerate(entries) if entry["tags"]["brill"] != entry["tags"]["perceptron"]
    ]
    assert offered(page) == differing and 1 < len(differing) < len(entries)

    page.click("#next")
    entry = entries[differing[1]]
    assert page.input_value("#sentence") == str(differing[1] + 1)
    pairs = zip(entry["tags"]["brill"], entry["tags"]["perceptron"])
    assert page.locator("#disagreements li").count() == sum(a != b for a, b in pairs)
    wrong = [tag for tags in entry["tags"].values() for tag, gold in zip(tags, entry["gold"]) if tag != gold]
    assert sorted(page.locator("#view .wrong").all_inner_texts()) == sorted(f"[{tag}]" for tag in wrong)

    page.select_option("#second", "brill")
    assert offered(page) == [] and page.inner_text("#view") == "No sentence to show."
    assert page.is_disabled("#next") and page.is_disabled("#previous")


def test_a_genre_narrows_the_sentences_and_the_tally(page, address, entries):
    page.goto(address + EXPLORER)
    page.select_option("#genre", "fiction")
    fiction = [i for i, entry in enumerate(entries) if entry["genre"] == "fiction"]
    assert offered(page) == fiction
    pairs = [pair for i in fiction for pair in zip(entries[i]["tags"]["hmm"], entries[i]["tags"]["crf"])]
    assert f"disagree on {sum(a != b for a, b in pairs)} of {len(pairs)} tokens" in page.inner_text("#tally")


@pytest.mark.parametrize("served", [True, False])
def test_back_reloading_and_a_copied_address_restore_every_choice(page, site, address, served):
    page.goto(address + EXPLORER if served else (site / EXPLORER).as_uri())
    untouched = state(page)
    page.select_option("#first", "brill")
    page.select_option("#second", "perceptron")
    page.select_option("#genre", "blog")
    page.check("#only-disagreements")
    page.click("#next")
    page.fill("#text", "Dogs & cats #1 bark?")
    chosen, link = state(page), page.url
    assert all(now != before for now, before in zip(chosen, untouched))

    page.click("article a[href^='tagsets.html']")
    page.wait_for_url("**/tagsets.html*")
    page.go_back()
    assert state(page) == chosen
    page.click("article p a[href='#your-own-sentence']")  # Back within the page loads nothing afresh.
    page.select_option("#first", "hmm")
    page.go_back()
    page.wait_for_function("first.value === 'brill'")
    assert state(page) == chosen
    page.reload()
    assert state(page) == chosen
    page.goto("about:blank")
    page.goto(link)
    assert state(page) == chosen


def test_an_address_with_unknown_choices_gives_the_defaults(page, address):
    page.goto(address + EXPLORER)
    untouched = state(page)
    page.goto(address + EXPLORER + "?first=gone&second=&genre=poems&sentence=9999")
    assert state(page) == untouched


def test_the_compared_taggers_come_first_and_a_tap_explains_a_tag(page, address, entries):
    page.goto(address + EXPLORER + "?first=perceptron&second=brill")
    cells = page.locator("#view .aligned > div").first.locator("[data-label]")
    rows = cells.evaluate_all("cells => cells.map(c => [c.dataset.label, c.classList.contains('compared')])")
    assert rows[:3] == [["corpus", False], ["perceptron", True], ["brill", True]]
    assert len(rows) == len(entries[0]["tags"]) + 1 and not any(marked for _, marked in rows[3:])

    full_stop, shown = (
        page.locator("#view [data-label=corpus]").last,
        "c => getComputedStyle(c, '::after').content",
    )
    assert full_stop.evaluate(shown) == "none"
    full_stop.tap()
    assert full_stop.evaluate(shown) == '".: End of a sentence"'


def test_every_penn_tag_has_a_meaning(data):
    assert data["meanings"].keys() >= {tag for s in pt.load_corpus("penn").train for _, tag in s}


def test_words_and_tags_stay_text(page, address, book):
    word, tag = "</script><u>&amp;$x$", "<u>"
    taggers = [pt.make_tagger(name).fit([[(word, t)]]) for name, t in [("hmm", tag), ("crf", "NN")]]
    hmm = book.explorer.small_hmm.train([[(word, tag)]], {tag})
    script = book.explorer.script({"<u>": [[(word, "NN")]]}, taggers, hmm)
    page.route("**/explorer-data.js*", lambda route: route.fulfill(body=script))
    page.goto(address + EXPLORER)
    page.fill("#text", word)
    assert all(word in page.inner_text(part) for part in ("#view", "#sentence", "#disagreements"))
    assert f"[{tag}]" in page.inner_text("#view") and tag in page.inner_text("#tagged")
    assert page.locator("article u").count() == 0
