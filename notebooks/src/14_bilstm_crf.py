# %% [markdown]
# # Joining methods: a CRF layer, and an ensemble
#
# The CRF chooses a sentence's tags together, but needs its features written out. The BiLSTM learns its own
# features, but chooses each tag alone. There are two ways to have both: build one model from their parts, or
# keep them apart and let them vote. Which gains more?

# %%
from collections import Counter
from itertools import pairwise, product

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

import postag_lib as pt
from postag_lib import display, study
from postag_lib.evaluation import fixed_by, paired
from postag_lib.sentences import tags_of, words_of

OWN_TOKENS = 15_000  # The part of the training split that our own networks get.

# %% [markdown]
# ## Where the BiLSTM fails
#
# A BiLSTM's softmax at one word does not know what was chosen at the next. When it is torn between two
# readings of a phrase, it can take half of each. Here it splits a name, of which the CRF gets both words
# right.

# %%
corpus = pt.load_corpus("penn")
crf, bilstm = (study.cached(name, corpus) for name in ("crf", "bilstm"))
dev = {tagger.name: pt.evaluate(tagger, corpus.dev) for tagger in (crf, bilstm)}
dev_words, dev_tags = words_of(corpus.dev), tags_of(corpus.dev)


def in_a_name(mistake):
    return dev_tags[mistake.sentence][mistake.position :][:2] == ["NNP", "NNP"]


display.examples(filter(in_a_name, fixed_by(dev["bilstm"], dev["crf"])), corpus.dev, [bilstm, crf], n=1)

# %% [markdown]
# ## A CRF as the last layer
#
# Keep the network, which gives word $i$ a score $s_i[t]$ for each tag $t$. Add one table, $A$, with a score
# for each pair of neighbouring tags. Then use the CRF's formula of lesson 5, with the network's scores in
# place of the sums of feature weights:
#
# $$P(t_1 \dots t_n \mid w) = \frac{1}{Z} \exp \Big( \sum_{i=1}^{n} s_i[t_i] + \sum_{i=2}^{n} A[t_{i-1}, t_i]
# \Big).$$
#
# $Z$ sums that exponential over all sequences of tags, and the forward algorithm finds it. In logarithms,
#
# $$\alpha_1[t] = s_1[t] \qquad \alpha_i[t] = s_i[t] + \log \sum_{u} \exp\big(\alpha_{i-1}[u] + A[u, t]\big)
# \qquad \log Z = \log \sum_t \exp \alpha_n[t].$$
#
# The loss is $\log Z$ less the score of the right tags. Lesson 5 had to derive its gradient. Here torch does
# that, through $A$ and on into the network. With $A = 0$ the formula falls apart into a softmax at each word,
# so the plain BiLSTM is a special case.
#
# ## From scratch
#
# First the network, as in the lessons before: each word is the sum of vectors for itself, its last letters
# and whether it has a capital. Number 0 stands for anything rare or unknown.

# %%
part = study.subset(corpus, OWN_TOKENS)
tags = sorted({tag for sentence in part.train for _, tag in sentence})


def pieces(word):
    return [word.lower(), "-" + word[-3:], "~" + word[-1:], f"capital {word[0].isupper()}"]


uses = Counter(piece for sentence in part.train for word, _ in sentence for piece in pieces(word))
number = {piece: i for i, piece in enumerate((piece for piece, n in uses.items() if n > 1), 1)}


def padded(sentences):
    rows = [torch.tensor([[number.get(piece, 0) for piece in pieces(word)] for word in s]) for s in sentences]
    return pad_sequence(rows), pad_sequence([torch.ones(len(s), dtype=bool) for s in sentences])


# %%
class Network(nn.Module):
    def __init__(self, with_crf):
        super().__init__()
        self.embed, self.drop = nn.Embedding(len(number) + 1, 48), nn.Dropout(0.3)
        nn.init.normal_(self.embed.weight, std=0.1)
        self.lstm, self.output = nn.LSTM(48, 48, bidirectional=True), nn.Linear(96, len(tags))
        self.A = nn.Parameter(torch.zeros(len(tags), len(tags)), requires_grad=with_crf)  # The new line.

    def forward(self, words, mask):
        x = pack_padded_sequence(
            self.drop(self.embed(words).sum(dim=2)), mask.sum(dim=0), enforce_sorted=False
        )
        return self.output(pad_packed_sequence(self.lstm(x)[0])[0])  # Position, sentence, tag.


# %% [markdown]
# What is new is the loss, and the search. Past the end of a short sentence, the mask holds $\alpha$ still.
# Viterbi is the same recurrence with a maximum in place of the sum.


# %% tags=["blank"]
def crf_loss(s, A, gold, mask):
    """Return -log P(gold), summed over a batch. The first two axes are position and sentence."""
    alpha = s[0]
    for i in range(1, len(s)):
        onward = s[i] + torch.logsumexp(alpha[:, :, None] + A, dim=1)
        alpha = torch.where(mask[i, :, None], onward, alpha)
    right = s.gather(2, gold[:, :, None])[mask].sum() + A[gold[:-1], gold[1:]][mask[1:]].sum()
    return torch.logsumexp(alpha, dim=1).sum() - right


def viterbi(s, A):
    """Return the best tag numbers for one sentence, whose scores are the rows of `s`."""
    best, came_from = s[0], []
    for scores in s[1:]:
        through = best[:, None] + A
        best, came_from = scores + through.max(axis=0), [through.argmax(axis=0), *came_from]
    path = [best.argmax()]
    for pointers in came_from:
        path.append(pointers[path[-1]])
    return path[::-1]


# %% tags=["check"]
torch.manual_seed(0)
s, A = torch.randn(4, 1, 3), torch.randn(3, 3)
paths = list(product(range(3), repeat=3))
totals = torch.stack([s[[0, 1, 2], 0, p].sum() + sum(A[u, t] for u, t in pairwise(p)) for p in paths])
gold, mask = torch.tensor([[*paths[5], 0]]).T, torch.tensor([[True, True, True, False]]).T
assert torch.isclose(crf_loss(s, A, gold, mask), -totals.log_softmax(dim=0)[5])
assert tuple(viterbi(s[:3, 0].numpy(), A.numpy())) == paths[totals.argmax()]

# %% [markdown]
# That cell checks both against a list of every path. Now we train two networks from the same start,
# one of which must keep $A$ at zero.


# %%
def trained(with_crf, epochs=8):
    torch.manual_seed(0)
    network, by_length = Network(with_crf), sorted(part.train, key=len)
    optimiser = torch.optim.Adam(network.parameters(), lr=0.01)
    batches = [by_length[i : i + 32] for i in range(0, len(by_length), 32)]
    for _ in range(epochs):
        for batch in (batches[i] for i in torch.randperm(len(batches))):
            words, mask = padded(words_of(batch))
            gold = pad_sequence([torch.tensor(list(map(tags.index, row))) for row in tags_of(batch)])
            optimiser.zero_grad()
            (crf_loss(network(words, mask), network.A, gold, mask) / mask.sum()).backward()
            optimiser.step()
    return network.eval()


def dev_accuracy(network):
    s, A = network(*padded(dev_words)).detach().numpy(), network.A.detach().numpy()
    found = [viterbi(s[: len(words), n], A) for n, words in enumerate(dev_words)]
    return np.mean([tags[t] == tag for path, row in zip(found, dev_tags) for t, tag in zip(path, row)])


# %%
plain, layered = trained(with_crf=False), trained(with_crf=True)
own = {"softmax": dev_accuracy(plain), "CRF layer": dev_accuracy(layered)}
display.table(pd.Series(own, name="dev accuracy"))

# %% tags=["hide-cell"]
assert min(own.values()) > 0.87 and abs(own["CRF layer"] - own["softmax"]) < 0.015

# %% [markdown]
# The two are close. Is that only because our networks are small?
#
# ## Against both parents
#
# The library's `bilstm-crf` has the whole training split, the richer encoder of lesson 10, and scores for
# starting and ending a sentence. Its file is [`bilstm_crf.py`](../postag_lib/taggers/neural/bilstm_crf.py).

# %%
joined = study.cached("bilstm-crf", corpus)
display.score_table([crf, bilstm, joined], corpus.dev)

# %% tags=["hide-cell"]
dev["bilstm-crf"] = pt.evaluate(joined, corpus.dev)
assert abs(dev["bilstm-crf"].accuracy - dev["bilstm"].accuracy) < 0.005

# %% [markdown]
# It too is within half a point of the plain BiLSTM. Yet its table $A$ has learned some grammar.

# %% tags=["hide-input"]
SHOWN = ["DT", "JJ", "NN", "NNS", "NNP", "MD", "TO", "VB", "VBD", "VBZ", "IN"]
names = [*joined.tags_, "boundary"]
table = pd.DataFrame(joined.network_.output.transitions.numpy(force=True), names, names).loc[SHOWN, SHOWN]
assert table.loc["MD", "VB"] > table.loc["MD", "NN"] and table.loc["DT", "NN"] > table.loc["DT", "VB"]
display.show(
    display.heat_map(table, "Score A[tag, next tag]", "Next tag", "Tag", cmap="cividis"),
    alt="A heat map of the learned transition scores. A noun scores higher than a verb after a determiner, "
    "and lower after a modal.",
)

# %% [markdown]
# After a determiner (`DT`) it prefers a noun (`NN`) to a verb (`VB`), and after a modal (`MD`) the reverse.
# But the network could already see the determiner and the modal. Parts of speech are mostly settled by the
# words around them, so scores for pairs of tags add little. A CRF layer earns more where labels constrain
# each other strictly, as when they mark the beginning and the inside of a phrase.
#
# ## Whose errors overlap?
#
# Now the other way. Taggers of nearly equal accuracy need not make the same mistakes. Each row of this chart
# takes one tagger's dev mistakes, and shows what share of them each other tagger makes too.

# %%
dev |= {name: pt.evaluate(study.cached(name, corpus), corpus.dev) for name in ("hmm", "perceptron")}
ORDER = ["hmm", "crf", "perceptron", "bilstm", "bilstm-crf"]
wrong = pd.DataFrame({name: ~dev[name].correct for name in ORDER})
shared = pd.DataFrame({name: wrong[wrong[name]].mean() for name in ORDER}).T

# %% tags=["hide-input"]
assert shared.loc["crf", "perceptron"] > shared.loc["crf", "bilstm"]
assert shared.loc["bilstm", "bilstm-crf"] > shared.loc["bilstm", "hmm"]
display.show(
    display.heat_map(100 * shared, "Dev mistakes shared (%)", "Also made by", "Mistakes of", annotate=".0f"),
    alt="A heat map of shared mistakes. The CRF and the perceptron share most of theirs, as do the networks; "
    "taggers of different families share fewer.",
)

# %% [markdown]
# Relatives err alike: the CRF and the perceptron have the same features, and the networks the same encoder.
# Across families, a good share of the mistakes are one tagger's alone. Those are the ones that a vote can
# mend.
#
# How much could it mend? Suppose that three taggers are each wrong with probability $e$, *independently*. A
# majority of them is wrong only when at least two are:
#
# $$3 e^2 (1 - e) + e^3 \approx 3 e^2.$$
#
# We can set that beside a real majority, and beside an **oracle**, which is right whenever any of them is.

# %%
VOTERS = ["crf", "hmm", "bilstm"]  # With three different answers, the first wins.
votes = np.array([np.concatenate(study.cached(name, corpus).predict(dev_words)) for name in VOTERS])
majority = np.where(votes[1] == votes[2], votes[1], votes[0]) == np.concatenate(dev_tags)
e = wrong[VOTERS].to_numpy().mean()
bounds = {
    "one voter, on average": 1 - e,
    "the majority": majority.mean(),
    "the oracle": 1 - wrong[VOTERS].all(axis=1).mean(),
    "a majority of independent voters": 1 - 3 * e**2 * (1 - e) - e**3,
}
display.table(pd.Series(bounds, name="dev accuracy"))

# %% tags=["hide-cell"]
assert list(bounds.values()) == sorted(bounds.values())

# %% [markdown]
# The real majority gains far less than the formula promises, and even the oracle falls short of it. Errors
# are not independent: hard words are hard for everyone, and some are mistakes in the corpus.
#
# ## The ensemble
#
# A vote ignores how sure each voter is. The library's **ensemble** averages its members' probabilities
# instead, so that one tagger which is certain can overrule two that are guessing:
#
# $$P(t_i = t \mid w) = \sum_m \lambda_m \, P_m(t_i = t \mid w),$$
#
# where $\lambda_m$ is the weight of member $m$. The lattice taggers get their $P_m$ from forward-backward.
# The library's file is [`ensemble.py`](../postag_lib/taggers/ensemble.py).

# %%
ensemble = study.cached("ensemble", corpus)
dev["ensemble"] = pt.evaluate(ensemble, corpus.dev)
members = {
    f"{member.name} × {weight:.2f}": member for member, weight in zip(ensemble.members_, ensemble.weights_)
}
display.score_table(members | {"ensemble": ensemble}, corpus.dev)

# %% tags=["hide-input"]
of_members = [pt.evaluate(member, corpus.dev) for member in ensemble.members_]
oracle = np.any([scores.correct for scores in of_members], axis=0).mean()
assert np.mean([scores.accuracy for scores in of_members]) < dev["ensemble"].accuracy < oracle - 0.005
print(f"An oracle over these members would get {oracle:.2%}.")

# %% [markdown]
# The ensemble beats its average member, and is still well short of its oracle: when members disagree, nothing
# says for sure which is right. Here it mends a mistake of the CRF's.

# %%
display.examples(fixed_by(dev["crf"], dev["ensemble"]), corpus.dev, members | {"ensemble": ensemble}, n=1)

# %% [markdown]
# ## The test score

# %%
display.score_table([crf, bilstm, joined, ensemble], corpus.test)

# %%
test = {tagger.name: pt.evaluate(tagger, corpus.test) for tagger in (crf, bilstm, joined, ensemble)}
pairs = product(["bilstm-crf", "ensemble"], ["crf", "bilstm"])
gains = {f"{a} minus {b}": paired(test[a], test[b], corpus.documents.get("test")) for a, b in pairs}
rows = {name: (gain.difference, gain.low, gain.high) for name, gain in gains.items()}
columns = ["Difference", "95% interval from", "to"]
display.table(pd.DataFrame.from_dict(rows, "index", columns=columns), percent=columns)

# %% tags=["nbval-check-output"]
study.check([joined, ensemble], corpus)

# %% [markdown]
# All the differences are small, and where an interval spans zero, this test set cannot tell the two apart.
# The ensemble's price is plain, though: it takes as long to train, and to tag, as all its members together.
#
# ## What is still wrong
#
# These words defeat every tagger of this lesson.

# %%
hopeless = set.intersection(*({(m.sentence, m.position) for m in s.mistakes()} for s in dev.values()))
left = [m for m in dev["ensemble"].mistakes() if (m.sentence, m.position) in hopeless]
print(f"{len(left)} of the ensemble's {len(dev['ensemble'].mistakes())} dev mistakes are everyone's.")
display.examples(left, corpus.dev, ensemble, n=2)

# %% [markdown]
# No way of joining taggers can mend those, since they all learned from the same sentences. The next lesson
# gives them more to read.
#
# ## Takeaways
#
# - A CRF layer is one table and one loss. On parts of speech it adds little, since a BiLSTM sees the context.
# - Taggers help each other as far as they err differently, so an ensemble draws on different families.
# - Real errors are far from independent, and the gain is a few tenths of a point.
#
# ## Exercises
#
# 1. Which is the more promising partner for `crf`: `logistic` or `hmm`? Ask the oracle.
# 2. Tag with our own CRF network, but with $A$ set to zero after training. Is that the plain BiLSTM again?
# 3. Where the three voters disagree, a person could check the tag. How many tokens is that, and what share of
#    the CRF's mistakes would they meet?

# %% [markdown] tags=["solution"]
# **Solution 1**
#
# `hmm`, since `logistic` has the CRF's own features, and so most of its mistakes.

# %% tags=["solution"]
dev["logistic"] = pt.evaluate(study.cached("logistic", corpus), corpus.dev)
room = {name: (dev["crf"].correct | dev[name].correct).mean() for name in ("logistic", "hmm")}
assert room["hmm"] > room["logistic"]
display.table(pd.Series(room, name="the oracle's accuracy"))

# %% [markdown] tags=["solution"]
# **Solution 2**
#
# No. The network was trained to leave part of the work to $A$, so without it the scores are
# incomplete.

# %% tags=["solution"]
layered.A.data.zero_()
own["CRF layer, with A removed"] = dev_accuracy(layered)
assert own["CRF layer, with A removed"] < own["CRF layer"]
display.table(pd.Series(own, name="dev accuracy"))

# %% [markdown] tags=["solution"]
# **Solution 3**
#
# A few tokens in a hundred hold a large share of the mistakes.

# %% tags=["solution"]
disputed = (votes != votes[0]).any(axis=0)
assert disputed.mean() < 0.06 and disputed[wrong["crf"]].mean() > 0.3
print(f"{disputed.mean():.1%} of the tokens, with {disputed[wrong['crf']].mean():.0%} of the CRF's mistakes.")

# %% [markdown]
# ## Papers

# %% tags=["hide-input"]
display.papers("huang2015", "lample2016", "vanhalteren2001")
