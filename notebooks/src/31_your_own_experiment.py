# %% [markdown]
# # From a small corpus to a table for a paper
#
# You have under two thousand tagged words in each of two languages, and want to report which tagger suits
# them. A referee will ask whether the tags are right, whether you tuned on the test text, whether your gaps
# are more than luck, and how the usual tool does. This notebook answers each, and ends with the LaTeX.

# %%
import random
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from nltk.tag import PerceptronTagger

import postag_lib as pt
from postag_lib import display, study
from postag_lib.corpora import nltk_package
from postag_lib.errors import InputError
from postag_lib.sentences import words_of

# %% tags=["parameters"]
FOLDS = 5
SEEDS = 5
MARGIN = 0.01  # A gap of under one point would not matter to us. Fix this before looking at any result.

# %% [markdown]
# ## The corpora
#
# As stand-ins for yours, we take the German and the Swedish text of NLTK's sample of the SMULTRON treebank.
# Neither comes with a split, so `load_corpus` makes one, the same way each time. The **test** split is now
# put away until the last table.

# %%
folder = nltk_package("smultron")
corpora = {
    language: pt.load_corpus(folder / f"smultron_{code}_banana.xml")
    for language, code in [("German", "de"), ("Swedish", "sv")]
}
german = corpora["German"]
display.bullets(corpus.account for corpus in corpora.values())

# %% [markdown]
# ## Check the annotation
#
# Wrong tags teach a tagger wrongly, and mark it wrongly. `pt.audit` tags each sentence with a model that was
# trained on the others, and lists the words on which that model is surest that the corpus is mistaken.

# %%
suspects = pd.DataFrame(pt.audit(german.train))
display.table(suspects[["sentence", "position", "word", "tag", "suggested"]].head(5), index=False)

# %% [markdown]
# These are suspects, and with so little text many are the model's own mistakes. Someone who knows the
# language should judge each, and correct the file. Never let the model overrule the test text unread: that
# would move the gold towards our taggers. We leave the corpus as it is.
#
# ## Tune without the test split
#
# The dev split here is about two hundred words, too few to choose by. **Cross-validation** uses all the text
# that is not for testing: deal it into folds, and score each fold with a tagger trained on the rest.
# Documents, or else stretches of text, stay whole, since a name that is met in training is no test.
# `study.tune` hands such folds to scikit-learn's grid search.

# %%
GRIDS = {"hmm": {"order": [1, 2], "word_states": [0, 20]}, "crf": {"epochs": [4, 8, 16, 32]}}
searches = {name: study.tune(name, german, grid, folds=FOLDS) for name, grid in GRIDS.items()}

tried = [
    (name, str(settings), accuracy)
    for name, search in searches.items()
    for settings, accuracy in zip(search.cv_results_["params"], search.cv_results_["mean_test_score"])
]
display.table(pd.DataFrame(tried, columns=["Tagger", "Settings", "Cross-validated accuracy"]), index=False)

# %% [markdown]
# Give each tagger the same number of tries, and say in the paper what they were. The best of several noisy
# scores is a little too good, so none of these is a result. We tune on German alone, and use the same
# settings for Swedish.

# %%
taggers = {name: pt.make_tagger(name, **search.best_params_) for name, search in searches.items()}
taggers["most-frequent"] = pt.make_tagger("most-frequent")

# %% [markdown]
# ## Two kinds of luck
#
# A score depends on which sentences happened to be tested. For a tagger that trains with random numbers, it
# also depends on the **seed**, or random state. `folds` shrinks the first kind of luck by scoring more text,
# and `seeds` measures the second. With `split="dev"` the test text still stays out.

# %% tags=["hide-input"]
on_dev = pt.compare(german, taggers, split="dev", progress=False)
on_folds = pt.compare(german, taggers, split="dev", folds=FOLDS, seeds=3, progress=False)
designs = {"Dev split, one seed": on_dev, f"{FOLDS} folds, three seeds": on_folds}

fig, ax = display.figure(7, 2.8)
for shift, marker, (design, comparison) in zip((-0.12, 0.12), "os", designs.items()):
    table = 100 * comparison.table.loc[list(taggers), ["accuracy", "low", "high"]]
    errors = table["accuracy"] - table["low"], table["high"] - table["accuracy"]
    ax.errorbar(
        table["accuracy"], [i + shift for i in range(len(table))], xerr=errors, fmt=marker, label=design
    )
ax.set_yticks(range(len(taggers)), list(taggers))
ax.set(xlabel="Accuracy on German (%), with 95% interval", ylim=(len(taggers) - 0.5, -0.5))
fig.legend(loc="outside upper center", ncols=2)
display.show(
    fig,
    alt="Each tagger's accuracy with its interval, on the dev split alone and under cross-validation. The "
    "cross-validated intervals are much the narrower.",
)

# %% tags=["hide-cell"]
widths = [(each.table["high"] - each.table["low"]).mean() for each in designs.values()]
assert widths[0] > 1.5 * widths[1]

# %% [markdown]
# The folds give much the narrower intervals. If you tune nothing, you need no test split, and `folds=10`
# alone scores every token of the corpus once.
#
# ## Another system
#
# Readers will want to see a tool that they know. Any system can join the table: train it on the same
# training split, have it tag the test split's own words, and save the result in any format that the library
# reads. Here it is NLTK's perceptron.

# %%
workspace = TemporaryDirectory()
files = []
for language, corpus in corpora.items():
    random.seed(0)  # NLTK shuffles with Python's shared generator.
    theirs = PerceptronTagger(load=False)
    theirs.train(list(corpus.train))
    tagged = theirs.tag_sents(words_of(corpus.test))
    files.append(Path(workspace.name, f"{language}.tsv"))
    rows = ["".join(f"{word}\t{tag}\n" for word, tag in sentence) for sentence in tagged]
    files[-1].write_text("\n".join(rows), encoding="utf-8")

# %% [markdown]
# A system that drops a word, or splits one differently, would have every later tag scored against the wrong
# word. So the words are checked first:

# %%
lacking = [list(sentence) for sentence in pt.read_tagged(files[0])]
del lacking[0][2]
try:
    pt.compare(german, "most-frequent", predictions={"NLTK": lacking}, progress=False)
except InputError as error:
    print(str(error).replace(f"{folder}/", ""))

# %% [markdown]
# ## The table
#
# Now every choice is made, and the test split is used once.

# %%
results = pt.compare(corpora, taggers, seeds=SEEDS, predictions={"NLTK perceptron": files}, progress=False)
workspace.cleanup()
results

# %% [markdown]
# Overlapping intervals do not make two taggers equal, because hard sentences are hard for both. Claims about
# a pair come from the paired tests. There are three things that one may be able to say: that one is better,
# that the two are within our margin of each other, or neither.


# %%
def verdict(comparison, first, second):
    gap = comparison.difference(first, second)
    if gap.significant:
        finding = f"{first if gap.difference > 0 else second} is better"
    else:
        finding = "equivalent" if comparison.equivalence(first, second, MARGIN).equivalent else "undecided"
    return 100 * gap.difference, f"{100 * gap.low:.1f} to {100 * gap.high:.1f}", finding


rows = [
    (language, f"crf against {other}", *verdict(comparison, "crf", other))
    for language, comparison in results.items()
    for other in ("most-frequent", "NLTK perceptron", "hmm")
]
pairs = pd.DataFrame(rows, columns=["Corpus", "Pair", "Gap (points)", "95% interval", "Verdict"])
display.table(pairs, digits=1, index=False)

# %% tags=["hide-cell"]
assert set(pairs["Verdict"][pairs["Pair"] == "crf against most-frequent"]) == {"crf is better"}
assert "undecided" in set(pairs["Verdict"][pairs["Pair"] == "crf against hmm"])

# %% [markdown]
# The baseline is clearly beaten. Between the CRF and the HMM, so little test text cannot always decide, and
# the paper should say *undecided*, not *as good as*. NLTK's perceptron ran with its defaults, once, so say
# that too.
#
# The LaTeX is rounded alike, with the best of each column in bold. The notes follow as comments, for your
# caption. `results.to_csv()` has the same figures for a spreadsheet.

# %%
print(results.to_latex())

# %% [markdown]
# The command line does the same, and resumes if it is interrupted:
#
# ```sh
# postag compare de.xml sv.xml --taggers most-frequent,hmm,crf --set crf.epochs=16 --seeds 5 \
#     --predictions nltk=de.tsv --predictions nltk=sv.tsv --jobs 2 -o table.tex
# ```
#
# ## Takeaways
#
# - Check the tags, and choose everything, before the test split is read.
# - Report means over seeds with intervals. On a small corpus, folds narrow them.
# - "No clear gap" is undecided. "As good as" needs a margin and an equivalence test.
#
# ## Exercises
#
# 1. Leave the HMM and the CRF at their defaults, and cross-validate on all the German text. How much
#    narrower is the interval of their gap?
# 2. How far apart are the CRF's best and worst seeds on German? Set that beside the width of its interval.

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# Five times as much text is scored, so the interval is half as wide, or less.

# %% tags=["solution"]
crossed = pt.compare(german, ["hmm", "crf"], folds=FOLDS, progress=False)
gaps = {"test split": results["German"].difference("crf", "hmm"), "folds": crossed.difference("crf", "hmm")}
width = pd.Series({design: 100 * (gap.high - gap.low) for design, gap in gaps.items()}, name="Width (points)")
assert width["test split"] > 2 * width["folds"]
display.table(width, digits=1)

# %% [markdown] tags=["solution"]
# **Solution 2**
#
# The seeds matter far less than the choice of test sentences, so more seeds would buy little here.

# %% tags=["solution"]
by_seed = [100 * run.accuracy for run in results["German"].runs("crf")]
low, high = 100 * results["German"].table.loc["crf", ["low", "high"]]
assert max(by_seed) - min(by_seed) < (high - low) / 2
print(f"Across seeds: {max(by_seed) - min(by_seed):.1f} points. Across the interval: {high - low:.1f}.")
