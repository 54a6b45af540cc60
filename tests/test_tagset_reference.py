"""The tagset page explains every tag that the corpora use."""

import re
from pathlib import Path

import pytest

import postag_lib as pt
from postag_lib.corpora import nltk_package

PAGE = (Path(__file__).parents[1] / "docs" / "tagsets.md").read_text(encoding="utf-8")


def listed_under(heading):
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return {code.strip() for _, code in re.findall(r"(```|`)(.+?)\1", section)}


def tags_in(sentences):
    return {tag for sentence in sentences for _, tag in sentence}


@pytest.mark.parametrize(
    ("corpus", "heading"), [("penn", "Penn Treebank"), ("german", "Universal Dependencies")]
)
def test_whole_tags(corpus, heading):
    assert tags_in(pt.load_corpus(corpus).test) - listed_under(heading) == set()


def test_the_parts_of_browns_tags():
    listed = listed_under("Brown")
    parts = {part for tag in tags_in(pt.load_corpus("brown").train) for part in tag.split("+")}
    # The corpus has one slip, `WDT+BER+PP`.
    assert {part for part in parts if not {part, part.rstrip("$*")} & listed} == {"PP"}


def test_stts():
    german = pt.read_tagged(nltk_package("smultron") / "smultron_de_banana.xml")
    assert tags_in(german) - listed_under("STTS") <= {"--"}  # Its mark for a missing tag.
