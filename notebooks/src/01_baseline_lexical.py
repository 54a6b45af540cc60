# %% [markdown]
# # Four baselines: the word, or its neighbours?
#
# A tagger has two sources of evidence. One is **lexical**: the word itself, and the tags that it has had
# before. The other is **contextual**, or in a linguist's word *syntagmatic*: which tags tend to stand next to
# which. Which is worth more?
#
# We build four simple taggers to find out. They are **baselines**: scores that anything cleverer must beat.
# The library's are in [`rules.py`](../postag_lib/taggers/rules.py),
# [`syntagmatic.py`](../postag_lib/taggers/syntagmatic.py),
# [`most_frequent.py`](../postag_lib/taggers/most_frequent.py) and
# [`ngram.py`](../postag_lib/taggers/ngram.py).

# %%
import math
from collections import Counter, defaultdict
from itertools import product

import nltk
import pandas as pd
from IPython.display import display as show

import postag_lib as pt
from postag_lib import display, study
from postag_lib.evaluation import score
from postag_lib.taggers.rules import RULES

# %%
corpus = pt.load_corpus("penn")
EXAMPLES = [  # The running examples, each word with its right tag.
    "We/PRP need/VBP a/DT can/NN of/IN paint/NN ./.",
    "We/PRP can/MD open/VB it/PRP ./.",
    "They/PRP saw/VBD a/DT new/JJ play/NN ./.",
    "She/PRP blorfed/VBD the/DT wugs/NNS ./.",
]
examples = [[tuple(token.split("/")) for token in line.split()] for line in EXAMPLES]

# %% [markdown]
# These four sentences will follow us through the book. *Can* is a noun (`NN`) in the first and a modal (`MD`)
# in the second. *Play* is a noun in the third, though it is more often a verb (`VB`). The fourth has two
# words that nobody has seen before, and yet you can tag them.
#
# ## Where a lexicon fails
#
# The last lesson built a lexicon: each training word, with how often it had each tag. Looking words up in it
# is not yet tagging. It offers too many answers for some, and none (`?`) for others.

# %%
lexicon = defaultdict(Counter)
for sentence in corpus.train:
    for word, tag in sentence:
        lexicon[word][tag] += 1
lexicon = dict(lexicon)

offered = ["|".join(lexicon.get(word, "?")) for word, _ in examples[0]]
display.tagged([word for word, _ in examples[0]], {"lexicon": offered})

# %% tags=["hide-cell"]
assert "|" in offered[3] and offered[5] == "?"


# %% [markdown]
# ## Written rules
#
# The first taggers paired a lexicon with rules that a linguist wrote. Here is one: *after an article, choose
# a noun if the word can be one*. In the library, `make_tagger` makes a tagger by name and `study.train`
# trains it on the training split.


# %%
def after_an_article(word):
    return next((tag for tag in ("NN", "NNS") if tag in lexicon[word]), None)


rules = study.train(pt.make_tagger("rules"), corpus)
after_an_article("play"), rules.tag(["this", "play"])

# %% tags=["hide-cell"]
for word in "can", "play":
    assert after_an_article(word) == rules.predict([["this", word]])[0][1] == "NN"

# %% [markdown]
# The library's `rules` tagger has a list of them. It goes from left to right, and the first rule that applies
# decides. If none does, a fixed order of tags decides. For an unknown word, written patterns such as "ends in
# *-ed*" stand in for the lexicon. Training only lists each word's tags, and counts nothing. (Below, a *bare*
# verb is the base form, a *finite* verb has a tense, and *existential* is the *there* of *there is*.)

# %% tags=["hide-input"]
display.bullets(rule.says for rule in RULES)


# %% [markdown]
# Each rule is sensible and each has exceptions: in *the following day*, no noun follows the article. Mending
# one takes another rule, and the work starts again for every language. Could the corpus supply the knowledge?
#
# ## Tag sequences alone
#
# Take *a new play*. It is article–adjective–noun or article–adjective–verb, and we can count how common each
# is. A run of neighbouring items is an **n-gram**: a **unigram** has one, a **bigram** two and a **trigram**
# three. The **boundary** `<s>` is a made-up tag that marks both ends of a sentence.


# %%
def trigrams_of(tags):
    padded = ["<s>", "<s>", *tags, "<s>"]
    return list(zip(padded, padded[1:], padded[2:]))


trigrams = Counter(gram for s in corpus.train for gram in trigrams_of([tag for _, tag in s]))
trigrams["DT", "JJ", "NN"], trigrams["DT", "JJ", "VB"]

# %% tags=["hide-cell"]
assert trigrams["DT", "JJ", "NN"] > 100 * trigrams["DT", "JJ", "VB"]

# %% [markdown]
# No contest. To use this on a whole sentence, write $w_1 \dots w_n$ for its $n$ words, $t_1 \dots t_n$ for
# their tags, and $c(\cdot)$ for a count in the training text. The chance of a tag after two others is about
#
# $$P(t_i \mid t_{i-2}, t_{i-1}) = \frac{c(t_{i-2}, t_{i-1}, t_i)}{c(t_{i-2}, t_{i-1})}.$$
#
# Multiply these along the sentence, boundaries included. Of all the sequences that the lexicon allows, the
# `syntagmatic` tagger takes the one with the largest product.

# %%
pairs = Counter()
for (a, b, _), count in trigrams.items():
    pairs[a, b] += count


def probability(tags):
    return math.prod(trigrams[a, b, t] / max(pairs[a, b], 1) for a, b, t in trigrams_of(tags))


# %%
words = [word for word, _ in examples[2]]
likeliest = max(product(*(lexicon[word] for word in words)), key=probability)

syntagmatic = study.train(pt.make_tagger("syntagmatic"), corpus)
display.tagged(examples[2], {"by hand": likeliest})

# %% tags=["hide-cell"]
assert [list(likeliest)] == syntagmatic.predict([words]) and likeliest[4] == "NN"


# %% [markdown]
# The library does the same, except that it keeps a little probability for trigrams that it never saw, and
# finds the best sequence without listing them all. Lesson 4 shows how. It lets an unknown word have any of
# the dozen commonest tags of rare words.
#
# ## The word alone
#
# Now the opposite extreme. Ignore the neighbours, and give each word the tag that it had most often:
#
# $$\hat t_i = \arg\max_t \; c(w_i, t).$$
#
# The hat marks the tagger's choice, and $\arg\max_t$ means "the $t$ that makes this largest". Unknown words
# are called nouns. It takes one line, and is the library's `most-frequent`, also called a **unigram tagger**.


# %% tags=["blank"]
def commonest_tag(word):
    """Return the word's commonest tag in the lexicon (the first seen, if two tie), or NN if it is unknown."""
    return lexicon[word].most_common(1)[0][0] if word in lexicon else "NN"


# %% tags=["check"]
dev_words = [[word for word, _ in s] for s in corpus.dev]
as_typed = pt.make_tagger("most-frequent", recase=False).fit(corpus.train)
assert [list(map(commonest_tag, s)) for s in dev_words] == as_typed.predict(dev_words)

# %% [markdown]
# Why should anything so crude work? Because a word's tags are used very unevenly. Here are the commonest
# ambiguous words, and two of ours.

# %% tags=["hide-input"]
ambiguous = {word: tags for word, tags in lexicon.items() if len(tags) > 1}
shown = sorted(ambiguous, key=lambda word: -lexicon[word].total())[:10] + ["can", "play"]
shares = [100 * max(lexicon[word].values()) / lexicon[word].total() for word in shown]

fig, ax = display.figure()
ax.barh(shown, 100, color=display.OKABE_ITO["orange"])
bars = ax.barh(shown, shares, color=display.colour("most-frequent"))
ax.bar_label(bars, [commonest_tag(word) for word in shown], label_type="center", color="white")
ax.set(xlabel="Training uses (%): the commonest tag, then all others", ylabel="Word", xlim=(0, 100))
ax.invert_yaxis()
display.show(
    fig, alt="A bar for each of twelve ambiguous words. In most, the commonest tag fills nearly all the bar."
)

# %% tags=["hide-input"]
favourite = sum(max(c.values()) for c in ambiguous.values()) / sum(c.total() for c in ambiguous.values())
assert favourite > 0.8 and sum(share > 90 for share in shares) > len(shares) / 2
print(f"{favourite:.0%} of ambiguous training tokens have their word's commonest tag.")


# %% [markdown]
# Most ambiguous words are hardly ambiguous at all. `syntagmatic` throws that away: to it, a tag that *the*
# had once, by an annotator's slip, is as good as `DT`.
#
# ## Both: n-grams with back-off
#
# The simplest way to join the two is a bigger table: the commonest tag for *this word after these two tags*.
# Most such contexts never occur in training. Then we **back off** to the word after one tag, then to the word
# alone, and at last to "noun".


# %%
def contexts(word, history):
    return [(word, *history[-2:]), (word, history[-1]), (word,)]  # From specific to general.


seen = defaultdict(Counter)
for sentence in corpus.train:
    history = ["<s>", "<s>"]
    for word, tag in sentence:
        for context in contexts(word, history):
            seen[context][tag] += 1
        history.append(tag)


# %% [markdown]
# Training was counting. Tagging goes from left to right, and uses the tags that it has just chosen.


# %% tags=["blank"]
def back_off(words, unknown=lambda word: "NN"):
    """Tag each word by the most specific of its contexts that training saw, or else by `unknown`."""
    history = ["<s>", "<s>"]
    for word in words:
        found = [seen[context] for context in contexts(word, history) if context in seen]
        history.append(found[0].most_common(1)[0][0] if found else unknown(word))
    return history[2:]


# %% tags=["check"]
chain = nltk.DefaultTagger("NN")
for size in 1, 2, 3:
    chain = nltk.NgramTagger(size, corpus.train, backoff=chain)
assert all(back_off(s) == [tag for _, tag in chain.tag(s)] for s in dev_words), "NLTK disagrees."
assert back_off(["the", "wugs"], lambda word: "?") == ["DT", "?"], "Call `unknown` for an unknown word."

# %% [markdown]
# NLTK, the best-known Python toolkit for language, has this very method, and the folded check shows that we
# agree with it on every dev token.
#
# "Noun" is a poor last resort. We can back off to the word's spelling instead: the commonest tag among the
# training types that have the same **suffix**, here the last two letters, and are capitalised if it is.

# %%
by_ending = defaultdict(Counter)
for word in lexicon:
    by_ending[word[0].isupper(), word[-2:]][commonest_tag(word)] += 1


def guess(word):
    tags = by_ending.get((word[0].isupper(), word[-2:]))
    return tags.most_common(1)[0][0] if tags else "NN"


guess("blorfed"), guess("wugs")


# %% [markdown]
# That is a whole tagger. `score` marks its tags against dev's, and we set it beside the library's. *Known*
# words occurred in training, and *ambiguous* ones had several tags there. A *whole sentence* is right only if
# every tag in it is.


# %%
def on_dev(tag):
    return score(corpus.dev, [tag([word for word, _ in s]) for s in corpus.dev], corpus.train)


most_frequent, ngram = study.train("most-frequent", corpus), study.train("ngram", corpus)
ours = {"our back-off": on_dev(back_off), "with suffixes": on_dev(lambda words: back_off(words, guess))}
display.score_table({"most-frequent": most_frequent, **ours, "ngram": ngram}, corpus.dev)

# %% tags=["hide-cell"]
bare, suffixed = ours.values()
assert pt.evaluate(most_frequent, corpus.dev).accuracy < bare.accuracy < suffixed.accuracy
assert suffixed.unknown_accuracy > 2 * bare.unknown_accuracy
assert suffixed.accuracy < pt.evaluate(ngram, corpus.dev).accuracy

# %% [markdown]
# The library's `ngram` is ahead for three reasons. It guesses an unknown word from suffixes of several
# lengths. It pools words of the same **ambiguity class**, those with the same two likeliest tags, so that
# *play* can learn from *cut*. And it does not let one sighting overrule everything else, but blends each
# context with the more general one below it:
#
# $$P_{\text{specific}}(t) = \frac{c(\text{context}, t) + \kappa \, P_{\text{general}}(t)}
# {c(\text{context}) + \kappa}.$$
#
# The general estimate counts as $\kappa$ extra sightings (the setting `caution`). Such blending is called
# **smoothing**. Here are all four taggers on the running examples.

# %% tags=["hide-input"]
taggers = {"rules": rules, "syntagmatic": syntagmatic, "most-frequent": most_frequent, "ngram": ngram}
for example in examples:
    show(display.tagged(example, taggers))

assert pt.evaluate(rules, examples).accuracy == 1
assert ngram.predict([words])[0][4] == "NN" != commonest_tag("play")
assert pt.evaluate(ngram, examples[:1]).mistakes(word="can", predicted="MD")
assert pt.evaluate(syntagmatic, examples[1:2]).accuracy == 1 > pt.evaluate(ngram, examples[1:2]).accuracy

# %% [markdown]
# `rules` gets all four right, since they are just the cases that a writer of rules thinks of. Real text will
# be less kind. `most-frequent` takes *play* for a verb, and `ngram` mends that. But even `ngram` takes the
# tin *can* for a modal: its one sighting as a noun is too little to go on. And it fails on *open*, which
# `syntagmatic`, looking at the whole sentence, gets right.
#
# ## Experiment: what does each kind of evidence buy?
#
# We vary how many tags `ngram` looks back on, with and without suffixes. We expect the first tag of context
# to help more than the second. The setting `n` is the length of the n-gram, one more than the tags looked
# back on. `study.cached` is like `study.train`, but reuses a model that was trained before.

# %% tags=["hide-input"]
accuracy = pd.DataFrame(index=[0, 1, 2])
for guesser in "blind", "suffix":  # A blind guesser ignores the spelling.
    trained = [study.cached("ngram", corpus, n=n, guesser=guesser) for n in (1, 2, 3)]
    accuracy[guesser] = [100 * pt.evaluate(tagger, corpus.dev).accuracy for tagger in trained]

fig, ax = display.figure(height=3.2)
for guesser, style, label in ("suffix", "o-", "with suffixes"), ("blind", "s--", "without"):
    ax.plot(accuracy[guesser], style, color=display.colour("ngram"))
    ax.annotate(label, (2, accuracy[guesser][2]), (8, -3), textcoords="offset points")
ax.set(xlabel="Previous tags consulted", ylabel="Dev accuracy (%)", xticks=[0, 1, 2], xlim=(-0.1, 2.5))
display.show(
    fig,
    alt="Accuracy against tags of context, with and without suffixes. Both lines rise, then flatten. "
    "The gap between the lines is larger than either's rise.",
)

# %%
gains = accuracy.diff()

# %% tags=["hide-cell"]
assert (gains.loc[1] > 2 * gains.loc[2]).all()
assert accuracy["suffix"].min() > accuracy["blind"].max()

# %% [markdown]
# So it does. The surprise is the gap between the lines: with this little training text, reading the spelling
# of unknown words is worth more than all the context.
#
# ## The test score
#
# The settings are now fixed, so we may look at the test split.

# %%
display.score_table(taggers, corpus.test)

# %% tags=["nbval-check-output"]
study.check(list(taggers.values()), corpus)

# %% [markdown]
# That call checks the scores against the study's **records**, the files in which its results are kept.
# Textbooks give two figures for these baselines. Here they are beside ours.

# %% tags=["hide-input"]
test = {name: pt.evaluate(tagger, corpus.test) for name, tagger in taggers.items()}
textbook = {"syntagmatic": 0.77, "most-frequent": 0.90}
rows = {name: (said, test[name].accuracy, test[name].known_accuracy) for name, said in textbook.items()}

assert test["syntagmatic"].accuracy > textbook["syntagmatic"] + 0.05
assert test["most-frequent"].accuracy < textbook["most-frequent"] < test["most-frequent"].known_accuracy
assert test["most-frequent"].known_accuracy > test["syntagmatic"].known_accuracy
assert test["syntagmatic"].unknown_accuracy > test["most-frequent"].unknown_accuracy
assert abs(test["syntagmatic"].accuracy - test["most-frequent"].accuracy) < 0.01
assert max(test, key=lambda name: test[name].accuracy) == "ngram"
columns = ["Textbook", "Here, all words", "Here, known words"]
display.table(pd.DataFrame(rows, columns).T, percent=columns, digits=1)

# %% [markdown]
# Neither figure holds as it stands. Tag sequences do much better here than the textbook says, helped by a
# lexicon that leaves many tokens no choice at all. So the two kinds of evidence come out about level. The
# commonest tag passes the textbook's mark only on known words: that figure assumes favourable conditions,
# with few unknown words.
#
# ## What is still wrong
#
# A **confusion** is a right tag together with the wrong one that was given for it.

# %%
dev = pt.evaluate(ngram, corpus.dev)
display.confusions(dev, n=6)

# %% [markdown]
# One weakness is built in. `ngram` never looks ahead, and never goes back on a choice. Yet what *that* is, a
# determiner (`DT`), a relative pronoun (`WDT`) or the start of a clause (`IN`), shows in what follows it.

# %%
display.mistakes(ngram, corpus.dev, n=1, word="that")

# %% tags=["hide-cell"]
assert len(dev.mistakes(word="that")) > 5

# %% [markdown]
# The next lesson's tagger makes a first guess at every word, and then corrects it by looking both ways.
#
# ## Takeaways
#
# - On known words, the word itself is better evidence than the tags around it, because its tags are so
#   unevenly used. On unknown words it is the other way round.
# - Both together beat either alone, and beat our written rules.
# - Specific evidence is sharp but scarce. Backing off to general evidence is the cure, here and later.
#
# ## Exercises
#
# 1. Unknown words are called `NN`. Which single tag would do best on dev?
# 2. Give `syntagmatic` a cleaner lexicon, without the tags that make up under 5% of a word's uses. Does it
#    help? (See `with_lexicon`.)
# 3. Take the backing off out of `back_off`: if the word was never seen after these two tags, call it a noun.
#    What happens, and why is it worse than it sounds?

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# `NNP`, a name: news is full of new names.

# %% tags=["solution"]
unknown_tags = Counter(tag for s in corpus.dev for word, tag in s if word not in lexicon)
assert unknown_tags.most_common(1)[0][0] == "NNP"
unknown_tags.most_common(3)

# %% [markdown] tags=["solution"]
# **Solution 2**
#
# It helps, but we have let word frequencies in by the back door.

# %% tags=["solution"]
cleaner = {word: [t for t in tags if tags[t] >= 0.05 * tags.total()] for word, tags in ambiguous.items()}
cleaned = syntagmatic.with_lexicon(cleaner)

assert pt.evaluate(cleaned, corpus.dev).accuracy > pt.evaluate(syntagmatic, corpus.dev).accuracy + 0.01
display.score_table({"as it was": syntagmatic, "cleaner lexicon": cleaned}, corpus.dev)


# %% [markdown] tags=["solution"]
# **Solution 3**
#
# It falls far below the commonest tag. Many contexts are new, which is called **sparse data**. And each wrong
# tag becomes part of the next two words' contexts, so one gap causes more.


# %% tags=["solution"]
def trigrams_alone(words):
    history = ["<s>", "<s>"]
    for word in words:
        tags = seen.get((word, *history[-2:]))
        history.append(tags.most_common(1)[0][0] if tags else "NN")
    return history[2:]


alone = on_dev(trigrams_alone)
assert alone.accuracy < bare.accuracy - 0.15
display.score_table({"no back-off": alone}, corpus.dev)

# %% [markdown]
# ## Papers

# %% tags=["hide-input"]
display.papers("greene1971", "church1988")
