# %% [markdown]
# # Words, tags and corpora
#
# In *We can open the can*, the first *can* is a verb and the second a noun. You knew that without thinking.
# What would a program need in order to know it too?
#
# **Part-of-speech tagging** gives each word of a text one class, called its **tag**. A **tagger** is a
# program that does so. It has two kinds of evidence: the word itself, and its **context**, the words around
# it. Tags are a first step towards finding names and phrases, reducing words to their dictionary forms, or
# reading *record* aloud with the right stress.
#
# This lesson has no tagger yet. It meets the data, measures the two difficulties that every later lesson
# fights, and sets the rules of the contest.
#
# The code uses this book's library, `postag_lib`. Its `display` draws tables and figures, and its `study`
# trains taggers and keeps their scores. Some cells are folded: they draw the figures, hold the solutions, or
# check with `assert` that what the text says is true. They run like the rest, and a click opens them. The
# [glossary](../docs/glossary.md) explains the main terms.

# %%
from collections import Counter, defaultdict

import pandas as pd

import postag_lib as pt
from postag_lib import display, study

# %% [markdown]
# ## A tagged corpus
#
# A **corpus** (plural *corpora*) is a collection of text. In a *tagged* corpus, people have chosen or checked
# a tag for every word. Those are the **gold** tags: a tagger learns from them, and is marked against them.
# Ours is a free sample of the Penn Treebank, about a tenth of its Wall Street Journal articles. (A *treebank*
# also records each sentence's structure, which we do not need.) A sentence is a list of (word, tag) pairs,
# and `train` is the part of the corpus that we may learn from.

# %%
corpus = pt.load_corpus("penn")
sentence = corpus.train[0]
sentence[:5]

# %% [markdown]
# Each pair is a **token**: one occurrence of a word, a number or a punctuation mark. Each distinct spelling
# is a **type**. *We can open the can* has five tokens and four types. Cutting text into tokens, or
# **tokenisation**, is a convention of the corpus: Penn cuts *can't* into *ca* and *n't*, since it is two
# words in one.
#
# ## What is a part of speech?
#
# School says that a noun names a thing and a verb an action. But *explosion* is an action and a noun.
# Linguists go by behaviour instead, and ask two questions of a word.
#
# - **Distribution**: where can it stand? Whatever fits *the … was good* is a noun.
# - **Morphology**: which forms can it take? A noun has a plural, a verb a past tense, and an adjective goes
#   with *-er* or *more*.
#
# That is how you can tag *She blorfed the wugs* without knowing what it means. These are also a tagger's two
# kinds of evidence: the context, and the word's spelling.
#
# Nouns, verbs, adjectives and adverbs are **open classes**. They carry the content, and take new members
# every day. Articles, pronouns, prepositions and conjunctions are **closed classes**, or *function words*.
# They are few, short and common, they hold the sentence together, and a language seldom gains one.
#
# ## Tagsets
#
# The list of allowed tags is the **tagset**. School grammar has nine classes: noun, verb, adjective, adverb,
# pronoun, preposition, conjunction, article and interjection. Penn's tagset divides most of them, and adds
# some for what school leaves out. Here are its tags, but for punctuation and symbols, each under the nearest
# school class. Compare the open and closed classes in the column of types.

# %% tags=["hide-input"]
CLASSES = {
    "noun": {"NN": "singular or mass", "NNS": "plural", "NNP": "name", "NNPS": "plural name"},
    "verb": {
        "VB": "base form",
        "VBP": "present",
        "VBZ": "present, after he, she or it",
        "VBD": "past tense",
        "VBN": "past participle, as in “has taken”",
        "VBG": "-ing form",
        "MD": "modal, a helping verb",
    },
    "adjective": {"JJ": "plain", "JJR": "comparative", "JJS": "superlative"},
    "adverb": {"RB": "plain", "RBR": "comparative", "RBS": "superlative", "WRB": "asking"},
    "pronoun": {"PRP": "personal", "PRP$": "possessive", "WP": "asking", "WP$": "asking, possessive"},
    "preposition": {"IN": "also joins a lesser clause", "TO": "the word “to”", "RP": "particle of a verb"},
    "conjunction": {"CC": "joins equals"},
    "article": {"DT": "determiner", "PDT": "before a determiner", "WDT": "asking or relative"},
    "interjection": {"UH": "exclamation"},
    "number": {"CD": "in figures or words"},
    "other": {"POS": "possessive ending", "EX": "as in “there is”", "FW": "foreign", "LS": "list marker"},
}
words_with = defaultdict(Counter)
for word, tag in (pair for s in corpus.train for pair in s):
    words_with[tag][word] += 1

rows = [
    (name, tag, meaning, used.total(), len(used), ", ".join(word for word, _ in used.most_common(3)))
    for name, tags in CLASSES.items()
    for tag, meaning in tags.items()
    for used in [words_with[tag]]
]
assert len(words_with["NN"]) > 20 * len(words_with["DT"])
display.table(
    pd.DataFrame(rows, columns=["Class", "Tag", "Meaning", "Tokens", "Types", "Commonest"]), index=False
)

# %% [markdown]
# There is no need to learn these: [Tagsets](../docs/tagsets.md) lists them for reference. But a few words of
# grammar will keep coming back.
#
# - A **determiner** opens a noun's phrase: the articles *a* and *the*, and also *this* or *some*.
# - A **modal** is a helping verb such as *can* or *will*. The **base form** follows it: *will take*.
# - A **past participle** follows *have* or *be*: *has taken*. It often looks just like the past tense: *has
#   opened*, *she opened*.
# - A **clause** is a part of a sentence with its own verb. A **relative pronoun** ties one to a noun: *a plan
#   that works*.
#
# A tagset with few tags is **coarse**, and one with many is **fine**. Here is the first sentence under both.

# %% tags=["hide-input"]
class_of = {tag: name for name, tags in CLASSES.items() for tag in tags}
words = [word for word, _ in sentence]
fine = [tag for _, tag in sentence]
coarse = [class_of.get(tag, "mark") for tag in fine]
display.tagged(words, {"coarse": coarse, "fine": fine})

# %% [markdown]
# The fine tags say more: *Vinken* is a name, *years* is plural, and *will* is a helping verb. They also give
# a tagger more ways to be wrong, so scores under different tagsets cannot be compared.
#
# ### How annotators decide
#
# The people who tag a corpus, its **annotators**, follow a manual, such as Beatrice Santorini's for Penn. For
# a hard case they try changing the sentence, and see whether it is still English. Tests like these are usual:
#
# - Adjective or participle? Try *very*. *She was very interested* is English, so *interested* is `JJ`. *She
#   was very elected* is not, so *elected* is `VBN`.
# - Particle or preposition? Move it behind the object. *Looked up the word* becomes *looked the word up*, so
#   *up* is `RP`. *Walked up the hill* does not, so there it is `IN`.
# - Present tense or base form? Change the subject to *she*. *They go* becomes *she goes*, so *go* is `VBP`.
#   In *they can go* it stays, so it is `VB`.
#
# Where tests conflict, the manual lays down a convention: Penn gives every *to* the tag `TO`, preposition or
# not. Annotators still disagree on a few tokens in a hundred, so the gold tags are careful judgements, and
# not facts.
#
# ### Other corpora, other languages
#
# Four corpora, and their tagsets, come up again and again.
#
# | Corpus | Text | Tagset |
# |---|---|---|
# | Brown | A million words of American English from 1961, in 15 genres | 87 basic tags, which also combine |
# | Penn Treebank | A million words of the Wall Street Journal | 45 tags, simplified from Brown's |
# | Tiger | 900,000 tokens of German newspaper text | STTS: about 54 tags; over 600 with morphology |
# | Universal Dependencies (UD) | Over a hundred languages | The same 17 coarse tags for all, and morphology |
#
# Tagsets made for one language mostly have about 50 to 150 tags, and cannot be used for another. **Universal
# Dependencies** has one scheme for all. Six of its 17 tags are open (`NOUN`, `PROPN`, `VERB`, `ADJ`, `ADV`,
# `INTJ`), eight are closed (`DET`, `PRON`, `ADP`, `AUX`, `NUM`, `PART`, `CCONJ`, `SCONJ`), and three are for
# punctuation, symbols and the rest. Everything finer goes into **morphological features**, such as
# `Number=Plur`.
#
# English has little morphology. Here is a Turkish sentence, *The children came to our houses*, with a
# **gloss**: each word is cut into its smallest meaningful parts, or **morphemes**, and each part is
# translated.
#
# | Word | Morphemes | Gloss | UD tag | Some of its features |
# |---|---|---|---|---|
# | *Çocuklar* | çocuk-lar | child-PL | `NOUN` | `Case=Nom`, `Number=Plur` |
# | *evlerimize* | ev-ler-imiz-e | house-PL-our-to | `NOUN` | `Case=Dat`, `Number=Plur`, `Person[psor]=1` |
# | *geldiler* | gel-di-ler | come-PAST-they | `VERB` | `Tense=Past`, `Person=3`, `Number=Plur` |
#
# In the gloss, PL is the plural. One word does the work of *to our houses*. **Case** marks a noun's role:
# nominative for the subject, dative for "to". (`psor` is the possessor.) Put the features in the tag and the
# tagset multiplies: the Turkish corpus in this study has about a thousand such tags. And each noun has so
# many forms that most of them are rare.
#
# ## The first difficulty: ambiguity
#
# If each word had one tag, a dictionary would do. A word that can have several is **ambiguous**. *Play* is a
# noun in *the play* and a verb in *they play*. Even *flour* is a verb in *flour the pan*. Let us count how
# often each word had each tag. Such a table is called a **lexicon**.

# %%
tokens = [pair for s in corpus.train for pair in s]
lexicon = defaultdict(Counter)
for word, tag in tokens:
    lexicon[word][tag] += 1
lexicon = dict(lexicon)

{word: dict(lexicon.get(word, {})) for word in ["can", "play", "back", "that", "flour"]}

# %% tags=["hide-cell"]
assert lexicon == pt.make_tagger("most-frequent").fit(corpus.train).vocabulary_  # Every tagger keeps one.
assert all(len(lexicon[word]) > 1 for word in ["can", "play", "back", "that"])
assert lexicon["can"]["NN"] == 1 and "flour" not in lexicon

# %% [markdown]
# The first four are ambiguous. But this sample has *can* as a noun only once, and never has *flour* at all: a
# corpus shows only part of a language. Where a word is ambiguous, its context decides.

# %% tags=["hide-input"]
in_context = {}
for s in corpus.train:
    for i in range(3, len(s) - 2):
        if s[i][0] == "back":
            in_context.setdefault(s[i][1], " ".join(word for word, _ in s[i - 3 : i + 3]))
display.table(pd.Series(in_context, name="Example").rename_axis("Tag of “back”"))

# %% [markdown]
# Some of these are close calls, on which annotators may disagree. One is a plain slip: *back* in *hold back*
# is no adjective.
#
# How common is ambiguity? That depends on what we count. Let $V$ be the set of types, $A$ the set of
# ambiguous types, and $c(w)$ the number of tokens of the type $w$. Then
#
# $$\text{share of types} = \frac{|A|}{|V|}, \qquad
# \text{share of tokens} = \frac{\sum_{w \in A} c(w)}{\sum_{w \in V} c(w)},$$
#
# where $|A|$ is the size of $A$. The first is what a dictionary's editor sees. The second is what a tagger
# meets.

# %%
c = {word: tags.total() for word, tags in lexicon.items()}
A = {word for word, tags in lexicon.items() if len(tags) > 1}
share_of_types = len(A) / len(c)
share_of_tokens = sum(c[w] for w in A) / sum(c.values())

print(f"Ambiguous: {share_of_types:.0%} of types, but {share_of_tokens:.0%} of tokens")

# %% tags=["hide-cell"]
assert share_of_types < 0.15 and share_of_tokens > 2.5 * share_of_types

# %% tags=["hide-input"]
by_word = pd.DataFrame({"tokens": c, "types": 1, "tags": {w: min(len(lexicon[w]), 3) for w in c}})
shares = by_word.groupby("tags").sum().pipe(lambda counts: 100 * counts / counts.sum())

fig, ax = display.figure(height=3)
for offset, kind, colour in [(-0.2, "types", "sky"), (0.2, "tokens", "red")]:
    bars = ax.bar(shares.index + offset, shares[kind], width=0.38, color=display.OKABE_ITO[colour])
    ax.bar_label(bars, [f"{share:.0f}% of\n{kind}" for share in shares[kind]], padding=2)
ax.set_xticks(shares.index, ["One", "Two", "Three or more"])
ax.set(xlabel="Tags that the word has in training", ylabel="Share of training text (%)", ylim=(0, 110))
ax.grid(axis="x", visible=False)
display.show(
    fig,
    alt="Bars for words with one, two, and three or more tags. Few types have several tags, "
    "but those types make up a far larger share of the tokens.",
)

# %% [markdown]
# Few types are ambiguous, but they are the common ones, so they fill much of any page. The count is rough in
# both directions. It misses rare uses, and one slip by an annotator makes a word ambiguous for ever:

# %%
dict(lexicon["the"].most_common())

# %% tags=["hide-cell"]
assert len(lexicon["the"]) > 1 and lexicon["the"]["DT"] > 0.99 * c["the"]

# %% [markdown]
# Gold tags are not perfect, then, and no tagger should expect to match them all.
#
# ## The second difficulty: rare words
#
# A few types are very common, and most are very rare.

# %%
seen_once = [word for word in c if c[word] == 1]
top_ten = sum(sorted(c.values())[-10:])

print(f"The ten commonest types are {top_ten / len(tokens):.0%} of the tokens.")
print(f"{len(seen_once):,} of the {len(c):,} types occur once.")

# %% tags=["hide-cell"]
assert len(seen_once) > len(c) / 2


# %% [markdown]
# If more than half the types were seen only once, many more must have been missed. A word that is not in the
# training text is **unknown**, or *out of vocabulary* (OOV), and the lexicon says nothing about it. To
# measure how often that happens we need text that was kept out of training: `dev`, of which more below.


# %% tags=["blank"]
def unknown_rate(train, new_text):
    """Return the share of the tokens in some tagged sentences whose word is not in `train`."""
    known = {word for s in train for word, _ in s}
    new_words = [word for s in new_text for word, _ in s]
    return sum(word not in known for word in new_words) / len(new_words)


# %% tags=["check"]
scores = pt.evaluate(pt.make_tagger("most-frequent", recase=False).fit(corpus.train), corpus.dev)
assert unknown_rate(corpus.train, corpus.dev) == scores.unknown_tokens / scores.tokens, "Count tokens."

# %%
print(f"{unknown_rate(corpus.train, corpus.dev):.1%} of dev tokens are unknown")

# %% [markdown]
# ### Experiment: does more text cure it?
#
# We expect the rate to fall as the training text grows. To follow it further than Penn allows, we add the
# larger Brown corpus, and a German one. German joins words into new ones and has more endings, so we expect
# it to stay higher.

# %%
corpora = {"Penn": corpus, "Brown": pt.load_corpus("brown"), "German": pt.load_corpus("german")}
curves = {}
for name, each in corpora.items():
    size = sum(map(len, each.train))
    sizes = [n for n in (1_000, 3_000, 10_000, 30_000, 100_000, 300_000) if n < size] + [size]
    curves[name] = {n: 100 * unknown_rate(study.subset(each, tokens=n).train, each.dev) for n in sizes}

# %% tags=["hide-input"]
fig, ax = display.figure()
for (name, curve), colour, marker in zip(curves.items(), ["blue", "orange", "green"], "os^"):
    ax.plot(curve.keys(), curve.values(), marker=marker, color=display.OKABE_ITO[colour], label=name)
ax.set(xscale="log", xlabel="Training tokens (log scale)", ylabel="Unknown dev tokens (%)", ylim=(0, None))
ax.xaxis.set_major_formatter("{x:,.0f}")
ax.legend()
display.show(
    fig,
    alt="Lines of the unknown-word rate against training size for Penn, Brown and German. "
    "All fall and flatten, and none reaches zero. German ends above Brown.",
)

# %%
for rates in (list(curve.values()) for curve in curves.values()):
    assert rates == sorted(rates, reverse=True) and rates[-1] > 2
brown = curves["Brown"]

# %% tags=["hide-cell"]
assert brown[1_000] - brown[3_000] > 2 * (brown[300_000] - min(brown.values()))
assert curves["German"][100_000] > brown[100_000]

# %% [markdown]
# The last tripling of the text buys far less than the first, and even all of Brown leaves some words unknown.
# With 100,000 tokens of training text, German has more unknown words than Brown, as we expected. More text
# helps, but a tagger must be able to guess. What do the unknown words look like?

# %% tags=["hide-input"]
unknown = [(word, tag) for s in corpus.dev for word, tag in s if word not in lexicon]
commonest = Counter(tag for _, tag in unknown).most_common(6)
assert sum(tag in ("NNP", "NN", "NNS", "JJ") for _, tag in unknown) > 2 / 3 * len(unknown)

examples = {tag: list(dict.fromkeys(w for w, t in unknown if t == tag))[:5] for tag, _ in commonest}
rows = [(tag, n / len(unknown), ", ".join(examples[tag])) for tag, n in commonest]
display.table(
    pd.DataFrame(rows, columns=["Tag", "Share", "Such as"]), percent=["Share"], digits=0, index=False
)

# %% [markdown]
# They are mostly names, other nouns and adjectives: open classes, as we should expect. Their spelling is a
# clue: a capital, a digit, a hyphen, an ending.
#
# ## Splits: the rules of the contest
#
# A tagger's **accuracy** is the share of tokens to which it gives the gold tag. We give it in per cent, and a
# gap between two accuracies in (percentage) **points**. Measured on the text that it learned from, accuracy
# rewards memory, and no word is ever unknown. So a corpus is cut into three **splits**:
#
# - **train**, from which the tagger learns;
# - **dev** (development), on which we try settings and study mistakes, as often as we like;
# - **test**, which gives the final score and never influences a choice.
#
# Our split keeps each **document**, here a newspaper article, in one piece. An article repeats its names and
# its subject's words, so scattering its sentences over the splits would make new text look too familiar.

# %% tags=["hide-input"]
rows = {}
for split in ("train", "dev", "test"):
    sentences = getattr(corpus, split)
    rows[split] = len(set(corpus.documents[split])), len(sentences), sum(map(len, sentences))

assert set(corpus.documents["train"]).isdisjoint(corpus.documents["dev"] + corpus.documents["test"])
display.table(pd.DataFrame(rows, ["Documents", "Sentences", "Tokens"]).T.rename_axis("Split"))

# %% [markdown]
# Even so, a newspaper has stock phrases. These test sentences also occur in training. They are too few to
# matter here, but check any corpus of your own.

# %% tags=["nbval-check-output"]
repeated = corpus.repeated_test_sentences()
for s in repeated:
    print(*(word for word, _ in s))

# %% tags=["hide-cell"]
assert len(repeated) < 0.01 * len(corpus.test)

# %% [markdown]
# Because this is a sample, our scores cannot be set beside published scores on the full Penn Treebank.
#
# ## Takeaways
#
# - Tagging gives each token one tag from a tagset, using the word and its context.
# - **Ambiguity** touches few types but many tokens. Only context can settle it.
# - **Unknown words** never go away. Spelling and context must stand in for the lexicon.
#
# The next lesson builds four simple taggers, and sees how far each gets against these two difficulties.
#
# ## Exercises
#
# 1. Measure the share of ambiguous tokens under the coarse classes. Does ambiguity vanish?
# 2. Pool train and dev, and hold out every eighth *sentence* instead of whole documents. What happens to the
#    unknown rate?
# 3. Estimate the unknown rate without any new text. Hint: if you took one token out of the training text,
#    when would its word become unknown?

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# It shrinks, since *said* as past tense or participle is now just a verb. It does not vanish: *play* is still
# a noun or a verb.

# %% tags=["solution"]
coarse_A = {w for w, tags in lexicon.items() if len({class_of.get(tag, "mark") for tag in tags}) > 1}
coarse_share = sum(c[w] for w in coarse_A) / len(tokens)

assert "play" in coarse_A and "said" in A - coarse_A and coarse_share < share_of_tokens
print(f"Ambiguous tokens: {share_of_tokens:.0%} with fine tags, {coarse_share:.0%} with coarse ones")

# %% [markdown] tags=["solution"]
# **Solution 2**
#
# It falls, though there is about as much training text as before. A score on such a split would flatter the
# tagger.

# %% tags=["solution"]
pooled = corpus.train + corpus.dev
by_sentence = unknown_rate([s for i, s in enumerate(pooled) if i % 8], pooled[::8])
by_document = unknown_rate(corpus.train, corpus.dev)

assert by_sentence < by_document
print(f"Unknown: {by_document:.1%} when split by document, {by_sentence:.1%} when split by sentence")

# %% [markdown] tags=["solution"]
# **Solution 3**
#
# Exactly when the word occurs once. So the share of tokens whose word occurs once estimates the unknown rate:
# this is the Good–Turing estimate. It is close to the rate for a split by sentence, and too low for new
# documents, which bring new subjects. Later taggers use the same idea, and learn about unknown words from
# rare ones.

# %% tags=["solution"]
estimate = len(seen_once) / len(tokens)

assert abs(estimate - by_sentence) < 0.01 and estimate < by_document
print(f"Estimated from training alone: {estimate:.1%}")

# %% [markdown]
# ## Papers

# %% tags=["hide-input"]
display.papers("santorini1990", "marcus1993", "manning2011", "demarneffe2021")
