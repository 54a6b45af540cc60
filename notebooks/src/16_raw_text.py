# %% [markdown]
# # Raw text: where do the words come from?
#
# Every lesson so far was handed its words and sentences. People have only text. Who decides that *can't* is
# two words, or that the period in *Mr. Lee* ends nothing? And what does a wrong decision cost the tags?
#
# We try rules, see that splitting is itself a kind of tagging, and learn it from the corpus.

# %%
import json
import re
from collections import Counter, defaultdict
from itertools import pairwise
from string import ascii_letters, digits

import pandas as pd

import postag_lib as pt
from postag_lib import display, study
from postag_lib.corpora.folders import checkout
from postag_lib.evaluation import score_raw_text
from postag_lib.evaluation.raw_text import raw_text_of, score_tokens
from postag_lib.sentences import FileSentence, Token
from postag_lib.splitting import Splitter

corpus = pt.load_corpus("penn")
crf = study.cached("crf", corpus)
EXAMPLE = "Mr. Lee can't pay $3.50 for a can of paint. We can."

# %% [markdown]
# ## Words are not given
#
# Penn lists its words, but not the spaces between them. `raw_text_of` types the sentences out as a writer
# would, and remembers where each gold word lies. This text is tidier than most: it has no typing errors.

# %%
text, gold, _ = raw_text_of(corpus.dev)
print(text[:330])

# %% [markdown]
# A splitter may find more words than there are, or fewer, so accuracy will not do. A word is right if it
# starts and ends where a gold word does, and so is a sentence. A tag is right if its word is right too. With
# $r$ right answers, $g$ gold items and $f$ found ones,
#
# $$F_1 = \frac{2r}{g + f},$$
#
# the harmonic mean of precision, $r/f$, and recall, $r/g$. Our splitters will return sentences of (start,
# end) pairs. The same CRF tags what each of them finds.


# %%
def scored(spans):
    words = [[text[start:end] for start, end in sentence] for sentence in spans]
    found = [
        [Token(word, tag, None, *span) for word, tag, span in zip(*columns)]
        for columns in zip(words, crf.predict(words), spans)
    ]
    scores = score_tokens(gold, found)
    return {"words": scores.words, "sentences": scores.sentences, "tags": scores.tags}


def shown(spans, text=EXAMPLE):
    return " ‖ ".join(" · ".join(text[start:end] for start, end in sentence) for sentence in spans)


# %% [markdown]
# ## Where rules fail
#
# The simplest rule cuts at spaces. The next also cuts off every mark. A stop that stands alone ends a
# sentence.


# %%
def by_rule(pattern, text):
    sentences = [[]]
    for word in re.finditer(pattern, text):
        sentences[-1].append(word.span())
        if word[0] in (".", "!", "?"):
            sentences.append([])
    return list(filter(None, sentences))


RULES = {"Cut at spaces": r"\S+", "Cut at every mark": r"\w+|\S"}
for name, pattern in RULES.items():
    print(f"{name:18}", shown(by_rule(pattern, EXAMPLE)))

# %% [markdown]
# One cuts too little and the other too much. So we add exceptions: for *n't* and *'s*, for numbers and
# hyphens, for the commonest abbreviations.

# %%
ABBREVIATIONS = r"(?:Mrs?|Ms|Inc|Corp|Co|U\.S)\."
RULES["With exceptions"] = ABBREVIATIONS + r"|\w+(?=n't)|n't|'s|--|\w+(?:[-.,]\w+)*|\S"
results = {name: scored(by_rule(pattern, text)) for name, pattern in RULES.items()}
display.table(pd.DataFrame(results).T, percent=["words", "sentences", "tags"])

# %% tags=["hide-cell"]
assert results["Cut at spaces"]["words"] < results["Cut at every mark"]["words"] < 0.95
assert results["With exceptions"]["words"] > 0.98 and results["With exceptions"]["sentences"] < 0.9

# %% [markdown]
# The words are now good, but the sentences lag: *Inc.* ends some and not others, and a closing quote may
# follow the stop. We could go on adding rules. They would all be rules for Penn, though. Brown keeps *can't*
# whole, and a German corpus keeps the period in *3. Mai*.
#
# ## Splitting is tagging
#
# Give each character that is not a space one of three tags: `S` starts a sentence, `W` starts any other word,
# and `-` goes on with a word. The tags say all there is to say about the splitting, and the corpus has them.


# %%
def character_tags(text, sentences):
    tags = {at: "-" for at, character in enumerate(text) if not character.isspace()}
    for sentence in sentences:
        tags |= {token.start: "W" for token in sentence} | {sentence[0].start: "S"}
    return tags


train_text, train_gold, _ = raw_text_of(corpus.train[:1200])
train_tags = character_tags(train_text, train_gold)
print(train_text[:100], "".join(train_tags.get(at, " ") for at in range(100)), sep="\n")

# %% [markdown]
# Any of our classifiers can learn these tags. The clues are the characters on both sides of the gap before
# position $i$, and their shapes. As in lesson 06, the perceptron chooses
#
# $$\hat t_i = \arg\max_t \sum_{c \,\in\, \text{clues}(i)} w(c, t),$$
#
# moves the weights $w$ after each mistake, and ends with their average over time.

# %%
SHAPES = str.maketrans(ascii_letters + digits, "a" * 26 + "A" * 26 + "0" * 10)
WINDOWS = [(-1, 0), (0, 1), (-1, 1), (-2, 1), (-1, 2), (0, 3), (-3, 0), (-3, 1), (-4, 1), (-5, 0), (-2, 3)]


def clues(text, at):
    near = text[max(at - 5, 0) : at].rjust(5) + text[at : at + 4]
    views = enumerate([near, near.translate(SHAPES)])
    return [(view, a, b, seen[5 + a : 5 + b]) for view, seen in views for a, b in WINDOWS]


# %% tags=["blank"]
def best_tag(weights, found):
    """Return the tag, of "-WS", whose weights for these clues have the highest sum; the first, in a tie."""
    rows = [weights[clue] for clue in found if clue in weights]
    return max("-WS", key=lambda tag: sum(row[tag] for row in rows))


def train(text, tags, passes=2):
    """Run the perceptron over the tagged positions, and return the averaged weights[clue][tag]."""
    weights, turns = defaultdict(Counter), list(tags.items()) * passes
    averaged = defaultdict(Counter)
    for turn, (at, right) in enumerate(turns):
        found = clues(text, at)
        if (guess := best_tag(weights, found)) != right:
            share = 1 - turn / len(turns)  # An update counts for the turns that remain.
            for clue in found:
                weights[clue].update({right: 1, guess: -1})
                averaged[clue].update({right: share, guess: -share})
    return averaged


# %% tags=["check"]
toy = {0: "S", 1: "-", 2: "W", 4: "S", 5: "-", 6: "W"}
toy_weights = train("We. Go.", toy, passes=20)
assert {at: best_tag(toy_weights, clues("We. Go.", at)) for at in toy} == toy

# %% [markdown]
# To split a text, tag its characters and read off the words.


# %%
def by_tagging(weights, text):
    sentences = []
    for at, character in enumerate(text):
        if not character.isspace():
            tag = best_tag(weights, clues(text, at)) if sentences else "S"
            if tag == "S":
                sentences.append([])
            start = sentences[-1].pop()[0] if tag == "-" else at
            sentences[-1].append((start, at + 1))
    return sentences


weights = train(train_text, train_tags)
results["Our perceptron"] = scored(by_tagging(weights, text))
print(shown(by_tagging(weights, EXAMPLE)))

# %% [markdown]
# ## The library's splitter
#
# Every tagger carries a splitter, learned from its training sentences. `annotate` splits, tags, and says
# where each word stood.

# %%
tokens = pd.DataFrame(crf.annotate(EXAMPLE)[0][:7])
display.table(tokens, index=False)

# %% [markdown]
# [`model.py`](../postag_lib/splitting/model.py) has the method. It adds three things to ours.
#
# - **It starts from rules**, and learns only where the corpus differs. So it works with ten training
#   sentences, and on a mark that the corpus lacks. Addresses, hashtags and emoticons always stay whole.
# - **It knows words.** The cuts between two spaces are chosen together, by Viterbi, and each piece is
#   scored by how often the corpus has it, and with which tag.
# - **It ends sentences in a second step**, which sees whole words on both sides.

# %%
results["The library"] = scored([[(t.start, t.end) for t in sentence] for sentence in crf.annotate(text)])
results["Gold splitting"] = scored([[(t.start, t.end) for t in sentence] for sentence in gold])
table = pd.DataFrame(results).T
display.table(table, percent=["words", "sentences", "tags"])

# %% tags=["hide-cell"]
assert (table.loc["Our perceptron"] > table.loc["With exceptions"]).all()
assert (table.loc["The library"] - table.loc["Our perceptron"]).abs().max() < 0.015
lost = table.loc["Gold splitting"] - table.drop("Gold splitting")
assert (lost["tags"] > 0.5 * lost["words"]).all() and (lost["tags"][-2:] < 0.005).all()

# %% [markdown]
# The perceptron, told nothing about English, beats our rules, and on this tidy text it is about level with
# the library, whose additions are for small corpora and harder languages. Read across the rows: the tags
# follow the words, since a wrong word cannot have a right tag. With either learned splitter little is lost.
#
# ## Harder kinds of writing
#
# English is easy: spaces do most of the work, and every word is there to be cut out. Elsewhere,
#
# - a **contraction** stands for words that cannot be cut out of it, as French *du* stands for *de le*;
# - a word has a space in it, as in French *500 000* and much of Vietnamese;
# - or there are no spaces, as in Chinese and Thai.
#
# Treebanks in CoNLL-U record all three. We can imitate them by respelling Penn. In our first dialect,
# *of the* is written *du*, and *New York* is one word.


# %%
def dialect(sentence):
    result = FileSentence()
    result.contractions = {}
    for word, tag in sentence:
        previous = result[-1][0] if result else ""
        if (previous, word) == ("of", "the"):
            result.contractions[len(result) - 1] = "du", 2
        if (previous, word) == ("New", "York"):
            word = f"{result.pop()[0]} {word}"
        result.append((word, tag))
    return result


found = Splitter.of(list(map(dialect, corpus.train))).split("The head du board flew to New York.")
assert found == [["The", "head", "of", "the", "board", "flew", "to", "New York", "."]]
found

# %% [markdown]
# The second dialect has no spaces inside a sentence. Here the vocabulary is nearly all that the splitter has,
# so we expect it to need far more text than ordinary English does.


# %%
def unspaced(sentence):
    result = FileSentence(sentence)
    result.text = "".join(word for word, _ in sentence) + " "
    return result


SIZES, curves = [10, 30, 100, 300, 1000], {}
for name, written in {"with spaces": list, "without": unspaced}.items():
    taggers = [pt.make_tagger("most-frequent").fit(map(written, corpus.train[:n])) for n in SIZES]
    curves[name] = [100 * score_raw_text(tagger, map(written, corpus.dev)).words for tagger in taggers]
taggers[-1].splitter_.split("Theysawanewplay.")

# %% tags=["hide-input"]
fig, ax = display.figure()
for (name, curve), colour in zip(curves.items(), ["blue", "red"]):
    ax.plot(SIZES, curve, marker="o", color=display.OKABE_ITO[colour])
    ax.annotate(name, (SIZES[0], curve[0]), xytext=(4, -15), textcoords="offset points")
ax.set(xscale="log", xlabel="Training sentences", ylabel="Words, dev F1 (%)", ylim=(0, 104))
ax.set_xticks(SIZES, map(str, SIZES))
display.show(
    fig,
    alt="F1 for words against the number of training sentences. With spaces it is near the top from the "
    "start. Without them it starts far lower and climbs steadily.",
)

# %% tags=["hide-cell"]
assert min(curves["with spaces"]) > max(curves["without"]) > 85
assert all(a < b for a, b in pairwise(curves["without"]))

# %% [markdown]
# ## Twenty languages
#
# These are recorded test scores on twenty UD treebanks, from [the benchmark](../docs/benchmarks.md#raw-text).
# The same splitter, shown only each corpus's word counts, can cut but cannot expand a contraction or learn
# where sentences end. UDPipe's figures are those that its authors publish for UD 2.15; ours are for 2.16.

# %% tags=["hide-input"]
rows = json.loads((checkout() / "benchmarks/results/raw-text.json").read_text())["rows"]
SYSTEMS = {
    "counts only": ("Word counts only", "#999999", "x"),
    "udpipe2": ("UDPipe 2", display.OKABE_ITO["orange"], "s"),
    "learned": ("Learned", display.OKABE_ITO["blue"], "."),
}
names = sorted(rows, key=lambda name: rows[name]["counts only"]["words"])
fig, axes = display.figure(height=5.5, ncols=2, sharey=True)
for ax, score in zip(axes, ["words", "sentences"]):
    for system, (label, colour, marker) in SYSTEMS.items():
        errors = [max(100 - rows[name][system][score], 0.05) for name in names]
        ax.plot(errors, names, marker, color=colour, label=label)
    ax.set(xscale="log", xlim=(0.04, 130), xlabel=f"{score.capitalize()}: 100 − test F1 (%)")
    ax.set_xticks([0.1, 1, 10, 100], ["0.1", "1", "10", "100"])
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
display.show(
    fig,
    alt="Errors in words and in sentences for twenty treebanks, on a logarithmic scale. Word counts alone "
    "fail on the words of Coptic, Tamil, Marathi and Galician; the learned splitter is level with UDPipe or "
    "ahead. Sentences are hardest in Coptic and in Italian tweets.",
)

# %% tags=["hide-cell"]
means = pd.DataFrame(
    {system: pd.DataFrame(row[system] for row in rows.values()).mean() for system in SYSTEMS}
)
assert (means["learned"] > means["counts only"] + 5).all()
assert means.loc["words", "learned"] > means.loc["words", "udpipe2"]
assert set(sorted(rows, key=lambda name: rows[name]["learned"]["sentences"])[:2]) == {
    "Coptic-Scriptorium",
    "Italian-TWITTIRO",
}

# %% [markdown]
# Further left is better, and a perfect score is drawn at the edge. Learning matters most for the languages at
# the bottom, which are full of contractions. Sentences stay hard where writers do not mark them: in tweets,
# and in Coptic manuscripts.
#
# ## Takeaways
#
# - Words and sentences are a corpus's decisions. A tagger needs text that is split as its corpus was.
# - Splitting is tagging, of characters. It can be learned from the same corpus, with the same classifiers.
# - A wrong word is a wrong tag. Scores on gold words hide that loss, so report F1 from raw text as well.
#
# ## Exercises
#
# 1. Train a splitter on Brown, and split `EXAMPLE`. What would its words cost a Penn tagger?
# 2. Keep the gold words, but end a sentence after every twentieth. How much do the tags suffer?

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# Brown keeps *can't* and *$3.50* whole. Each word of that kind is one that Penn's tagger has never seen.

# %% tags=["solution"]
brown = Splitter.of(pt.load_corpus("brown").train[::10])
as_brown = scored([list(zip(s.starts, s.ends)) for s in brown.stream([text]) if s.words])
assert "can't" in brown.split(EXAMPLE)[0] and as_brown["tags"] < results["The library"]["tags"] - 0.01
print(brown.split(EXAMPLE), f"Tags: {as_brown['tags']:.2%}", sep="\n")

# %% [markdown] tags=["solution"]
# **Solution 2**
#
# Little, though nearly every sentence is wrong. A tag depends mostly on the word and its nearest neighbours.

# %% tags=["solution"]
spans = [(token.start, token.end) for sentence in gold for token in sentence]
chopped = scored([spans[start : start + 20] for start in range(0, len(spans), 20)])
assert chopped["sentences"] < 0.05 and chopped["tags"] > results["Gold splitting"]["tags"] - 0.025
display.table(pd.DataFrame({"Every twentieth": chopped}).T, percent=list(chopped))

# %% [markdown]
# ## Papers

# %% tags=["hide-input"]
display.papers("xue2003", "zhang2007", "kiss2006")
