"""The explorer's data: sentences of MASC with each tagger's tags, what the tags mean, and a small HMM."""

import json
import random
import re
from pathlib import Path

from nltk.corpus import masc_tagged

from book import small_hmm
from postag_lib import Corpus, Tagger
from postag_lib.corpora import nltk_package
from postag_lib.sentences import TaggedSentence, words_of

GENRES = (
    "newspaper",
    "journal",
    "essays",
    "fiction",
    "blog",
    "travel-guides",
    "technical",
    "govt-docs",
    "court-transcript",
    "face-to-face",
)
PER_GENRE = 30
LENGTHS = range(6, 19)  # Longer sentences take several screens.
# MASC tags quotation marks and sums of money in its own way, which would count against every tagger.
_PLAIN = re.compile(r"[A-Za-z0-9'.,:;?!-]+")


def sample(corpus: Corpus) -> dict[str, list[TaggedSentence]]:
    """Draw sentences of each genre that use only the corpus's tags, and that are not in the corpus."""
    nltk_package("masc_tagged")
    tagset = {tag for sentence in corpus.train for _, tag in sentence}
    seen = set(map(tuple, words_of(corpus.train + corpus.dev)))  # MASC has some of the same articles.
    chosen = {}
    for genre in GENRES:
        usable = {
            words: sentence
            for sentence in masc_tagged.tagged_sents(categories=genre)
            if len(sentence) in LENGTHS
            and sentence[-1][1] == "."  # Not a heading.
            and (words := tuple(word for word, _ in sentence)) not in seen
            and all(tag in tagset and _PLAIN.fullmatch(word) for word, tag in sentence)
        }
        chosen[genre] = random.Random(0).sample(list(usable.values()), PER_GENRE)
    return chosen


def meanings() -> dict[str, str]:
    """Read what each Penn tag means from the table in the manual."""
    page = (Path(__file__).parents[1] / "tagsets.md").read_text(encoding="utf-8")
    table = page.partition("\n## Penn Treebank")[2].partition("\n## ")[0]
    return {
        tag: meaning.replace("*", "")
        for tags, meaning in re.findall(r"^\| (`.*?) \| (.*?) \|", table, re.MULTILINE)
        for _, tag in re.findall(r"(`+) ?(\S+?) ?\1(?: |$)", tags)
    }


def typing_model() -> small_hmm.BigramHmm:
    """Train the model that the page carries. MASC's terms allow that; the Penn sample's are narrower."""
    nltk_package("masc_tagged")
    return small_hmm.train(masc_tagged.tagged_sents(), meanings())


def script(by_genre: dict[str, list[TaggedSentence]], taggers: list[Tagger], hmm: small_hmm.BigramHmm) -> str:
    """Return the data as a script: a page opened from disk may load one, but may not fetch JSON."""
    entries = []
    for genre, sentences in by_genre.items():
        predicted = {t.name + "*" * t.outside_data: t.predict(words_of(sentences)) for t in taggers}
        for i, sentence in enumerate(sentences):
            tags = {label: each[i] for label, each in predicted.items()}
            words, gold = zip(*sentence)
            entries.append({"genre": genre, "words": words, "gold": gold, "tags": tags})
    data = {"sentences": entries, "meanings": meanings(), "hmm": small_hmm.export(hmm)}
    return f"const DATA = {json.dumps(data, separators=(',', ':'))};\n"
