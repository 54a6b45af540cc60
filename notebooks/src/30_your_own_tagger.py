# %% [markdown]
# # Your own tagger, and your own corpus
#
# You have an idea for a tagger, or a corpus in a language that this study does not cover. How do you find
# out, fairly, whether the idea is any good, or which tagger suits the corpus?
#
# We write a tagger in a few lines, let the library look for bugs in it, and put it in the ranking. We make a
# quick one from the library's parts, and a network with a layer of our own. Then we use a corpus from a file.
# The first tagger needs only lessons 00 and 01; the others need 04 and 07.

# %%
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from torch import nn

import postag_lib as pt
from postag_lib import display, study
from postag_lib.corpora import nltk_package
from postag_lib.lattice import first_order
from postag_lib.parts import Counts, Lexicon, Text, Trellis
from postag_lib.taggers import LatticeTagger, learned
from postag_lib.taggers.neural import NetworkTagger

# %% [markdown]
# ## An idea
#
# The `most-frequent` tagger gives a word the same tag everywhere. Here it calls a verb a noun.

# %%
corpus = pt.load_corpus("penn")
baseline = study.cached("most-frequent", corpus)
display.mistakes(baseline, corpus.dev, n=1, gold="VB", predicted="NN", unknown=False)

# %% [markdown]
# The tag before a word is often the clue: after *to* or *will*, expect a verb. So let us count, in the
# training text, which tags follow each of several **cues**, and trust the most specific cue that we have
# seen. For the word $w$ after the tag $p$, the cues are, in order:
#
# 1. the word and the previous tag;
# 2. the word alone;
# 3. whether the word has a capital, and its last $k$ letters;
# 4. nothing at all, which every token shares.
#
# With $c(q, t)$ for the number of training tokens that had the cue $q$ and the tag $t$, we choose
#
# $$\hat{t} = \arg\max_t \, c(q, t), \qquad q = \text{the first cue that training has seen}.$$
#
# Here $\arg\max_t$ means "the $t$ that makes this largest".


# %%
def cues(word, previous, k):
    return [f"after {previous} {word}", f"word {word}", f"ending {word[:1].isupper()} {word[-k:]}", "nothing"]


cues("Flouring", "TO", k=3)

# %% [markdown]
# ## A tagger in a few lines
#
# A tagger is a subclass of `pt.Tagger` with two methods. `_fit` learns from tagged sentences, and keeps what
# it learns in attributes that end in `_`. `_predict` returns a list of tags for each list of words. Settings
# are dataclass fields, and `@pt.register` gives the class a name.


# %%
@pt.register("cues")
@dataclass(kw_only=True, eq=False)
class CueTagger(pt.Tagger):
    k: int = 3

    def _fit(self, train, dev):
        c = defaultdict(Counter)
        for sentence in train:
            previous = "start"
            for word, tag in sentence:
                for q in cues(word, previous, self.k):
                    c[q][tag] += 1
                previous = tag
        self.best_ = {q: tags.most_common(1)[0][0] for q, tags in c.items()}

    def _predict(self, sentences):
        return [list(self.tags_after("start", words)) for words in sentences]

    def tags_after(self, previous, words):
        for word in words:
            previous = next(self.best_[q] for q in cues(word, previous, self.k) if q in self.best_)
            yield previous


# %% [markdown]
# Try it first on a corpus small enough to work out by hand. *Can* follows a pronoun as `MD` and an article
# as `NN`. *Singing* is new, but it ends like *swimming*.

# %%
tiny = [[("we", "PRP"), ("can", "MD")], [("a", "DT"), ("can", "NN")], [("swimming", "VBG")]]
toy = pt.make_tagger("cues").fit(tiny)

# %% tags=["hide-cell"]
assert toy.predict([["we", "can"], ["a", "can"], ["singing"]]) == [["PRP", "MD"], ["DT", "NN"], ["VBG"]]

# %% [markdown]
# The base class supplies the rest: it checks the input, handles empty sentences, and splits raw text.

# %%
mine = pt.make_tagger("cues").fit(corpus.train)
mine.tag_text("They'll report the report.")

# %% [markdown]
# ## The contract
#
# Every tagger in the study passes the same checks, called the **contract**: one tag for each token, odd
# words, very long sentences, the same result when trained twice, and more. `pt.check_tagger` runs them on
# yours, and raises an error if one fails.

# %% tags=["nbval-check-output"]
pt.check_tagger("cues")
print("The contract holds.")

# %% [markdown]
# Here is a slip that it catches. This version guesses `NN` when no other cue is known. That is sensible on
# Penn, and no score there would show a fault. But in most other tagsets there is no such tag.


# %%
class NounGuesser(CueTagger):
    def _fit(self, train, dev):
        super()._fit(train, dev)
        self.best_["nothing"] = "NN"


complaint = ""
try:
    pt.check_tagger(NounGuesser)
except pt.PostagError as error:
    complaint = str(error)
print(complaint)

# %% tags=["hide-cell"]
assert "not in the training data" in complaint

# %% [markdown]
# ## An experiment: how long an ending?
#
# Short endings say little, and long ones have seldom been seen, so we expect the best $k$ in between. This is
# a choice, so we make it on dev. The ending matters only for unknown words, so we score those.

# %% tags=["hide-input"]
by_k = {k: pt.evaluate(CueTagger(k=k).fit(corpus.train), corpus.dev).unknown_accuracy for k in range(1, 7)}
best_k = max(by_k, key=by_k.get)
assert 1 < best_k < 6

fig, ax = display.figure(height=3)
ax.plot(by_k.keys(), [100 * share for share in by_k.values()], marker="o", color=display.colour("cues"))
ax.set(xlabel="Letters in the ending, k", ylabel="Dev accuracy on\nunknown words (%)")
display.show(
    fig, alt="Accuracy on unknown words against ending length. It peaks at a short ending, then falls."
)

# %% [markdown]
# As expected, accuracy rises and then falls. With $k$ settled, we may look at the test split.
#
# ## Into the ranking
#
# `pt.compare` trains each tagger on the same text and scores it on the same test split. It takes names or
# taggers; a dictionary gives them labels. Our rivals are the baseline and the hidden Markov model, `hmm`.

# %%
rivals = {"most-frequent": "most-frequent", "hmm": "hmm"}
comparison = pt.compare(corpus, {"cues": CueTagger(k=best_k)} | rivals, progress=False)
comparison

# %% tags=["hide-input"]
assert comparison.difference("cues", "most-frequent").low > 0
assert comparison.difference("hmm", "cues").low > 0
fig = display.ranking(comparison)
display.show(fig, alt="Test accuracy with intervals: cues is well above most-frequent, and below hmm.")

# %% [markdown]
# The **interval** shows how far a score might move with other test articles of the same kind. Taggers that
# share no group letter differ by more than such luck explains. Our idea clearly beats the baseline, and
# clearly loses to `hmm`. Its mistakes suggest why.

# %%
mine = CueTagger(k=best_k).fit(corpus.train)
display.confusions(pt.evaluate(mine, corpus.dev), n=5)

# %%
hmm = study.cached("hmm", corpus)
display.mistakes({"cues": mine, "hmm": hmm}, corpus.dev, n=2, unknown=True)

# %% [markdown]
# Our tagger trusts one cue and ignores the rest, so an unknown word gets no help from its context. It also
# never looks to the right. `hmm` weighs the word and both sides together.
#
# ## A quick tagger from the library's parts
#
# To weigh both sides, we need a search over whole sentences. The library's taggers are made of public
# [parts](../docs/parts.md), which do such work in compiled code. Here is a bigram HMM made of four of them.
#
# - A `Text` numbers the words. `text.steps` are the positions of the words, and of each sentence's end.
# - A `Lexicon` gives any word a few candidate tags, with $P(\text{tag} \mid \text{word})$.
# - `Counts` says how often each tag followed each other, and smooths those counts.
# - A `Trellis` holds the scores, and searches them.


# %%
@pt.register("bigram-hmm")
@dataclass(kw_only=True, eq=False)
class BigramHmm(LatticeTagger):
    lexicon_: Lexicon = learned()  # What is marked as learned goes into model files.
    prior_: np.ndarray = learned()
    next_tags_: Counts = learned()

    def _fit(self, train, dev):
        text, gold = Text.tagged(train, self.tagset_)
        self.lexicon_ = Lexicon.learn(text, gold)
        self.prior_ = np.bincount(gold[text.steps]) / len(text.steps)
        self.next_tags_ = Counts.of(gold[text.steps - 1, None], gold[text.steps])

    def trellis(self, sentences):
        text = Text.of(sentences, self.tagset_)
        candidates = self.lexicon_.candidates(text)
        emissions = candidates.log_probabilities() - np.log(self.prior_)[candidates.tags]  # Bayes' rule.
        next_tag = self.next_tags_.witten_bell(np.arange(len(self.prior_))[:, None], 1, self.prior_)
        return Trellis(text, candidates.lattice(emissions), first_order(np.log(next_tag)))


# %% [markdown]
# Because it has a trellis, it has `predict`, `predict_proba`, beam search and `explain` already. Each box
# below is a candidate tag, with its emission score and its probability. The line is the best path, and the
# numbers on it are the transitions' scores.

# %%
bigram = BigramHmm().fit(corpus.train)
bigram.explain(["They", "plan", "to", "report", "the", "zorbs"])

# %% [markdown]
# ## A network with a layer of your own
#
# A network is an encoder, a context layer and an output layer, and any `nn.Module` can be each. We keep the
# BiLSTM's encoder, output layer and training loop, and swap its recurrent cells for a convolution over five
# words.


# %%
class Convolution(nn.Module):
    def __init__(self, input_size, size):
        super().__init__()
        self.size, self.filters = size, nn.Conv1d(input_size, size, 5, padding="same")

    def forward(self, vectors, batch):  # A row for each token comes in, and a row for each goes out.
        by_sentence = batch.pad(vectors)  # Sentence x place x number, with zeros after each sentence.
        return batch.unpad(self.filters(by_sentence.mT).mT).relu()


@pt.register("cnn")
class CnnTagger(NetworkTagger):
    def make_context(self, size):
        return Convolution(size, self.hidden_size)


# %% [markdown]
# Three passes over the text are enough to try it. Both new taggers weigh context on either side, and both
# beat our first one.

# %%
cnn = CnnTagger(epochs=3).fit(corpus.train)
display.score_table([mine, bigram, cnn, hmm], corpus.dev)

# %% tags=["hide-cell"]
pt.check_tagger("bigram-hmm")
assert min(bigram.score(corpus.dev), cnn.score(corpus.dev)) > mine.score(corpus.dev) + 0.01

# %% [markdown]
# ## Your own corpus
#
# `pt.read_tagged` reads most formats as they were saved, and recognises them unaided. Here is a small
# spreadsheet, with a title and semicolons.

# %%
with TemporaryDirectory() as folder:
    path = Path(folder, "mine.csv")
    path.write_text("Field notes\nSentence;Word;POS\n1;Eulen;NN\n1;rufen;VVFIN\n2;Horch;VVIMP\n")
    sentences = pt.read_tagged(path)
sentences

# %% tags=["hide-cell"]
assert list(map(len, sentences)) == [2, 1]

# %% [markdown]
# `pt.load_corpus` takes a file or a folder, and also makes the three splits, the same way each time. As a
# stand-in for your corpus, we take a very small German one in TIGER-XML, the Tiger corpus's format, from
# NLTK's sample of the SMULTRON treebank.

# %%
path = nltk_package("smultron") / "smultron_de_banana.xml"
own = pt.load_corpus(path)
display.tagged(min((s for s in own.train if len(s) > 6 and s[-1][0] == "."), key=len))

# %%
on_own = pt.compare(own, {"cues": CueTagger(k=best_k)} | rivals, progress=False)
on_own

# %%
widths = [c.table.loc["cues", "high"] - c.table.loc["cues", "low"] for c in (comparison, on_own)]

# %% tags=["hide-cell"]
assert widths[1] > 2 * widths[0]
assert on_own.table.loc["cues", "accuracy"] < comparison.table.loc["cues", "accuracy"]

# %% [markdown]
# Nothing in our tagger was English, so it runs unchanged. With so little text the scores are lower and the
# intervals much wider: read the groups before you declare a winner.
#
# ## Beyond this notebook
#
# | To | Do this |
# |---|---|
# | Rank every tagger on your corpus | `postag compare my.conllu` |
# | Get that as a notebook | `make compare CORPUS=my.conllu` |
# | Use the winner | `postag train crf my.conllu --all -o my.postag`, then `postag tag my.postag new.txt` |
# | Use your tagger from the command line | Add `--plugin my_tagger.py` to any command |
# | Have `make study` rank it, and `make test` check it | Put its file in `postag_lib/taggers/` |
# | Offer it from your own package | Name its module in the entry-point group `postag_lib.taggers` |
#
# ## Takeaways
#
# - A tagger is `_fit`, `_predict` and a name. The contract finds bugs that accuracy hides.
# - The library's parts make it quick, and a network takes any layer that you write.
# - Choose settings on dev, and then let `pt.compare` say whether a difference is more than luck.
# - Your own corpus needs only its path. The smaller it is, the less a ranking can tell you.
#
# ## Exercises
#
# 1. Load the German corpus with `tags="morph"`, which adds morphology to each tag. What happens to the size
#    of the tagset, and to dev accuracy?
# 2. Make `CueTagger` saveable, as `BigramHmm` is.
# 3. Write a tagger that reads from right to left, using the *next* tag. Which direction does better on dev?

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# The tagset grows, and accuracy falls: there is more to get wrong, and less evidence for each tag.

# %% tags=["solution"]
rows = {}
for tags in ("fine", "morph"):
    german = pt.load_corpus(path, tags=tags)
    tagger = CueTagger(k=best_k).fit(german.train)
    rows[tags] = {"tags": len(tagger.tags_), "dev accuracy": pt.evaluate(tagger, german.dev).accuracy}

assert rows["morph"]["tags"] > rows["fine"]["tags"]
assert rows["morph"]["dev accuracy"] < rows["fine"]["dev accuracy"]
display.table(pd.DataFrame.from_dict(rows, "index").rename_axis("Column"))

# %% [markdown] tags=["solution"]
# **Solution 2**
#
# The table of best tags is a dictionary of strings, which `learned` can save as it is. Settings are
# saved for you.


# %% tags=["solution"]
@pt.register("saved-cues")
@dataclass(kw_only=True, eq=False)
class SavedCueTagger(CueTagger):
    best_: dict[str, str] = learned()


with TemporaryDirectory() as folder:
    SavedCueTagger(k=best_k).fit(corpus.train).save(Path(folder, "cues.postag"))
    loaded = pt.load_tagger(Path(folder, "cues.postag"))
assert pt.evaluate(loaded, corpus.dev).predicted == pt.evaluate(mine, corpus.dev).predicted

# %% [markdown] tags=["solution"]
# **Solution 3**
#
# Reverse each sentence on the way in, and the tags on the way out. The previous tag turns out to be
# the slightly better clue.


# %% tags=["solution"]
class BackwardCueTagger(CueTagger):
    def _fit(self, train, dev):
        super()._fit([sentence[::-1] for sentence in train], None)

    def _predict(self, sentences):
        return [tags[::-1] for tags in super()._predict([words[::-1] for words in sentences])]


backward = BackwardCueTagger(k=best_k).fit(corpus.train)
assert pt.evaluate(mine, corpus.dev).accuracy > pt.evaluate(backward, corpus.dev).accuracy
display.score_table({"previous tag": mine, "next tag": backward}, corpus.dev)
