# %% [markdown]
# # Decision trees: learning which questions to ask
#
# Brill's learner fills in templates that a person wrote, and its rules say yes or no. Can a learner put its
# own tests together, and answer with probabilities?
#
# A **decision tree** does both. We use one in two ways: to choose each tag directly, and to judge whole
# sequences of tags. The library's taggers are in [`window.py`](../postag_lib/taggers/window.py) and
# [`tree.py`](../postag_lib/taggers/tree.py).

# %%
import math
from collections import Counter, defaultdict, namedtuple
from itertools import product

import pandas as pd
from IPython.display import display as show

import postag_lib as pt
from postag_lib import display, study
from postag_lib.evaluation import fixed_by, score

corpus = pt.load_corpus("penn")

# %% tags=["hide-input"]
EXAMPLES = [  # The running examples, each word with its right tag.
    "We/PRP need/VBP a/DT can/NN of/IN paint/NN ./.",
    "We/PRP can/MD open/VB it/PRP ./.",
    "They/PRP saw/VBD a/DT new/JJ play/NN ./.",
    "She/PRP blorfed/VBD the/DT wugs/NNS ./.",
]
examples = [[tuple(token.split("/")) for token in line.split()] for line in EXAMPLES]

# %% [markdown]
# ## Where Brill's tagger fails
#
# It still takes the tin *can* for a modal. The same happens in real text: a word is in a less usual role, and
# no rule fits the case. Here it misses a verb.

# %% tags=["hide-input"]
brill = study.cached("brill", corpus)
brill_dev = pt.evaluate(brill, corpus.dev)
opening = brill_dev.mistakes(gold="VB", unknown=False)

assert opening and pt.evaluate(brill, examples[:1]).mistakes(word="can")
show(display.tagged(examples[0], brill), display.examples(opening, corpus.dev, brill, n=1))

# %% [markdown]
# ## Tagging as classification
#
# A **classifier** puts an object in one of a fixed set of classes. Tagging is **sequence labelling**: the
# object is a sentence and the answer is a whole sequence. With $K$ tags and $n$ words there are $K^n$
# answers.

# %%
K, n = len(brill.tags_), round(sum(map(len, corpus.train)) / len(corpus.train))
print(f"{K} tags and {n} words, an average sentence: {K**n:.1e} sequences")

# %% [markdown]
# (One of Penn's 45 tags never occurs in our training text.) No classifier can have that many classes. The
# simple way out is to classify one token at a time, from a **sliding window**: the word and its neighbours.
# We describe the window by **features**, facts that are true of it or not.
#
# The best fact about a word is its usual tag. A word seen only once gets none, so that training has examples
# of unknown words.

# %%
lexicon = defaultdict(Counter)
for word, tag in (pair for sentence in corpus.train for pair in sentence):
    lexicon[word][tag] += 1
usual = {word: max(tags, key=tags.get) for word, tags in lexicon.items() if tags.total() > 1}


# %%
def windows(words):
    """Yield each token's features."""
    kinds = ["<s>", *(f"usually {usual[word]}" if word in usual else "unknown" for word in words), "<s>"]
    for word, before, own, after in zip(words, kinds, kinds[1:], kinds[2:]):
        features = {f"word is {own}", f"previous word is {before}", f"next word is {after}"}
        features |= {f"word ends in -{word[-n:].lower()}" for n in (1, 2)}
        shape = {"a capital": word[0].isupper(), "a digit": word[0].isdigit(), "a hyphen": "-" in word}
        yield features | {f"word has {name}" for name, has in shape.items() if has}


sorted(list(windows(["a", "new", "play"]))[2])


# %% [markdown]
# ## How a tree picks its questions
#
# A tree plays twenty questions. Each **node** asks about one feature, and sends the token down its *yes* or
# its *no* branch. The first node is the **root**. A node that asks nothing is a **leaf**, and answers with
# the tags of the training tokens that ended there.
#
# A good question leaves us less unsure. If a share $p_t$ of a set $S$ of tokens has the tag $t$, our
# uncertainty is the **entropy**, in bits:
#
# $$H(S) = -\sum_t p_t \log_2 p_t.$$
#
# It is 0 if all the tags are the same, and 1 for a fair choice between two. We shall want the total over all
# $|S|$ tokens, $|S|\,H(S)$.


# %%
def bits(counts):
    size = sum(counts)
    return sum(count * math.log2(size / count) for count in counts if count)


bits([10, 0]), bits([5, 5])


# %% [markdown]
# A question splits $S$ into $S_{\text{yes}}$ and $S_{\text{no}}$. Its **information gain** is the number of
# bits that it saves:
#
# $$\text{gain} = |S|\,H(S) - |S_{\text{yes}}|\,H(S_{\text{yes}}) - |S_{\text{no}}|\,H(S_{\text{no}}).$$
#
# One pass over the tokens counts the tags on the *yes* side of every question. The *no* side is the rest.


# %% tags=["blank"]
def gains(tokens):
    """Return a dict with the information gain of each feature. A token is (set of features, tag)."""
    every, yes = Counter(tag for _, tag in tokens), defaultdict(dict)
    for (feature, tag), n in sorted(Counter((f, tag) for features, tag in tokens for f in features).items()):
        yes[feature][tag] = n
    before = bits(every.values())
    return {
        feature: before - bits(side.values()) - bits([n - side.get(tag, 0) for tag, n in every.items()])
        for feature, side in yes.items()
    }


# %% tags=["check"]
four = [({"perfect", "useless"}, "NN"), ({"perfect", "partial"}, "NN"), ({"useless"}, "VB"), (set(), "VB")]
for feature, saved in {"perfect": 4, "useless": 0, "partial": 6 - 3 * math.log2(3)}.items():
    assert math.isclose(gains(four)[feature], saved, abs_tol=1e-9), (
        f"The {feature} question saves {saved:.2f}."
    )

# %% [markdown]
# To grow a tree, ask the question with the largest gain, then do the same within each branch. Stop when no
# question gains enough.

# %% tags=["blank"]
Node = namedtuple("Node", "tags question yes no", defaults=[None] * 3)


def grow(tokens, min_gain):
    """Return a Node with a Counter of the tokens' tags. It asks a question if one gains at least min_gain."""
    tags, gain = Counter(tag for _, tag in tokens), gains(tokens)
    best = max(gain, key=gain.get, default=None)
    if best is None or gain[best] < min_gain:
        return Node(tags)
    yes, no = ([token for token in tokens if (best in token[0]) == answer] for answer in (True, False))
    return Node(tags, best, grow(yes, min_gain), grow(no, min_gain))


# %% tags=["check"]
assert grow(four, 1) == Node(Counter(NN=2, VB=2), "perfect", Node(Counter(NN=2)), Node(Counter(VB=2)))
assert grow(four, 5) == Node(Counter(NN=2, VB=2)), "No question saves 5 bits, so this is a leaf."

# %% [markdown]
# ## The window tagger
#
# Grow a tree on the windows of train. To tag a token, follow its answers to a leaf, and take the commonest
# tag there.

# %%
tokens = [token for s in corpus.train for token in zip(windows([w for w, _ in s]), (t for _, t in s))]
window_tree = grow(tokens, min_gain=12)


def leaf(node, features):
    while node.question:
        node = node.yes if node.question in features else node.no
    return node.tags


def window_tags(words):
    return [leaf(window_tree, features).most_common(1)[0][0] for features in windows(words)]


# %% tags=["hide-input"]
def draw(root, alt):
    """Draw the first questions: yes leads to the right, and no leads down."""
    fig, ax = display.figure(7.4, 5.6)
    green, line = display.colour("tree"), {"arrowstyle": "-", "color": display.colour("tree")}

    def place(node, column, row, questions):
        asks = node.question and questions
        if asks:
            text = f"{node.question.capitalize()[0]}{node.question[1:]}?\n{node.tags.total():,} tokens"
        else:
            commonest = [({",": "comma", "''": "quote"}.get(t, t), n) for t, n in node.tags.most_common(2)]
            shares = ", ".join(f"{tag} {n / node.tags.total():.0%}" for tag, n in commonest)
            text = f"{shares}\n{'more questions' if node.question else 'a leaf'}"
        box = {"boxstyle": "round", "facecolor": "#DFF3EC" if asks else "white", "edgecolor": green}
        box["linestyle"] = "--" if node.question and not asks else "-"
        ax.text(column, row, display.plain(text), ha="center", va="center", fontsize=9, bbox=box)
        if not asks:
            return row
        last = place(node.yes, column + 1, row, int(column == 0))
        for to, label in ((column + 1, row), "yes"), ((column, last + 1), "no"):
            ax.annotate("", to, (column, row), arrowprops=line, zorder=0)
            where = (column + 0.5, row - 0.1) if label == "yes" else (column + 0.07, row + 0.55)
            ax.text(*where, label, ha="center", fontsize=9)
        return place(node.no, column, last + 1, questions - 1)

    ax.set(xlim=(-0.45, 2.45), ylim=(place(root, 0, 0, 3) + 0.4, -0.4))
    ax.axis("off")
    display.show(fig, alt=alt)


draw(
    window_tree,
    "The top of the window tagger's tree. The first questions ask for the word's usual tag. "
    "Their yes branches ask about spelling and neighbours, to find the exceptions.",
)
assert all(node.question.startswith("word is usually") for node in (window_tree, window_tree.no))
assert window_tree.yes.question == "word ends in -at"

# %% [markdown]
# A dashed box is where we stopped drawing; it shows its two commonest tags. The tree begins by rediscovering
# the baseline, one tag at a time, and then learns the exceptions. (The ending *-at* is its way of spotting
# *that*.) A path through it is a compound test that nobody wrote.
#
# The library's `window` sees two words each way and the common words themselves, and finds its unknown words
# by jackknifing. It measures uncertainty by the **Gini impurity**, $1 - \sum_t p_t^2$, a close cousin of
# entropy.

# %%
ours = score(corpus.dev, [window_tags([word for word, _ in s]) for s in corpus.dev], corpus.train)
window = study.train("window", corpus)
display.score_table({"ours": ours, "window": window}, corpus.dev)

# %% tags=["hide-cell"]
assert abs(pt.evaluate(window, corpus.dev).accuracy - ours.accuracy) < 0.01


# %% [markdown]
# The two are within a point. The method has two costs. Every question divides the data, so deep nodes learn
# from a handful of tokens. And each token is decided alone, so nothing makes neighbouring tags agree.
#
# ## The probabilistic tagger
#
# Helmut Schmid's TreeTagger (1994) divides the work among three parts, and our `tree` follows it.
#
# 1. A **tree** gives $P(t_i \mid t_{i-2}, t_{i-1})$, the chance of tag $t_i$ after the two before it.
# 2. The **lexicon** gives $P(t \mid w)$, the share of the uses of word $w$ that had tag $t$.
# 3. A **suffix lexicon** gives $P(t \mid w)$ for unknown words, and helps with rare ones. It holds the tags
#    of rare training words by their endings, each ending smoothed with the next shorter one.
#
# The same `grow` makes the first part. Only the features change.


# %%
def histories(tags):
    padded = ["<s>", "<s>", *tags, "<s>"]
    for a, b, tag in zip(padded, padded[1:], padded[2:]):
        yield {f"previous tag is “{b}”", f"tag two back is “{a}”"}, tag


tag_tree = grow([token for s in corpus.train for token in histories([t for _, t in s])], min_gain=100)

# %% tags=["hide-input"]
draw(
    tag_tree,
    "The top of the tree that predicts a tag from the two before. The root asks whether the previous tag is "
    "a full stop, and the next questions whether it is a name or a noun. Only then does it look two back.",
)

# %% tags=["hide-cell"]
assert tag_tree.question == "previous tag is “.”"

# %% [markdown]
# The most useful thing to know is whether the previous tag is a full stop, since the sentence then nearly
# always ends (`<s>`). Unlike a table of trigrams, the tree looks two tags back only where that pays, and
# lumps the other contexts together.
#
# The library's `tree`, in its plain form, begins with the same questions. We borrow the other two parts from
# it; the next lesson builds some like them.

# %%
plain = study.cached("tree", corpus, word_states=0, capital_states=False)
{tag: round(p, 3) for tag, p in plain.tag_probabilities("can").items()}

# %% tags=["hide-cell"]
for node, theirs in (tag_tree, 0), (tag_tree.no, plain.tree_.no[0]):
    assert node.question == f"previous tag is “{plain.question(theirs).removeprefix('tag[-1]=')}”"
    assert node.tags.total() == plain.tree_.tokens[theirs]

# %% [markdown]
# Here is its suffix lexicon at work on invented words.

# %% tags=["hide-input"]
invented = ["blickness", "blickly", "blicking", "blicked", "blicks", "Blick"]
guesses = pd.DataFrame([plain.tag_probabilities(word) for word in invented], invented).fillna(0)
guesses = guesses[["NN", "NNS", "NNP", "JJ", "RB", "VBG", "VBD", "VBN", "VBZ"]]

fig = display.heat_map(guesses, "P(tag | word)", "Tag", "Invented word", annotate=".2f", vmin=0, vmax=1)
display.show(
    fig,
    alt="Tag probabilities for six invented words. The ending -ness points to a noun, -ly to an adverb and "
    "-ing to a verb form or a noun. The ending -ed is divided between past tense and participle.",
)

# %% tags=["hide-cell"]
for ending in "ness", "ly", "ing":  # Plain counts over rare lower-case words have the same favourite.
    rare = [
        c
        for w, c in plain.vocabulary_.items()
        if w.endswith(ending) and w.islower() and sum(c.values()) <= 10
    ]
    assert Counter(t for c in rare for t in c).most_common(1)[0][0] == guesses.loc["blick" + ending].idxmax()
assert list(guesses.idxmax(axis=1)[:3]) == ["NN", "RB", "VBG"]
assert guesses.loc["blicked", ["VBD", "VBN"]].min() > 0.1


# %% [markdown]
# Some endings all but settle the matter. Others, like *-ing* and *-ed*, only narrow it down, and leave the
# rest to the context. The tagger multiplies the two kinds of evidence along the sentence, and takes the
# sequence with the best score:
#
# $$\text{score}(t_1 \dots t_n) = \prod_i P(t_i \mid t_{i-2}, t_{i-1}) \, \frac{P(t_i \mid w_i)}{P(t_i)}.$$
#
# Both probabilities already favour common tags, so we divide by the tag's overall share $P(t_i)$, in order
# not to count that twice. We add a little to each count in a leaf, so that no tag is impossible. For a short
# sentence we can try every sequence of candidates.


# %%
def path_score(words, tags):
    leaves = [(leaf(tag_tree, features), tag) for features, tag in histories(tags)]
    context = math.prod((counts[tag] + 0.1) / (counts.total() + 0.1 * (K + 1)) for counts, tag in leaves)
    P = {tag: tag_tree.tags[tag] / tag_tree.tags.total() for tag in tags}
    return context * math.prod(plain.tag_probabilities(w)[t] / P[t] for w, t in zip(words, tags))


words = [word for word, _ in examples[0]]
scores = pd.Series({" ".join(t): path_score(words, t) for t in product(*map(plain.tag_probabilities, words))})
print(*words)
display.table(
    (scores / scores.sum()).nlargest(4).rename("Share of all scores"), percent=["Share of all scores"]
)

# %% tags=["hide-cell"]
assert scores.idxmax().split() == plain.predict([words])[0] == [tag for _, tag in examples[0]]

# %% [markdown]
# At last the tin *can* is a noun. The lexicon is heavily against it, but a modal between an article and a
# preposition is less likely still. The library finds this sequence without trying them all, by the Viterbi
# algorithm of the next lesson.
#
# ### The default tagger
#
# The plain tree sees only tags. To it, *has* is a `VBZ` like *says*, though only *has* announces a
# participle. So the default `tree` gives the commonest words, and capitalised words, tags of their own while
# it works. It can then ask "is the previous word *has*?". We call these finer tags **states**.

# %%
tree = study.train(pt.make_tagger("tree"), corpus)
display.score_table({"plain tree": plain, "with word and capital states": tree}, corpus.dev)

# %% tags=["hide-cell"]
assert pt.evaluate(tree, corpus.dev).accuracy > pt.evaluate(plain, corpus.dev).accuracy

# %% [markdown]
# Back to the verbs that Brill's tagger missed, and to the running examples.

# %% tags=["hide-input"]
dev = pt.evaluate(tree, corpus.dev)
mended = [mistake for mistake in fixed_by(brill_dev, dev) if mistake in opening]
assert mended
print(f"Of the {len(opening)} verbs that brill missed, tree mends {len(mended)}. Here is one.")
show(display.examples(mended, corpus.dev, [brill, window, tree], n=1))
for example in examples:
    show(display.tagged(example, [window, tree]))

# %% [markdown]
# ## Experiment: how big a tree?
#
# `min_gain` is the number of bits that a question must save. With too few leaves the tree ignores the
# context. With too many, each has too few tokens to trust. We expect the best size to lie between.

# %% tags=["hide-input"]
curve = {}
for min_gain in 5, tree.min_gain, 100, 300, 1000, 3000:
    grown = study.cached("tree", corpus, min_gain=float(min_gain))
    curve[int((grown.tree_.yes < 0).sum())] = 100 * pt.evaluate(grown, corpus.dev).accuracy
curve = pd.Series(curve)

fig, ax = display.figure(height=3.2)
ax.plot(curve, "o-", color=display.colour("tree"))
ax.annotate(
    "default",
    ((tree.tree_.yes < 0).sum(), 100 * dev.accuracy),
    (0, -32),
    textcoords="offset points",
    ha="center",
    arrowprops={"arrowstyle": "->", "shrinkB": 5},
)
ax.set(xscale="log", xlabel="Leaves (log scale)", ylabel="Dev accuracy (%)")
ax.xaxis.set_major_formatter("{x:,.0f}")
display.show(
    fig,
    alt="Accuracy against the number of leaves. It climbs to a peak at a few hundred, then dips a little.",
)
assert 0 < curve.max() - curve.iloc[0] < curve.max() - curve.iloc[-1]

# %% [markdown]
# It does, though too big a tree costs little, since its leaves are smoothed.
#
# ## The test score

# %% tags=["hide-cell"]
test = {tagger.name: pt.evaluate(tagger, corpus.test).accuracy for tagger in (brill, window, tree)}
assert test["tree"] > test["window"] + 0.003 and abs(test["tree"] - test["brill"]) < 0.005

# %%
display.score_table([brill, window, tree], corpus.test)

# %% tags=["nbval-check-output"]
study.check([window, tree], corpus)

# %% [markdown]
# `tree` beats `window`, though `window` has more features to ask about. It is only about level with `brill`.
#
# ## What is still wrong

# %%
display.confusions(pt.evaluate(tree, corpus.dev), n=6)

# %% [markdown]
# Unknown words are a weak spot. The suffix lexicon follows one fixed chain of clues, from specific to
# general, and cannot learn how far to trust each. So it misses some plain plurals, as it missed *wugs*.

# %% tags=["hide-input"]
plurals = [m for m in dev.mistakes(gold="NNS", predicted="NN", unknown=True) if m.word.endswith("s")]
assert plurals and pt.evaluate(tree, examples).mistakes(word="wugs")
display.examples(plurals, corpus.dev, tree, n=2)

# %% [markdown]
# The next lesson puts the product of probabilities on a firm footing, shows how to search it, and guesses
# better.
#
# ## Takeaways
#
# - A tree builds its own compound tests, by always asking the question that removes the most uncertainty.
# - Classifying each token from a window is simple, but it splinters the data and ignores neighbouring
#   choices.
# - Probabilities let the word, its ending and its context be weighed against each other.
#
# ## Exercises
#
# 1. Set `min_gain` so high that `tree` asks no question. Which tagger from lesson 1 have you made?
# 2. How many bits of uncertainty about a tag are there at the root of `tag_tree`, and how many are left at
#    its leaves?
# 3. Use `window.explain` to follow *play* in *a new play* through the library's tree. Which question decides?

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# The tree's answer is now always $P(t)$, which cancels in the score and leaves $P(t \mid w)$. That is the
# commonest tag, with a suffix guesser: `ngram` with no context.

# %% tags=["solution"]
stump = study.cached("tree", corpus, min_gain=1e9)
unigram = study.cached("ngram", corpus, n=1)

assert len(stump.tree_.yes) == 1
assert abs(pt.evaluate(stump, corpus.dev).accuracy - pt.evaluate(unigram, corpus.dev).accuracy) < 0.002
display.score_table({"no question": stump, "ngram, n=1": unigram}, corpus.dev)


# %% [markdown] tags=["solution"]
# **Solution 2**
#
# Context removes less than half of the uncertainty. The word must do the rest.


# %% tags=["solution"]
def bits_left(node):
    return bits_left(node.yes) + bits_left(node.no) if node.question else bits(node.tags.values())


alone, given = (b / tag_tree.tags.total() for b in (bits(tag_tree.tags.values()), bits_left(tag_tree)))
assert alone / 2 < given < alone
print(f"{alone:.2f} bits with no context, {given:.2f} given two tags")

# %% [markdown] tags=["solution"]
# **Solution 3**
#
# No single one. The tree finds that the word is usually a verb, and then rules out one setting after another,
# such as *to* or a modal in front. In the library's notation, `best` is a word's commonest tag, and `[-1]`
# means one word to the left.

# %% tags=["solution"]
window.explain(["a", "new", "play"])

# %% [markdown]
# ## Papers

# %% tags=["hide-input"]
display.papers("quinlan1986", "schmid1994")
