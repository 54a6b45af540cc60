"""Every page of the built book, as files and in a browser."""

import re
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlsplit
from zipfile import ZipFile

import pytest

import postag_lib as pt
from postag_lib import display
from postag_lib.taggers import tagger_class

pytestmark = [pytest.mark.site, pytest.mark.slow]

ROOT = Path(__file__).parents[2]
SOURCES = ("README.md", "CHANGELOG.md", "data/README.md", "docs/*.md", "notebooks/*.ipynb")
PAGES = sorted(
    path.relative_to(ROOT).with_suffix(".html").as_posix() for names in SOURCES for path in ROOT.glob(names)
)
A4 = {"width": 718, "height": 1047}  # In CSS pixels, within margins of 1 cm.
FAULTS = Path(__file__).with_name("faults.js").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def parsed(site):
    from bs4 import BeautifulSoup

    paths = (path for path in site.rglob("*.html") if not path.relative_to(site).parts[0].startswith("_"))
    return {path: BeautifulSoup(path.read_bytes(), "html.parser") for path in paths}


def test_every_link_image_and_script_is_in_the_book(site, parsed):
    anchors = {path: {"", *(tag["id"] for tag in soup.select("[id]"))} for path, soup in parsed.items()}
    broken = []
    for path, soup in parsed.items():
        for tag in soup.select("[href], [src]"):
            url = urlsplit(tag.get("href", tag.get("src")))
            if (url.scheme and tag.name == "a") or (url.scheme == "data" and tag.name == "img"):
                continue
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            exists = not url.netloc and target.is_relative_to(site) and target.is_file()
            if not exists or unquote(url.fragment) not in anchors.get(target, {""}):
                broken.append((path.name, url.geturl()))
    assert broken == []


def test_next_leads_through_every_page_with_the_notebooks_in_order(site, parsed):
    visited = [site / "docs" / "index.html"]
    while link := parsed[visited[-1]].select_one("a.next-page"):
        visited.append((visited[-1].parent / link["href"]).resolve())
    names = [path.relative_to(site).as_posix() for path in visited]
    assert sorted(names) == PAGES
    assert [n for n in names if "notebooks/" in n] == [n for n in PAGES if "notebooks/" in n]


def test_the_api_reference_has_every_public_name_and_tagger(site, parsed):
    documented = {tag.text for tag in parsed[site / "docs" / "api.html"].select(".sig-name")}
    assert {*pt.__all__, *(tagger_class(name).__name__ for name in pt.tagger_names())} - documented == set()


@pytest.mark.parametrize("name", PAGES)
def test_a_page_reads_well_on_a_phone_and_on_paper(page, address, name):
    page.goto(address + name)
    assert page.evaluate(FAULTS) == []
    page.emulate_media(media="print")
    page.set_viewport_size(A4)
    assert page.evaluate(FAULTS) == []


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        ('<img alt="A figure" src="data:,">', "broken image"),
        (r"<p>$\alpha$</p>", "raw TeX"),
        ('<span class="math">x</span>', "not typeset"),
        (r'<span class="math">\(\nosuchcommand\)</span>', "bad TeX"),
        (r'<span class="math">\(x^1^2\)</span>', "bad TeX"),
        (f"<table><tr><td>{'wide' * 50}</td></tr></table>", "off the screen"),
        (f"<pre>{'wide ' * 50}</pre>", "off the screen"),
        ('<div class="math" style="font-size: 6px">x</div>', "too small"),
    ],
)
def test_the_page_check_notices(page, address, html, fault):
    page.goto(address + "notebooks/00_corpora.html")
    spoil = """async (html) => {
        await MathJax.startup.promise;
        document.querySelector("article").insertAdjacentHTML("beforeend", html);
        await MathJax.typesetPromise();
    }"""
    page.evaluate(spoil, html)
    assert any(found.startswith(fault) for found in page.evaluate(FAULTS))


def test_the_front_door_opens_the_contents(page, address):
    page.goto(address)
    page.wait_for_url("**/docs/index.html")
    assert page.locator("article a[href$='00_corpora.html']").count()


def test_search_finds_a_lesson(page, address):
    page.goto(address + "search.html?q=chunker")
    page.locator("ul.search a[href*='23_applications']").first.click()
    page.wait_for_url("**/23_applications.html*")
    assert "chunker" in page.inner_text("article")


def test_search_excerpts_have_no_tex(page, address):
    page.goto(address + "search.html?q=emission")
    page.wait_for_selector("ul.search li:has(a[href*='04_hmm']) .context")
    page.wait_for_load_state("networkidle")
    assert not re.search(r"\\[(a-z\[]", page.inner_text("ul.search"))


def test_the_front_page_has_the_readmes_chart_findings_and_ranking(site, parsed):
    front, overview = (parsed[site / name].article for name in ("docs/index.html", "README.html"))
    assert front.img["alt"] == overview.img["alt"]
    for part in ("#main-findings ul", "#the-ranking table"):
        assert front.select_one(part).text == overview.select_one(part).text


def test_a_lesson_downloads_as_committed(page, address):
    page.goto(address + "notebooks/04_hmm.html")
    with page.expect_download() as download:
        page.click("text=Download this notebook")
    assert download.value.path().read_bytes() == (ROOT / "notebooks" / "04_hmm.ipynb").read_bytes()


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="This copy is not a git checkout.")
def test_the_archive_has_every_tracked_file_and_nothing_ignored(site):
    def listed(*options):
        return set(subprocess.check_output(["git", "ls-files", *options], cwd=ROOT, text=True).splitlines())

    with ZipFile(site / "postag-study.zip") as archive:
        names = {name.removeprefix("postag-study/") for name in archive.namelist()}
    assert listed() - listed("--deleted") - names == set()
    assert names - listed("--cached", "--others", "--exclude-standard") == set()


def test_wrapped_code_keeps_its_indentation_and_copies_as_written(page, address):
    blocks = re.findall(r"```python\n(.*?)\n```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.DOTALL)
    page.context.grant_permissions(["clipboard-read"])
    page.goto(address + "docs/python.html")
    block = page.locator(".highlight", has_text="class LastLetters")
    block.locator(".copybtn").click()
    assert page.evaluate("navigator.clipboard.readText()") == next(
        b for b in blocks if "class LastLetters" in b
    )

    starts = """line => {
        const boxes = [...line.children].flatMap((token) => [...token.getClientRects()]);
        return [boxes[0].left, ...boxes.filter((box) => box.top > boxes[0].top + 5).map((box) => box.left)];
    }"""
    first, *wrapped = block.locator(".code-line", has_text="self.tag_of_ =").evaluate(starts)
    assert wrapped and min(wrapped) > first


def test_an_example_keeps_each_tag_under_its_word_when_it_wraps(page, address):
    page.goto(address + "notebooks/04_hmm.html")
    assert page.locator(".aligned").count() and not page.locator("pre.tex2jax_ignore").count()
    words = [f"word{i}" for i in range(30)]
    gold, ours = [f"G{i}" for i in range(30)], [f"G{i}" for i in range(29)] + ["X"]
    redraw = """html => {
        const box = document.querySelector("article").appendChild(element("div", { innerHTML: html }));
        realign(box.querySelector("pre"));
        return [...box.querySelectorAll(".aligned > div")].map((column) => column.innerText.split("\\n"));
    }"""
    view = display.tagged(list(zip(words, gold)), {"our tagger": ours})
    assert page.evaluate(redraw, view.html) == [list(c) for c in zip(words, gold, [*ours[:-1], "[X]"])]


def test_a_figure_can_be_enlarged(page, address):
    page.goto(address + "docs/index.html")
    page.locator("article img").first.tap()
    assert page.locator("dialog img").bounding_box()["width"] > 2 * page.viewport_size["width"]
    page.click("dialog button")
    page.wait_for_selector("dialog", state="detached")
