# %% [markdown]
# # What tags are for
#
# Few people want tags for their own sake. They want the phrases of a text, the facts in it, an answer or a
# translation, and tags are a step on the way. The comparison found the best taggers close together. Does the
# next step notice?
#
# We measure that for one task, finding noun phrases, and then work a small example of three others.
# `make test` recomputes every figure here.

# %%
import numpy as np
import pandas as pd
from nltk import RegexpParser
from nltk.chunk import ChunkScore, conlltags2tree, tree2conlltags
from nltk.corpus import conll2000

import postag_lib as pt
from postag_lib import display, study
from postag_lib.corpora import nltk_package
from postag_lib.evaluation import fixed_by
from postag_lib.sentences import words_of

# %% tags=["parameters"]
TAGGERS = "most-frequent,syntagmatic,rules,ngram,window,tree,brill,hmm,perceptron,crf,bilstm,bilstm-vectors"

# %%
corpus = pt.load_corpus("penn")
taggers = {name: study.cached(name, corpus) for name in TAGGERS.split(",")}
baseline, crf = taggers["most-frequent"], taggers["crf"]

# %% [markdown]
# ## Shallow parsing
#
# To **parse** a sentence is to find its whole grammatical structure. **Shallow parsing**, or **chunking**,
# settles for less: it cuts out short phrases, called **chunks**, that do not overlap. We look for **noun
# phrases**: a noun or pronoun with the words that lead up to it, such as *a new play*.
#
# Tags make that possible in one line. This pattern reads: perhaps a determiner or a possessive, then any
# adjectives, then one or more nouns or numbers; or else a pronoun.

# %%
pattern = RegexpParser(r"NP: {<DT|PRP\$|POS>?<JJ.*|\$>*<NN.*|CD>+|<PRP>}")


def noun_phrases(tagged):
    return [" ".join(word for word, _ in phrase) for phrase in pattern.parse(tagged).subtrees(is_phrase)]


def is_phrase(tree):
    return tree.label() == "NP"


# %%
mended = fixed_by(pt.evaluate(baseline, corpus.dev), pt.evaluate(crf, corpus.dev))
verbs = [m for m in mended if (m.gold, m.predicted) == ("VB", "NN")]
verb = min(verbs, key=lambda m: abs(len(corpus.dev[m.sentence]) - 10))
display.tagged(corpus.dev[verb.sentence], [baseline, crf], title=f"Dev sentence {verb.sentence}")

# %%
words = words_of(corpus.dev)[verb.sentence]
found = {tagger.name: noun_phrases(tagger.tag(words)) for tagger in (baseline, crf)}

found

# %% tags=["hide-cell"]
assert verb.word in " ".join(found["most-frequent"]).split()
assert verb.word not in " ".join(found["crf"]).split()

# %% [markdown]
# The pattern never sees a word, so it is only as good as the tags. The commonest-tag baseline takes a verb
# for a noun, and the pattern then finds a phrase that is not there.
#
# ### The data
#
# To count such failures we use the corpus of the CoNLL-2000 shared task, a contest in chunking, made by Erik
# Tjong Kim Sang and Sabine Buchholz. It marks chunks with one **label** per token: `B-NP` begins a noun
# phrase, `I-NP` is inside one, and `O` is outside any. We keep the end of its training part as dev data.

# %%
nltk_package("conll2000")


def read(file):
    sentences = conll2000.iob_sents(file)
    return [[(w, t, label if label.endswith("-NP") else "O") for w, t, label in s] for s in sentences]


def column(sentences, i):
    return [[token[i] for token in sentence] for sentence in sentences]


# %%
whole, test = read("train.txt"), read("test.txt")
train, dev = whole[:-1000], whole[-1000:]

words, tags, labels = zip(*next(s for s in train if len(s) == 10))
display.tagged(words, {"tag": tags, "label": labels})

# %% [markdown]
# Two cautions. First, the chunks come from trees that people drew, but the corpus's tags do not: its makers
# ran Brill's tagger, so that the contest would be realistic. They are one more tagger's output, and not gold.
#
# Second, this text is from the Wall Street Journal, as our taggers' training text is. If they had already
# seen the test sentences, they would look better than they are. So we check.


# %%
def fingerprint(sentence):
    return "".join(token[0] for token in sentence).replace("\\", "").lower()


seen = {fingerprint(sentence) for sentence in corpus.train + corpus.dev}
repeated = [sentence for sentence in test if fingerprint(sentence) in seen]

print(f"{len(repeated)} of {len(test):,} test sentences are in the taggers' train or dev text:")
print(*sorted({"  " + " ".join(words) for words in column(repeated, 0)}), sep="\n")

# %% tags=["hide-cell"]
assert 0 < len(repeated) < 0.005 * len(test)

# %% [markdown]
# These are headings and stock phrases that the paper prints again and again, not shared articles. We drop
# them all the same.
#
# ### Scoring chunks
#
# Accuracy per token would flatter a chunker, since a phrase with one word missing is the wrong phrase. So a
# chunk counts only if both its ends are right. Let $G$ be the set of gold chunks and $C$ the set that the
# chunker found. **Precision** $P$ is the share of those found that are right, and **recall** $R$ is the share
# of the gold ones that were found. $F_1$ is a mean of the two that is high only if both are:
#
# $$P = \frac{|G \cap C|}{|C|}, \qquad R = \frac{|G \cap C|}{|G|},$$
#
# $$F_1 = \frac{2PR}{P + R} = \frac{2\,|G \cap C|}{|G| + |C|}.$$

# %%
test = [sentence for sentence in test if fingerprint(sentence) not in seen]


def chunks(labels):
    """Return the start and end of each chunk."""
    spans = []
    for i, (before, label) in enumerate(zip(["O", *labels], labels)):
        if label == "I-NP" and before != "O":
            spans[-1] = spans[-1][0], i + 1
        elif label != "O":
            spans.append((i, i + 1))
    return set(spans)


# %%
def counts(sentences, predicted):
    """For each sentence, return the top and the bottom of the fraction for F1."""
    pairs = zip(map(chunks, column(sentences, 2)), map(chunks, predicted))
    return np.array([(2 * len(G & C), len(G) + len(C)) for G, C in pairs])


def f1(sentences, predicted):
    top, bottom = counts(sentences, predicted).sum(axis=0)
    return top / bottom


# %% [markdown]
# We try it on the pattern, and check it against NLTK's scorer.

# %%
trees = [pattern.parse([(word, tag) for word, tag, _ in sentence]) for sentence in dev]
pattern_f1 = f1(dev, column(map(tree2conlltags, trees), 2))

reference = ChunkScore()
for sentence, tree in zip(dev, trees):
    reference.score(conlltags2tree(sentence), tree)
print(f"The pattern's F1 on dev: {pattern_f1:.1%}")

# %% tags=["hide-cell"]
assert np.isclose(pattern_f1, reference.f_measure())

# %% [markdown]
# ### A chunker is a tagger
#
# One label for each token, chosen in context: that is the problem this whole book solves. So we can train a
# [CRF](05_crf.ipynb) whose “words” are tags and whose “tags” are chunk labels.


# %%
def train_chunker(inputs, sentences):
    return pt.make_tagger("crf").fit(map(zip, inputs, column(sentences, 2)))


chunker = train_chunker(column(train, 1), train)
learned_f1 = f1(dev, chunker.predict(column(dev, 1)))

print(f"The learned chunker's F1 on dev: {learned_f1:.1%}")

# %% tags=["hide-cell"]
assert learned_f1 > pattern_f1 + 0.05

# %% [markdown]
# ### How much does a better tagger help?
#
# Now we hold the chunker fixed, and feed it each tagger's tags for the test sentences. The two corpora spell
# the tags of brackets differently, which we put right. Since CoNLL-2000 has no gold tags, each tagger's own
# accuracy is measured on Penn's test split.

# %%
BRACKETS = {"-LRB-": "(", "-RRB-": ")"}


def tags_from(tagger, sentences):
    return [[BRACKETS.get(tag, tag) for tag in tags] for tags in tagger.predict(column(sentences, 0))]


test_tags = {name: tags_from(tagger, test) for name, tagger in taggers.items()}
test_tags["the corpus's own tags"] = column(test, 1)
chunked = {name: chunker.predict(tags) for name, tags in test_tags.items()}

# %% [markdown]
# To see which gaps are more than luck, we draw test sentences at random with replacement a thousand times,
# which is called the **bootstrap**, and see how each gap to `crf` varies.

# %%
draws = np.random.default_rng(0).multinomial(len(test), np.full(len(test), 1 / len(test)), 1000)
resampled = {name: np.divide(*(draws @ counts(test, labels)).T) for name, labels in chunked.items()}
gaps = {name: np.percentile(100 * (each - resampled["crf"]), [2.5, 97.5]) for name, each in resampled.items()}

results = pd.DataFrame({"Chunk F1": {name: f1(test, labels) for name, labels in chunked.items()}})
results["Tagging accuracy"] = {name: pt.evaluate(t, corpus.test).accuracy for name, t in taggers.items()}
results["F1 against crf (95% interval)"] = {
    n: f"{low:+.1f} to {high:+.1f}" for n, (low, high) in gaps.items()
}
outside = {name: f"{name} (outside data)" for name, tagger in taggers.items() if tagger.outside_data}
ranked = results.sort_values("Chunk F1", ascending=False).rename(index=outside)
display.table(ranked.rename_axis("Tags from"), percent=["Chunk F1"], digits=1)

# %% tags=["hide-input"]
points = 100 * results.loc[list(taggers), ["Tagging accuracy", "Chunk F1"]]
slope, intercept = np.polyfit(*points.T.to_numpy(), 1)

fig, ax = display.figure(height=4.2)
ends = points["Tagging accuracy"].agg(["min", "max"])
ax.plot(ends, slope * ends + intercept, color="#BBBBBB", linestyle="--")
for name, (x, y) in points.iterrows():
    ax.scatter(x, y, color=display.colour(name), marker=display.marker(name), zorder=3)
ax.set(xlabel="Tagging accuracy on Penn's test split (%)", ylabel="Chunk F1 on CoNLL-2000's test split (%)")
ax.margins(0.08)
named = [name for name in taggers if points["Tagging accuracy"][name] < 95 or name in outside]
display.label_points(ax, {outside.get(name, name): tuple(points.loc[name]) for name in named})
display.show(
    fig,
    alt="Chunk F1 against tagging accuracy, with a point for each tagger and a fitted line. "
    "The points lie near a rising line, and the best taggers bunch together at its top.",
)

# %%
print(f"A point of tagging accuracy is worth about {slope:.1f} points of chunk F1.")

# %% tags=["hide-cell"]
assert points.corr().iloc[0, 1] > 0.9 and 0.4 < slope < 2 and gaps["most-frequent"][1] < -4
assert results["Chunk F1"].max() < 0.95 and points.nlargest(3, "Tagging accuracy")["Chunk F1"].std() < 0.5
assert not points.sort_values("Tagging accuracy")["Chunk F1"].is_monotonic_increasing

# %% [markdown]
# The chunker does notice. The step up from the baselines matters a great deal, and the choice among the best
# taggers little. (The table names the points that the figure leaves unlabelled.) The line is only a trend: a
# more accurate tagger does not always give better chunks. The corpus's own tags have a head start, since the
# chunker was trained on their habits. And no tags bring it near perfection, for they cannot say whether *cats
# and dogs* is one phrase or two.
#
# ### Which mistakes matter?
#
# We list the tokens on which the baseline and the CRF differ. For each, we give the CRF's sentence that one
# tag of the baseline's, and see whether the chunks change.

# %%
dev_tags, poor_tags = tags_from(crf, dev), tags_from(baseline, dev)
swaps, altered = [], []
for good, poor, labels in zip(dev_tags, poor_tags, chunker.predict(dev_tags)):
    for i in np.flatnonzero(np.array(good) != np.array(poor)):
        swaps.append((f"{good[i]} → {poor[i]}", chunks(labels)))
        altered.append([*good[:i], poor[i], *good[i + 1 :]])

changed = [before != chunks(after) for (_, before), after in zip(swaps, chunker.predict(altered))]
harm = pd.Series(changed).groupby([swap for swap, _ in swaps]).agg(Tokens="size", Changed="mean")
harm = harm.nlargest(10, "Tokens").sort_values("Changed")

# %%
display.table(harm.rename_axis("CRF's tag → baseline's"), percent=["Changed"], digits=0)

# %% tags=["hide-cell"]
assert harm["Changed"]["NNP → NN"] < 0.25 and harm["Changed"]["VB → NN"] > 0.5

# %% [markdown]
# Calling a name (`NNP`) a common noun (`NN`) seldom moves a boundary. Calling a verb (`VB`) a noun usually
# does. Accuracy charges the same for both, so judge a tagger on the task that you need it for.
#
# ### Experiment: why not skip the tags?
#
# A chunker could read the words themselves. But there are thousands of words and only 45 tags, so we expect
# it to need far more examples. We train both kinds on growing amounts of chunked text.

# %%
train_tags = tags_from(crf, train)
inputs = {"crf's tags": (train_tags, dev_tags), "words": (column(train, 0), column(dev, 0))}
sizes = [30, 100, 300, 1500, len(train)]
curves = pd.DataFrame(
    {
        name: {n: 100 * f1(dev, train_chunker(known[:n], train[:n]).predict(new)) for n in sizes}
        for name, (known, new) in inputs.items()
    }
)

# %% tags=["hide-input"]
fig, ax = display.figure()
for name, colour, marker in zip(curves, ["blue", "orange"], "os"):
    ax.plot(curves[name], marker=marker, color=display.OKABE_ITO[colour], label=f"Chunker that reads {name}")
ax.set(xscale="log", xlabel="Chunked training sentences (log scale)", ylabel="Chunk F1 on dev (%)")
ax.xaxis.set_major_formatter("{x:,.0f}")
ax.legend(loc="lower right")
display.show(
    fig,
    alt="Chunk F1 against training size for a chunker that reads tags and one that reads words. "
    "Tags lead by far when there are few sentences, but words overtake them when there are many.",
)

# %%
lead = curves["crf's tags"] - curves["words"]

# %% tags=["hide-cell"]
assert lead[30] > 10 and lead[len(train)] < 0 and curves["crf's tags"][100] > curves["words"][300]

# %% [markdown]
# With tags, a hundred chunked sentences do more than three hundred do without. But with all the data the
# words *win*: they hold distinctions that tags throw away. Tags hand on what the tagger learned from its own
# corpus, and that is worth most when the next task has little data. A serious chunker reads both.
#
# ## Information extraction
#
# **Information extraction** turns text into rows of a table. Newspapers introduce people in a fixed way: a
# name, a comma, a role, *of*, and another name. In tags, that is one pattern for every name and role.

# %%
introduction = RegexpParser("""
    NAME: {<NNP|NNPS>+}
    ROLE: {<DT>?<JJ|NN>*<NN>}
    FACT: {<NAME><,><ROLE><IN><DT>?<NAME>}
""")


def facts(tagged_sentences):
    for sentence in tagged_sentences:
        for fact in introduction.parse(sentence).subtrees(lambda tree: tree.label() == "FACT"):
            if fact[3][0] == "of":
                yield tuple(" ".join(word for word, _ in fact[i].leaves()) for i in (0, 2, -1))


# %%
extracted = list(facts(crf.tag_sents(words_of(corpus.dev + corpus.test))))
from_baseline = list(facts(baseline.tag_sents(words_of(corpus.dev + corpus.test))))
from_gold = set(facts(corpus.dev + corpus.test))

agree = [len(from_gold.intersection(rows)) for rows in (extracted, from_baseline)]
print(f"Gold tags give {len(from_gold)} rows. The CRF's give {agree[0]} of them, the baseline's {agree[1]}.")
display.table(pd.DataFrame(extracted[:6], columns=["Who", "Is", "Of"]), index=False)

# %% tags=["hide-cell"]
assert agree[0] > 2 * agree[1]

# %% [markdown]
# Names are mostly unknown words, which the baseline calls common nouns, so it loses most rows. The pattern is
# crude too: it cannot tell a person from a company, and it cuts short a name that has *of* or *&* inside.
#
# ## Question answering
#
# A question word says what kind of phrase the answer is: *who* wants a name, and *how many* a number. A
# simple answerer finds the sentence that shares most words with the question, and returns a run of words
# with the wanted tag that the question does not itself contain.

# %%
WANTED = {"Who": "NNP", "How many": "CD"}
STORY = "The theatre hired 40 actors last spring. Marla Quenby wrote a new play. It ran for 12 weeks."


def answer(question, tagger):
    asked = {word for word, _ in tagger.tag_text(question)[0]}
    wanted = next(tag for opening, tag in WANTED.items() if question.startswith(opening))
    best = max(tagger.tag_text(STORY), key=lambda sentence: sum(word in asked for word, _ in sentence))
    return " ".join(word for word, tag in best if tag == wanted and word not in asked) or "(no answer)"


# %%
questions = ["Who wrote the play?", "How many actors were hired?", "How many weeks did it run?"]
answers = pd.DataFrame({t.name: {q: answer(q, t) for q in questions} for t in (baseline, crf)})

display.table(answers.rename_axis("Question"))

# %% tags=["hide-cell"]
assert list(answers["crf"]) == ["Marla Quenby", "40", "12"] and answers.iloc[0, 0] == "(no answer)"

# %% [markdown]
# The story and its author are made up, so no tagger has met her name. The CRF knows it for a name by its
# capitals and its place.
#
# ## Translation
#
# Tags settle two things for a translator: which word, and in what order. French has *jouer* for the verb
# *play* and *pièce* for the noun, and puts most adjectives after their noun.

# %%
FRENCH = {"We": "Nous", "want": "voulons", "to": "", "in": "dans", "a": "une", "modern": "moderne"}
BY_TAG = {("play", "VB"): "jouer", ("play", "NN"): "pièce"}


def translate(tagged):
    tagged = list(tagged)
    for i in range(len(tagged) - 1):
        if (tagged[i][1], tagged[i + 1][1]) == ("JJ", "NN"):
            tagged[i], tagged[i + 1] = tagged[i + 1], tagged[i]
    return " ".join(filter(None, (BY_TAG.get((word, tag), FRENCH.get(word, word)) for word, tag in tagged)))


# %%
english = "We want to play in a modern play."
french = {tagger.name: translate(*tagger.tag_text(english)) for tagger in (baseline, crf)}

french

# %% tags=["hide-cell"]
assert french["crf"] == "Nous voulons jouer dans une pièce moderne ." != french["most-frequent"]

# %% [markdown]
# The baseline must give both uses of *play* one tag, so one of them is bound to be wrong.
#
# These three are toys. Today's translators and answerers are large networks, like
# [the transformer](13_transformer.ipynb), that learn from words directly and use no tagger. Tags keep their
# place where data or computing is scarce, where a rule must be readable, and where people search a corpus
# for a construction.
#
# ## Takeaways
#
# - Tags let one short pattern stand for countless phrases.
# - A better tagger tends to give a better chunker, but some mistakes cost much more than others.
# - Tags help most when the next task has few examples of its own.
#
# ## Exercises
#
# 1. Add a line to the pattern so that *who*, *which* and *there* are noun phrases too. Does $F_1$ rise?
# 2. Cut every tag to its first two letters, so that all nouns are `NN` and all verbs `VB`. How much does the
#    chunker lose?
# 3. Our chunker was trained on one tagger's tags and tested on another's. Retrain it on the baseline's own
#    tags. Can it learn to make up for them?

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# Yes. Their tags are `WP`, `WDT` and `EX`, and the corpus makes each a chunk by itself.

# %% tags=["solution"]
wider = RegexpParser(r"""NP: {<DT|PRP\$|POS>?<JJ.*|\$>*<NN.*|CD>+|<PRP>}
                             {<WP|WDT|EX>}""")
trees = [wider.parse([(word, tag) for word, tag, _ in sentence]) for sentence in dev]
wider_f1 = f1(dev, column(map(tree2conlltags, trees), 2))

assert wider_f1 > pattern_f1
print(f"F1: {pattern_f1:.1%} before, {wider_f1:.1%} after")

# %% [markdown] tags=["solution"]
# **Solution 2**
#
# A little. Most of what a chunker needs is the coarse class, but the fine tags do tell it, for
# instance, that a plural noun tends to end its phrase. To save time we train on 1,500 sentences.


# %% tags=["solution"]
def coarse(sentences):
    return [[tag[:2] for tag in tags] for tags in column(sentences, 1)]


part = train[:1500]
fine_f1 = f1(dev, train_chunker(column(part, 1), part).predict(column(dev, 1)))
coarse_f1 = f1(dev, train_chunker(coarse(part), part).predict(coarse(dev)))

assert fine_f1 - 0.05 < coarse_f1 < fine_f1
print(f"F1: {fine_f1:.1%} with fine tags, {coarse_f1:.1%} with coarse ones")

# %% [markdown] tags=["solution"]
# **Solution 3**
#
# In part. It learns, say, that a “noun” after *to* is often a verb. It cannot recover what the tags
# no longer hold, so the CRF's tags still win.

# %% tags=["solution"]
before = f1(dev, chunker.predict(poor_tags))
after = f1(dev, train_chunker(tags_from(baseline, part), part).predict(poor_tags))

assert before < after < curves["crf's tags"][len(part)] / 100
print(f"F1 on the baseline's tags: {before:.1%} before retraining, {after:.1%} after")
