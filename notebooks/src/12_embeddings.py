# %% [markdown]
# # Word vectors: learning from untagged text
#
# Every tagger so far has learned all it knows from one small tagged corpus. Tagged text is scarce, because
# people must make it, but plain text is almost free. Can a tagger learn about a word from text that has no
# tags at all?
#
# The library's code is in [`vectors.py`](../postag_lib/taggers/neural/vectors.py).

# %%
import pickle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from gensim.models.fasttext import ft_hash_bytes
from nltk.corpus import conll2000
from scipy.special import expit as sigmoid

import postag_lib as pt
from postag_lib import display, study
from postag_lib.corpora import nltk_package
from postag_lib.evaluation import fixed_by, paired
from postag_lib.sentences import words_of
from postag_lib.taggers.neural.vectors import read_vectors, train_vectors

# %% [markdown]
# ## Where spelling is no help
#
# The networks of the last lessons guess an unknown word's tag from its letters and its neighbours. Here are
# short, plain words that the training text never has, and that the BiGRU gets wrong.

# %% tags=["hide-input"]
corpus = pt.load_corpus("penn")
bigru = study.cached("bigru", corpus)

unknown_mistakes = pt.evaluate(bigru, corpus.dev).mistakes(unknown=True)
plain = [m for m in unknown_mistakes if m.word.isalpha() and m.word.islower() and len(m.word) <= 6]
assert len(plain) >= 2
display.examples(plain, corpus.dev, bigru, n=2)

# %% [markdown]
# You can tag these because you have met the words before, in text that nobody had tagged for you.
#
# ## word2vec: a word is known by its neighbours
#
# Words of one class turn up in the same places: whatever can follow *the* and precede *is* is probably a
# noun. An **embedding**, or **word vector**, is a list of numbers that stands for a word. Our networks
# learned theirs from tags. **word2vec** learns them by playing a game that needs none: given two words, say
# whether they stood near each other in the text.
#
# Each word $w$ has two vectors: $v_w$ for when it is the word in question, and $u_w$ for when it is a
# neighbour. The model's belief that $c$ is a real neighbour of $w$ is $\sigma(u_c \cdot v_w)$, where $\sigma$
# is the sigmoid and the dot multiplies two vectors number by number and adds up. For each real pair we draw
# $k$ random words $n_1, \dots, n_k$ as fake neighbours, and lower the loss
#
# $$L = -\log \sigma(u_c \cdot v_w) - \sum_{j=1}^{k} \log\bigl(1 - \sigma(u_{n_j} \cdot v_w)\bigr).$$
#
# This form of word2vec is called **skip-gram with negative sampling**. Its gradient is simple. For each
# neighbour, real ($y = 1$) or fake ($y = 0$), the error is $e = y - \sigma(u \cdot v_w)$. A step adds a
# little of $e\,u$ to $v_w$, and a little of $e\,v_w$ to $u$. Here it is on a toy language.

# %%
GROUPS = [["a", "the"], ["new", "big", "old"], ["can", "play", "box"], ["opens", "ends", "falls"]]
vocabulary = [word for group in GROUPS for word in group]
rng = np.random.default_rng(0)
toy_text = [[vocabulary.index(rng.choice(group)) for group in GROUPS] for _ in range(600)]
pairs = [(s[i], s[j]) for s in toy_text for i in range(4) for j in (i - 1, i + 1) if 0 <= j < 4]
" ".join(vocabulary[w] for w in toy_text[0])

# %%
v, u = rng.normal(0, 0.3, (2, len(vocabulary), 8))
y = np.array([1, 0, 0])  # One real neighbour, and k = 2 fake ones.
for w, c in pairs:
    neighbours = [c, *rng.integers(len(vocabulary), size=2)]
    e = y - sigmoid(u[neighbours] @ v[w])
    step = 0.05 * e @ u[neighbours]
    np.add.at(u, neighbours, 0.05 * np.outer(e, v[w]))
    v[w] += step


# %% [markdown]
# Two vectors are alike if they point the same way. The **cosine** of the angle between them,
# $a \cdot b \,/\, (\lVert a \rVert\, \lVert b \rVert)$, is 1 if they do and 0 if they are unrelated. Here
# $\lVert a \rVert$ is the length of $a$.


# %%
def cosines(a, b):
    """Compare each row of a with each row of b."""
    return (a @ b.T) / np.outer(np.linalg.norm(a, axis=1), np.linalg.norm(b, axis=1))


# %% tags=["hide-input"]
similar = pd.DataFrame(cosines(v, v), vocabulary, vocabulary)
assert all(set(similar[word].nlargest(len(group)).index) == set(group) for group in GROUPS for word in group)
display.show(
    display.heat_map(similar, label="Cosine", xlabel="Word", ylabel="Word"),
    alt="Heat map of the cosines between eleven toy words. Four bright blocks on the diagonal hold the "
    "articles, the adjectives, the nouns and the verbs.",
)

# %% [markdown]
# The four word classes have appeared, though the model never saw a tag.
#
# ## Training real vectors
#
# The gensim library does the same at speed, and `train_vectors` calls it. For text we take the words of our
# training split, and add nearly four times as many from CoNLL-2000, another sample of the same newspaper. Dev
# and test sentences must stay out, even without their tags: otherwise no test word would be truly new. The
# paper repeats a few stock sentences, and `exclude` removes those.

# %%
nltk_package("conll2000")
text = words_of(corpus.train) + list(conll2000.sents())
held_out = corpus.dev + corpus.test
word2vec = train_vectors(text, "word2vec", exclude=held_out, size=50)

print(f"{len(word2vec):,} words have a vector, from about {sum(map(len, text)):,} tokens")

# %% tags=["hide-cell"]
assert 3 < sum(map(len, text)) / sum(map(len, corpus.train)) - 1 < 4.5


# %% [markdown]
# ## fastText: vectors for parts of words
#
# word2vec has nothing to say of a word that its own text lacks. **fastText** plays the same game, but builds
# a word from its **sub-words**, or *character n-grams*: every run of three to six characters, with `<` and
# `>` marking the ends. If $S(w)$ is the list of these and $z_s$ is the vector of sub-word $s$, an unseen word
# gets
#
# $$v_w = \frac{1}{|S(w)|} \sum_{s \in S(w)} z_s .$$
#
# A word that was seen adds a vector of its own to the mean. To save memory, sub-words share the rows of one
# table: a **hash**, a number computed from the letters, picks the row.


# %%
def subwords(word):
    marked = f"<{word}>"
    return [marked[i : i + n] for n in range(3, 7) for i in range(len(marked) - n + 1)]


subwords("play")

# %%
fasttext = train_vectors(text, "fasttext", exclude=held_out, size=50)
rows = [ft_hash_bytes(s.encode()) % fasttext.bucket for s in subwords("blorfing")]
by_hand = fasttext.vectors_ngrams[rows].mean(axis=0)
print("By hand:", by_hand[:4].round(3), " gensim:", fasttext["blorfing"][:4].round(3))

# %% tags=["hide-cell"]
assert "blorfing" not in fasttext.key_to_index and np.allclose(by_hand, fasttext["blorfing"], atol=1e-5)

# %% [markdown]
# ## Nearest neighbours
#
# Our text is tiny. Vectors are usually **pretrained**: made once, by someone else, from billions of words.
# NLTK has a sample of those that Google trained on news. Here are the closest words under all three.

# %%
sample = read_vectors("sample")
sources = {"our word2vec": word2vec, "our fastText": fasttext, "Google's word2vec": sample}


def nearest(vectors, word, n=3):
    if word not in vectors:
        return []
    closeness = cosines(vectors.vectors, vectors[[word]])[:, 0]
    ranked = (vectors.index_to_key[i] for i in np.argsort(-closeness)[: n + 1])
    return [other for other in ranked if other != word][:n]


# %% tags=["hide-cell"]
assert nearest(sample, "play") == [word for word, _ in sample.most_similar("play", topn=3)]

# %% tags=["hide-input"]
probes = ["can", "play", "new", "Tuesday", "quickly", "blorfing"]
found = {
    name: {w: ", ".join(nearest(each, w)) or "(no vector)" for w in probes} for name, each in sources.items()
}

assert all(word.endswith("ing") for word in nearest(fasttext, "blorfing"))
assert all(word.endswith("ly") for word in nearest(fasttext, "quickly"))
assert "playing" in nearest(sample, "play") or "played" in nearest(sample, "play")
display.table(pd.DataFrame(found).rename_axis("Word"))

# %% [markdown]
# fastText groups words by their spelling, and so places even the invented *blorfing*. Google's vectors group
# them by meaning: the neighbours of *play* include its own other forms, which have other tags. So a tagger
# must learn which directions in the space bear on grammar. Note too that *can* has just one vector, for the
# verb and the noun together.
#
# ## Vectors in a tagger
#
# `bilstm-vectors` is the BiLSTM with one change. To the vector $x_w$ that it builds from a word and its
# letters, it adds the pretrained vector $v_w$, multiplied by a learned matrix $M$:
#
# $$x'_w = x_w + M v_w .$$
#
# Training changes $M$ but leaves every $v_w$ **frozen**. If it moved the vectors of the words that it saw,
# those of unknown words would be left behind. By default the vectors are Google's. That is **outside data**,
# which the other taggers did not have, so every table marks it.

# %%
tagger = study.train(pt.make_tagger("bilstm-vectors"), corpus)
bilstm = study.cached("bilstm", corpus)
display.examples(plain, corpus.dev, [bigru, bilstm, tagger], n=2)

# %% tags=["hide-input"]
before, after = pt.evaluate(bilstm, corpus.dev), pt.evaluate(tagger, corpus.dev)
mended = [m for m in plain if after.predicted[m.sentence][m.position] == m.gold]

assert mended
print(f"It mends {len(mended)} of the BiGRU's {len(plain)} mistakes on short, plain, unknown words.")

# %% [markdown]
# ### Experiment: what does outside text buy?
#
# We expect the gain to fall on the words that are new to the tagger but not to the vectors. So we sort the
# dev tokens by how often the training text has their word.

# %% tags=["hide-input"]
dev_words = [word for sentence in corpus.dev for word, _ in sentence]
times_seen = np.array([sum(bilstm.vocabulary_.get(word, {}).values()) for word in dev_words])
has_vector = (tagger.network_.encoder.vectors.look_up(dev_words) != 0).any(axis=1)
kinds = {
    "Never,\nno vector": (times_seen == 0) & ~has_vector,
    "Never,\nhas a vector": (times_seen == 0) & has_vector,
    "1 to 5 times": (times_seen > 0) & (times_seen <= 5),
    "More often": times_seen > 5,
}
scored = {"bilstm": before, "bilstm-vectors (outside data)": after}
errors = pd.DataFrame({n: {k: 100 * (~s.correct[kinds[k]]).mean() for k in kinds} for n, s in scored.items()})

# %% tags=["hide-input"]
fig, ax = display.figure()
for offset, name, family in zip((-0.2, 0.2), errors, ("recurrent", "pretrained")):
    bars = ax.bar(np.arange(4) + offset, errors[name], 0.38, color=display.colour(family), label=name)
    ax.bar_label(bars, fmt="%.1f", padding=2)
ax.set_xticks(range(4), [f"{kind}\n({chosen.sum():,} tokens)" for kind, chosen in kinds.items()])
ax.set(xlabel="How often the training text has the word", ylabel="Dev tokens tagged wrongly (%)")
ax.grid(axis="x", visible=False)
ax.margins(y=0.12)
ax.legend()
display.show(
    fig,
    alt="Bars of the error rate with and without pretrained vectors, for four kinds of word. "
    "The largest fall is on unknown words that have a vector. Common words barely change.",
)

# %% tags=["hide-cell"]
gain = errors.iloc[:, 0] - errors.iloc[:, 1]
assert gain["Never,\nhas a vector"] > 2 and abs(gain["More often"]) < 0.6
assert gain["Never,\nno vector"] < gain["Never,\nhas a vector"]

# %% [markdown]
# As expected, errors fall sharply on unknown words that have a vector, and hardly move on common words, which
# the corpus had already taught. Unknown words without a vector get no such help, and can even lose by it.
#
# ## The test score

# %% tags=["nbval-check-output"]
study.check(tagger, corpus)

# %% tags=["hide-input"]
gap = paired(pt.evaluate(tagger, corpus.test), pt.evaluate(bilstm, corpus.test), corpus.documents["test"])
assert gap.difference > 0
print(f"Gain: {100 * gap.difference:.2f} points (95% interval {100 * gap.low:.2f} to {100 * gap.high:.2f})")
display.score_table([bigru, bilstm, tagger], corpus.test)

# %% [markdown]
# ## One BiLSTM under each input
#
# Is it the method that helps, or the outside text? To tell, we take the BiLSTM's letters away, and give it
# word2vec or fastText vectors that were trained on the tagged corpus's *own* training words.
#
# This table is read from the records of test scores. `make test` retrains its last two rows. Only
# `make study-all` retrains the first three, and a row says so if its record is missing or out of date.

# %% tags=["hide-input"]
INPUTS = {
    "bilstm:words": "Words alone",
    "bilstm:words-word2vec": "Words + own word2vec",
    "bilstm:words-fasttext": "Words + own fastText",
    "bilstm": "Words + characters",
    "bilstm-vectors": "Words + characters + Google's word2vec (outside data)",
}
variants = study.with_variants("penn")
COLUMNS = {"accuracy": "All words", "known_accuracy": "Known", "unknown_accuracy": "Unknown"}
by_input = variants.table.reindex(list(INPUTS))[list(COLUMNS)].rename(columns=COLUMNS)
table = by_input.assign(Record=[variants.left_out.get(name, "current") for name in INPUTS])
display.table(table.rename(index=INPUTS).rename_axis("Input"), percent=COLUMNS.values())

# %% tags=["hide-input"]
CHANGES = {
    "Adding word2vec from the corpus's own text": ("bilstm:words-word2vec", "bilstm:words"),
    "Adding fastText from the corpus's own text": ("bilstm:words-fasttext", "bilstm:words"),
    "Adding characters": ("bilstm", "bilstm:words"),
    "Adding Google's vectors as well as characters": ("bilstm-vectors", "bilstm"),
}


def describe(change, new, old):
    if not {new, old} <= variants.records.keys():
        return f"{change}: not known, since a record is missing or stale."
    overall, _, unknown = 100 * (by_input.loc[new] - by_input.loc[old])
    return f"{change} moves accuracy by {overall:+.1f} points, and on unknown words by {unknown:+.1f}."


display.bullets(describe(change, *pair) for change, pair in CHANGES.items())

# %% [markdown]
# To read these, ask what each input can know about an unknown word. word2vec from the corpus's own text has
# no vector for it. fastText and characters both know its spelling. Only outside text has seen it in use.
#
# ## Your own vectors
#
# `vectors=` takes the path of a file in any common format. **GloVe** is another way to train vectors, from
# counts of neighbours. **Polyglot** is a collection of vectors for over a hundred languages, trained on
# Wikipedia by teaching a network to tell a real phrase from one with its middle word replaced. Its files are
# Python pickles, which can run code when opened, so our reader admits only words and numbers.
#
# We have no real GloVe or Polyglot file here. We write small ones with made-up numbers to show the loaders,
# and give no score.

# %%
words, numbers = ["can", "play"], np.array([[1, 0, 2], [0, 3, 1]], np.float32)
with TemporaryDirectory() as name:
    folder = Path(name)
    train_vectors(text[:100], "word2vec", size=3, path=folder / "word2vec.bin")
    train_vectors(text[:100], "fasttext", size=3, path=folder / "fasttext.bin")
    (folder / "glove.txt").write_text("can 1 0 2\nplay 0 3 1\n")
    (folder / "polyglot.pkl").write_bytes(pickle.dumps((words, numbers)))

    loaded = {path.name: read_vectors(path) for path in sorted(folder.iterdir())}
    own = pt.make_tagger("bilstm-vectors", vectors=folder / "polyglot.pkl", epochs=1).fit(corpus.train[:20])

# %% tags=["hide-input"]
assert (loaded["glove.txt"][words] == numbers).all() and (loaded["polyglot.pkl"][words] == numbers).all()
assert len(own.tag(["a", "can"])) == 2  # The file is gone, but the model keeps its vectors.
summary = {file: (len(each), each.vector_size, "blorfing" in each) for file, each in loaded.items()}
display.table(
    pd.DataFrame.from_dict(summary, "index", columns=["Words", "Size", "Unseen words too"]).rename_axis(
        "File"
    )
)

# %% [markdown]
# ## What is still wrong

# %% tags=["hide-input"]
remaining = after.mistakes()
ambiguous = [m for m in remaining if len(tagger.vocabulary_.get(m.word, {})) > 1]

assert len(ambiguous) > sum(m.unknown for m in remaining)
print(f"Of {len(remaining)} dev mistakes, {len(ambiguous)} are on words known to be ambiguous.")
display.confusions(after, n=5)

# %%
display.examples(ambiguous, corpus.dev, tagger, n=3)

# %% [markdown]
# More of the mistakes are now on ambiguous words than on unknown ones. Some are the annotators' slips. A
# vector cannot settle the rest, for it is the same in every sentence. All that the tagger knows about
# *context* still comes from the small tagged corpus. The next lesson pretrains that too.
#
# ## Takeaways
#
# - Guessing a word's neighbours yields vectors that reflect its class, with no tags needed.
# - fastText builds vectors from sub-words, so it has one for any word.
# - Pretrained vectors help most on words that the tagged corpus lacks and the outside text has.
#
# ## Exercises
#
# 1. Relations between words can be directions. Which of Google's vectors is nearest to *walked* − *walk* +
#    *play*?
# 2. Tag each unknown dev word with no network at all: give it the commonest tag of the nearest training word.
#    Which of our two kinds of vector does better?
# 3. Vectors can also mislead. Count the dev tokens that they mend, and those that they break.

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# *Played*. The past tense is roughly one direction, which is why a matrix can pick it out.

# %% tags=["solution"]
[(best, _)] = sample.most_similar(positive=["walked", "play"], negative=["walk"], topn=1)
assert best == "played"
best

# %% [markdown] tags=["solution"]
# **Solution 2**
#
# fastText, by far. word2vec has no vector for many of these words, and a poor one for the rest, which our
# small text has only a few times.

# %% tags=["solution"]
lexicon = bilstm.vocabulary_
unknown = [(word, tag) for sentence in corpus.dev for word, tag in sentence if word not in lexicon]


def nearest_word_accuracy(vectors):
    known = [word for word in lexicon if word in vectors]
    words, gold = zip(*((word, tag) for word, tag in unknown if word in vectors))
    closest = [lexicon[known[i]] for i in cosines(vectors[words], vectors[known]).argmax(axis=1)]
    return sum(max(tags, key=tags.get) == tag for tags, tag in zip(closest, gold)) / len(unknown)


by_word2vec, by_fasttext = nearest_word_accuracy(word2vec), nearest_word_accuracy(fasttext)
assert by_fasttext > by_word2vec + 0.1
print(f"Unknown words right: {by_word2vec:.0%} with word2vec, {by_fasttext:.0%} with fastText")

# %% [markdown] tags=["solution"]
# **Solution 3**
#
# They mend more than they break, but the gain is a net one. Some of the traffic in both directions is chance:
# two runs of the same network differ too.

# %% tags=["solution"]
fixed, broken = fixed_by(before, after), fixed_by(after, before)

assert len(fixed) > len(broken) > 0
print(f"Mended: {len(fixed)}. Broken: {len(broken)}.")

# %% [markdown]
# ## Papers

# %% tags=["hide-input"]
display.papers("mikolov2013", "bojanowski2017", "alrfou2013")
