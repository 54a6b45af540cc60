# %% [markdown]
# # Brill's tagger: learning from mistakes
#
# Written rules are easy to read and hard to get right. Counts are easy to get, but nobody can read a table of
# them. Can a program write the rules itself?
#
# Eric Brill's answer, from the early 1990s, is **transformation-based learning**: tag the text crudely, find
# the one rule that mends the most mistakes, apply it, and repeat. We build that learner. The library's is in
# [`brill.py`](../postag_lib/taggers/brill.py).

# %%
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

import nltk
import pandas as pd
from IPython.display import display as show
from nltk.tag.brill import Pos, Template

import postag_lib as pt
from postag_lib import display, study
from postag_lib.evaluation import fixed_by, score
from postag_lib.taggers.rules import RULES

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
# ## Where n-grams fail
#
# `ngram` chooses each tag before it has seen the next word. Here is a real sentence in which it goes wrong on
# *that*, a word whose role shows in what follows.

# %% tags=["hide-input"]
ngram = study.cached("ngram", corpus)
ngram_dev = pt.evaluate(ngram, corpus.dev)
opening = ngram_dev.mistakes(word="that")
assert opening
display.examples(opening, corpus.dev, ngram, n=1)

# %% [markdown]
# If every word already had a rough tag, we could look to the right as well as to the left.
#
# ## Transformations
#
# Start with the baseline: each word gets its commonest tag, and unknown words are nouns. A **transformation**
# is a rule that corrects this first guess:
#
# > Change tag $a$ to tag $b$ if the previous tag is $z$.
#
# With its blanks unfilled, that is a **template**. People write the templates, and the learner fills them in.
# The **gain** of a rule $r$ is its profit on the training text,
#
# $$\text{gain}(r) = \text{fixed}(r) - \text{broken}(r),$$
#
# where *fixed* counts the wrong tags that it makes right, and *broken* the right tags that it makes wrong.
# The learner takes the rule with the largest gain, applies it, and counts again, until no rule helps. It is
# **greedy**: it takes the best step now, and never goes back on it.
#
# ## The first guess
#
# We lay the text out as one list of tokens, with two boundaries between sentences. Each token has its current
# tag, and its **candidates**, the tags that a rule may give it. A known word's candidates are those that it
# has had. An unknown word's are the common open classes.

# %%
OPEN_TAGS = ["NN", "NNS", "NNP", "NNPS", "JJ", "RB", "CD", "VB", "VBP", "VBZ", "VBD", "VBN", "VBG"]


@dataclass
class Token:
    word: str = "<s>"
    gold: str = "<s>"
    tag: str = "<s>"
    candidates: tuple = ()
    known: bool = True


# %%
def first_guess(sentences, lexicon_from):
    lexicon = defaultdict(Counter)
    for word, tag in (pair for sentence in lexicon_from for pair in sentence):
        lexicon[word][tag] += 1
    text = [Token(), Token()]
    for sentence in sentences:
        for word, gold in sentence:
            tags = lexicon.get(word)
            guess = max(tags, key=tags.get) if tags else "NN"
            text.append(Token(word, gold, guess, tuple(tags or OPEN_TAGS), bool(tags)))
        text += [Token(), Token()]
    return text


# %% [markdown]
# There is a catch. A lexicon knows every word of the text that it was made from. Tag that same text, and the
# mistakes are few, and quite unlike those on new text: no word is unknown.
#
# The cure is **jackknifing**. Cut the training text into five parts, or **folds**, and tag each with a
# lexicon made from the other four. (Brill set aside a separate portion of text for this; folds waste none.)

# %%
train = corpus.train
folds = list(pairwise(k * len(train) // 5 for k in range(6)))


def jackknifed():
    return [token for a, b in folds for token in first_guess(train[a:b], train[:a] + train[b:])]


def accuracy(text):
    right = [token.tag == token.gold for token in text if token.candidates]
    return sum(right) / len(right)


# %% tags=["hide-input"]
texts = {"Training text": first_guess(train, train), "Jackknifed": jackknifed()}
texts["New text (dev)"] = first_guess(corpus.dev, train)
wrong = {name: 1 - accuracy(text) for name, text in texts.items()}

assert 3 * wrong["Training text"] < wrong["New text (dev)"]
assert abs(wrong["Jackknifed"] - wrong["New text (dev)"]) < 0.02
display.table(pd.Series(wrong, name="First guess wrong"), percent=["First guess wrong"], digits=1)


# %% [markdown]
# The jackknifed text is about as hard as new text, so rules learned on it will meet the same problems in use.
#
# ## The learner
#
# Our templates are one function. It lists every condition that holds at a position, in plain words, so a rule
# is just (old tag, new tag, condition).


# %%
def conditions(text, i):
    far, before, token, after = text[i - 2 : i + 2]
    found = [
        f"the previous tag is {before.tag}",
        f"the next tag is {after.tag}",
        *(f"one of the two tags before is {tag}" for tag in sorted({far.tag, before.tag})),
        f"the word is “{token.word}” and the next tag is {after.tag}",
    ]
    if not token.known:
        found += [f"it is unknown and ends in -{token.word[-n:]}" for n in (1, 2, 3) if n <= len(token.word)]
        found += ["it is unknown and capitalised"] * token.word[0].isupper()
        found += ["it is unknown and starts with a digit"] * token.word[0].isdigit()
        found += ["it is unknown and has a hyphen"] * ("-" in token.word)
    return found


conditions(first_guess([examples[3]], train), 3)  # At "blorfed".


# %% [markdown]
# We need not try every rule on every token. Each token *votes* on the rules that would change it: +1 for a
# rule that would fix it, and −1 for one that would break it. The votes add up to the gains.


# %% tags=["blank"]
def vote(gains, text, positions, conditions, sign=1):
    """Add the votes of the tokens at some positions to gains[old, new, condition], or take them back."""
    for i in positions:
        token = text[i]
        if len(token.candidates) > 1:
            holding = conditions(text, i)
            for new in token.candidates:
                if profit := (new == token.gold) - (token.tag == token.gold):
                    for condition in holding:
                        gains[token.tag, new, condition] += sign * profit


# %% tags=["check"]
tin, modal = Token("can", "NN", "MD", ("MD", "NN", "VB")), Token("can", "MD", "MD", ("MD", "NN"))
votes = Counter()
vote(votes, [tin, tin, modal], [0, 1, 2], lambda text, i: ["always"])
assert {rule: n for rule, n in votes.items() if n} == {("MD", "NN", "always"): 1}, "Two fixed, one broken."
vote(votes, [modal], [0], lambda text, i: ["always"], sign=-1)
assert votes["MD", "NN", "always"] == 2, "A sign of -1 takes a vote back."


# %% [markdown]
# A rule finds all its matches before it changes any, so that it never sees its own work.


# %%
def matches(rule, text, conditions):
    old, new, condition = rule
    changeable = (i for i, token in enumerate(text) if token.tag == old and new in token.candidates)
    return [i for i in changeable if condition in conditions(text, i)]


# %% [markdown]
# Now the loop. Counting every vote again after each rule would be slow, and needless: only the tokens near a
# change can change their minds. They take their votes back, and vote again afterwards.


# %% tags=["blank"]
def learn(text, conditions, n_rules):
    """Return (rule, gain) for each of the best rules in turn, and apply it to the text."""
    gains, learned = Counter(), []
    vote(gains, text, range(len(text)), conditions)
    for _ in range(n_rules):
        rule = max(gains, key=gains.get)
        learned.append((rule, gains[rule]))
        changed = matches(rule, text, conditions)
        near = sorted({j for i in changed for j in range(i - 2, i + 3)})
        vote(gains, text, near, conditions, sign=-1)
        for i in changed:
            text[i].tag = rule[1]
        vote(gains, text, near, conditions)
    return learned


# %% tags=["check"]
def previous_tag(text, i):
    return [text[i - 1].tag]


# NLTK's trainer has neither folds nor candidates, so both learners get one fold, and any tag is allowed.
fold, rest = train[: folds[0][1]], train[folds[0][1] :]
start = nltk.UnigramTagger(rest, backoff=nltk.DefaultTagger("NN"))
theirs = nltk.BrillTaggerTrainer(start, [Template(Pos([-1]))], deterministic=True).train(fold, max_rules=3)
any_tag, all_tags = first_guess(fold, rest), sorted({tag for s in fold for _, tag in s})
for token in any_tag:
    token.candidates = token.candidates and all_tags
found = {f"{a}->{b} if Pos:{z}@[-1]": gain for (a, b, z), gain in learn(any_tag, previous_tag, 3)}
assert found == dict(zip(map(str, theirs.rules()), theirs.train_stats("rulescores"))), "NLTK disagrees."

# %% [markdown]
# That is the whole algorithm. The folded check gives it and NLTK's trainer the same template and text, and
# they find the same rules with the same gains. Here it is on all of train.

# %%
learned = learn(jackknifed(), conditions, 80)


def in_words(rule):
    return "{} becomes {} if {}".format(*rule)


display.table(pd.DataFrame([(in_words(r), gain) for r, gain in learned[:14]], range(1, 15), ["Rule", "Gain"]))

# %% tags=["hide-cell"]
assert all("unknown" in condition for (_, _, condition), _ in learned[:3])
PLAIN = {"unknown": "noun", "guesser": "blind", "smoothing": 0, "prune": 1e-6, "max_candidates": None}
library = pt.make_tagger("brill", templates=["tag[-1]"], max_rules=3, recase=False, **PLAIN).fit(train)
their_rules = [(r.old, r.new, r.conditions["tag[-1]"]) for r in library.rules_]
assert [rule for rule, _ in learn(jackknifed(), previous_tag, 3)] == their_rules

# %% [markdown]
# Nobody told it that names have capitals or that plurals end in *-s*. The first rules are all about unknown
# words, since that is where the first guess is worst. Then comes grammar. Set those rules beside two that
# were written for the last lesson.

# %% tags=["hide-input"]
grammar = {(new, condition.split()[-1]) for (_, new, condition), _ in learned[:14]}
assert {("VB", "TO"), ("VB", "MD")} <= grammar and ("NN", "DT") in {(r[1], r[2][-2:]) for r, _ in learned}
display.bullets(r.says for r in RULES if r.says.startswith(("After an art", "After a modal")))


# %% [markdown]
# The learner finds both. It also knows what a writer of rules seldom does: what each is worth, how far to
# look, and in which order to apply them.
#
# ## Tagging
#
# To tag new text, make the first guess and apply the rules in the order in which they were learned. Each sees
# the work of those before. We keep every stage, to look at.


# %%
def stages(sentences):
    """Yield the tags of all sentences: the first guess, and then after each rule."""
    text = first_guess(sentences, train)
    for rule in [None, *(rule for rule, _ in learned)]:
        for i in matches(rule, text, conditions) if rule else []:
            text[i].tag = rule[1]
        tags = (token.tag for token in text if token.candidates)
        yield [[next(tags) for _ in sentence] for sentence in sentences]


on_dev = list(stages(corpus.dev))


# %% tags=["hide-input"]
def changes(n):
    return [k for k in range(1, len(on_dev)) if on_dev[k][n] != on_dev[k - 1][n]]


short = [n for n, s in enumerate(corpus.dev) if len(" ".join(w for w, _ in s)) < 62]
n = max((n for n in short if on_dev[-1][n] == [t for _, t in corpus.dev[n]]), key=lambda n: len(changes(n)))
rows = {"first guess": on_dev[0][n], **{f"rule {k}": on_dev[k][n] for k in changes(n)}}
assert len(rows) > 3
show(display.tagged(corpus.dev[n], rows, f"Dev sentence {n}"))
display.bullets(f"Rule {k}: {in_words(learned[k - 1][0])}" for k in changes(n))

# %% [markdown]
# The library's `brill` has dozens of templates, which look up to three places away on either side, and it
# learns until no rule gains 3. An unknown word starts with the tag that its suffix suggests, as in `ngram`,
# which leaves the rules to deal with context.

# %%
ours, brill = score(corpus.dev, on_dev[-1], train), study.train("brill", corpus)
display.score_table(
    {f"ours, {len(learned)} rules": ours, f"brill, {len(brill.rules_)} rules": brill}, corpus.dev
)

# %% tags=["hide-cell"]
dev = pt.evaluate(brill, corpus.dev)
assert 0 < dev.accuracy - ours.accuracy < 0.02

# %% [markdown]
# Now for *that*. Brill's tagger does not mend every case, but it mends many.

# %% tags=["hide-input"]
mended = [mistake for mistake in fixed_by(ngram_dev, dev) if mistake.word == "that"]
assert len(mended) > len(opening) / 3 and len(dev.mistakes(word="that")) < len(opening)
print(f"Of ngram's {len(opening)} mistakes on “that”, brill mends {len(mended)}. Here is one.")
display.examples(mended, corpus.dev, [ngram, brill], n=1)

# %% [markdown]
# ## Experiment: how many rules?
#
# The learner takes the largest gains first, so we expect a steep rise and a long tail.

# %% tags=["hide-input"]
sizes = [0, 1, 2, 3, 5, 10, 20, 40, 80]
from_nouns = pd.Series({n: 100 * score(corpus.dev, on_dev[n]).accuracy for n in sizes})
from_suffixes = pd.Series(
    {n: 100 * pt.evaluate(brill.first_rules(n), corpus.dev).accuracy for n in [*sizes, len(brill.rules_)]}
)
written = 100 * pt.evaluate(study.cached("rules", corpus), corpus.dev).accuracy

fig, ax = display.figure()
ax.plot(from_suffixes, "o-", color=display.colour("brill"), label="brill, starting from suffixes")
ax.plot(from_nouns, "s--", color=display.colour("brill"), label="Ours, starting from nouns")
ax.axhline(written, color=display.colour("rules"), linestyle=":", label="Written rules")
ax.set_xscale("symlog", linthresh=1, linscale=0.3)
ax.set_xticks([0, 1, 3, 10, 30, 100, 300], [0, 1, 3, 10, 30, 100, 300])
ax.set(xlabel="Rules applied (log scale)", ylabel="Dev accuracy (%)", xlim=(-0.2, 450))
ax.legend(loc="lower right")
display.show(
    fig,
    alt="Accuracy against the number of learned rules. Our tagger starts far below the library's, "
    "soon passes the written rules, and closes most of the gap.",
)
assert from_nouns[10] - from_nouns[0] > 2 * (from_nouns[80] - from_nouns[10]) and from_nouns[10] > written
assert from_suffixes[80] - from_nouns[80] < (from_suffixes[0] - from_nouns[0]) / 2

# %% [markdown]
# From nouns, ten rules do most of the work, and are enough to beat our written ones. The gap between the
# curves narrows: rules can learn most of what the suffix guesser knows.
#
# ## The test score

# %%
display.score_table([ngram, brill], corpus.test)

# %% tags=["hide-cell"]
assert pt.evaluate(brill, corpus.test).accuracy > pt.evaluate(ngram, corpus.test).accuracy + 0.005

# %% tags=["nbval-check-output"]
study.check(brill, corpus)

# %% [markdown]
# ## What is still wrong

# %%
display.confusions(pt.evaluate(brill, corpus.dev), n=6)

# %% [markdown]
# Nouns and adjectives are the commonest trouble. Present-tense verbs (`VBP`) are another, since most of them
# look just like a noun or a base form.

# %%
display.mistakes(brill, corpus.dev, n=2, gold="VBP", unknown=False)

# %% tags=["hide-cell"]
assert set(dev.confusions(1).loc[0, ["gold", "predicted"]]) == {"NN", "JJ"}

# %% [markdown]
# And the running examples:

# %% tags=["hide-input"]
for example in examples:
    show(display.tagged(example, [ngram, brill]))
assert [len(pt.evaluate(brill, [example]).mistakes()) for example in examples] == [1, 0, 0, 0]

# %% [markdown]
# All are right now but the tin *can*. It was a noun too seldom to be a candidate, and in any case a rule can
# only be learned from mistakes that recur. A rule also fires or does not: it cannot weigh "*can* is nearly
# always a modal" against "a modal almost never follows an article". For that we need probabilities, and the
# next lesson gets them from a tree.
#
# ## Takeaways
#
# - A program can write the rules: guess, then keep adding the rule that mends the most.
# - The result is a short list that a person can read, and it beats both our written rules and n-grams.
# - A learner must practise on realistic mistakes. Most of the taggers to come use jackknifing too.
#
# ## Exercises
#
# 1. Learning stops when the best gain is below `min_gain`. Set it to 1. What happens on dev?
# 2. Take away every template that looks to the right. What happens to *that*?
# 3. Use `vote` to judge a linguist's rule: "a verb after an article is really a noun". Then judge "a noun
#    after a preposition is really a verb".

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# There are several times as many rules, and the tagger is worse. A rule that mends one token is mostly an
# accident of the training text. Learning such accidents is called **overfitting**.

# %% tags=["solution"]
eager = study.cached("brill", corpus, min_gain=1)
assert len(eager.rules_) > 3 * len(brill.rules_) and pt.evaluate(eager, corpus.dev).accuracy < dev.accuracy
display.score_table({f"{len(tagger.rules_)} rules": tagger for tagger in (brill, eager)}, corpus.dev)

# %% [markdown] tags=["solution"]
# **Solution 2**
#
# Many of the mistakes come back.

# %% tags=["solution"]
leftwards = [template for template in brill.templates if "[1" not in template and "[2" not in template]
one_eyed = pt.evaluate(study.cached("brill", corpus, templates=leftwards), corpus.dev)

assert len(one_eyed.mistakes(word="that")) > len(dev.mistakes(word="that"))
{"both ways": len(dev.mistakes(word="that")), "left only": len(one_eyed.mistakes(word="that"))}

# %% [markdown] tags=["solution"]
# **Solution 3**
#
# The first makes a profit, and the second a heavy loss.

# %% tags=["solution"]
gains, text = Counter(), jackknifed()
vote(gains, text, range(len(text)), previous_tag)
assert gains["VB", "NN", "DT"] > 0 > gains["NN", "VB", "IN"]
gains["VB", "NN", "DT"], gains["NN", "VB", "IN"]

# %% [markdown]
# ## Papers

# %% tags=["hide-input"]
display.papers("brill1992", "brill1995")
