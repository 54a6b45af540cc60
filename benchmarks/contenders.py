"""Every tagger in the benchmark behind the same four calls. Each imports its library only when used."""

import pickle
import random
import shutil
from itertools import chain
from pathlib import Path
from typing import Any

Words = list[str]
Tagged = list[list[tuple[str, str]]]


def column(sentences: Tagged, index: int) -> list[list[str]]:
    return [[pair[index] for pair in sentence] for sentence in sentences]


class Contender:
    """`train` and `load` leave the model in `self.model`. Saving defaults to pickle, as NLTK's users do."""

    model: Any

    def train(self, train: Tagged, dev: Tagged) -> None:
        raise NotImplementedError

    def tag(self, sentences: list[Words]) -> list[Any]:
        """Make the library's own quickest call on a batch."""
        return self.model.predict(sentences)

    def tags_in(self, output: list[Any]) -> list[list[str]]:
        """Pick the tags out of what `tag` returned. This is not timed."""
        return output

    def save(self, path: Path) -> None:
        path.write_bytes(pickle.dumps(self.model))

    def load(self, path: Path) -> None:
        self.model = pickle.loads(path.read_bytes())


class Ours(Contender):
    def __init__(self, name: str) -> None:
        self.name = name

    def train(self, train: Tagged, dev: Tagged) -> None:
        import postag_lib as pt

        tagger = pt.make_tagger(self.name)
        if "device" in tagger.get_params():
            tagger.set_params(device="cpu")
        self.model = tagger.fit(train)

    def save(self, path: Path) -> None:
        self.model.save(path)

    def load(self, path: Path) -> None:
        import postag_lib as pt

        self.model = pt.load_tagger(path)


class Nltk(Contender):
    def tag(self, sentences: list[Words]) -> list[Any]:
        return self.model.tag_sents(sentences)

    def tags_in(self, output: list[Any]) -> list[list[str]]:
        return column(output, 1)


def _backoff_chain(train: Tagged, longest: int) -> Any:
    import nltk

    tagger = nltk.DefaultTagger(nltk.FreqDist(tag for _, tag in chain.from_iterable(train)).max())
    for length in (2, 3):
        tagger = nltk.AffixTagger(train, affix_length=-length, backoff=tagger)
    for kind in [nltk.UnigramTagger, nltk.BigramTagger, nltk.TrigramTagger][:longest]:
        tagger = kind(train, backoff=tagger)
    return tagger


class NltkTrigram(Nltk):
    def train(self, train: Tagged, dev: Tagged) -> None:
        self.model = _backoff_chain(train, 3)


class NltkBrill(Nltk):
    def train(self, train: Tagged, dev: Tagged) -> None:
        from nltk.tag import BrillTaggerTrainer, brill

        trainer = BrillTaggerTrainer(_backoff_chain(train, 1), brill.brill24(), deterministic=True)
        self.model = trainer.train(train, max_rules=500)


class NltkTnt(Nltk):
    def train(self, train: Tagged, dev: Tagged) -> None:
        from nltk.tag.tnt import TnT

        self.model = TnT(C=True)  # Capitals in the states did better on Penn's dev data.
        self.model.train(train)


class NltkPerceptron(Nltk):
    def train(self, train: Tagged, dev: Tagged) -> None:
        from nltk.tag import PerceptronTagger

        random.seed(0)
        self.model = PerceptronTagger(load=False)
        self.model.train(list(train))


class Rustling(Contender):
    """Its defaults are its quickest. `rich` adds the features that did best on Penn's dev data."""

    def __init__(self, rich: bool) -> None:
        self.rich = rich

    def _untrained(self) -> Any:
        from rustling.perceptron_pos_tagger import AveragedPerceptron
        from rustling.seq_feature import seq_label, seq_obs

        features = [
            *(seq_obs(i) for i in range(-2, 3)),
            *(seq_obs(i, transform=end) for i in (-1, 0, 1) for end in ("first_char", "final_char")),
            *(seq_label(-1), seq_label(-2), seq_label(-2, -1), seq_obs(-1, 0), seq_obs(0, 1)),
        ]
        return AveragedPerceptron(random_seed=0, features=features if self.rich else None)

    def train(self, train: Tagged, dev: Tagged) -> None:
        self.model = self._untrained()
        self.model.fit(column(train, 0), column(train, 1))

    def save(self, path: Path) -> None:
        self.model.save(path)

    def load(self, path: Path) -> None:
        self.model = self._untrained()
        self.model.load(path)


class Crfsuite(Contender):
    def __init__(self, **settings: Any) -> None:
        self.settings = settings

    def train(self, train: Tagged, dev: Tagged) -> None:
        from sklearn_crfsuite import CRF

        self.model = CRF(all_possible_transitions=True, **self.settings)
        self.model.fit(map(self._features, column(train, 0)), column(train, 1))

    def tag(self, sentences: list[Words]) -> list[Any]:
        return [self.model.predict_single(self._features(words)) for words in sentences]

    @staticmethod
    def _features(words: Words) -> list[list[str]]:
        lower = ["<s>", "<s>", *map(str.lower, words), "</s>", "</s>"]
        shapes = [
            "",
            *(f"{w[:1].isupper():d}{w.isupper():d}{any(map(str.isdigit, w)):d}{'-' in w:d}" for w in words),
            "",
        ]
        return [
            [
                "bias",
                *(f"w{offset}={lower[i + 2 + offset]}" for offset in range(-2, 3)),
                *(f"suffix{n}={word[-n:]}" for n in range(1, 5)),
                *(f"prefix{n}={word[:n]}" for n in range(1, 4)),
                *(f"shape{offset}={shapes[i + 1 + offset]}" for offset in (-1, 0, 1)),
                *(f"ending{offset}={lower[i + 2 + offset][-3:]}" for offset in (-1, 1)),
            ]
            for i, word in enumerate(lower[2:-2])
        ]


class Spacy(Contender):
    """The CNN tagger of `spacy init config --optimize efficiency`, trained for ten epochs."""

    def train(self, train: Tagged, dev: Tagged) -> None:
        import spacy
        from spacy.cli.init_config import init_config
        from spacy.training import Example

        spacy.util.fix_random_seed(0)
        config = init_config(lang="xx", pipeline=["tagger"], optimize="efficiency", silent=True)
        self.model = spacy.util.load_model_from_config(config, auto_fill=True)
        docs = self._docs(column(train, 0))
        examples = [Example.from_dict(doc, {"tags": tags}) for doc, tags in zip(docs, column(train, 1))]
        optimizer = self.model.initialize(lambda: examples)
        for _ in range(10):
            random.shuffle(examples)
            for batch in spacy.util.minibatch(examples, 32):
                self.model.update(batch, sgd=optimizer, drop=config["training"]["dropout"])

    def _docs(self, sentences: list[Words]) -> list[Any]:
        from spacy.tokens import Doc

        return [Doc(self.model.vocab, words) for words in sentences]

    def tag(self, sentences: list[Words]) -> list[Any]:
        return [
            [token.tag_ for token in doc] for doc in self.model.pipe(self._docs(sentences), batch_size=128)
        ]

    def save(self, path: Path) -> None:
        shutil.rmtree(path, ignore_errors=True)
        self.model.to_disk(path)

    def load(self, path: Path) -> None:
        import spacy

        self.model = spacy.load(path)


class Udpipe(Contender):
    """Default settings, stopping early on dev data, and predicting one tag column only."""

    def train(self, train: Tagged, dev: Tagged) -> None:
        from ufal import udpipe

        data = udpipe.Sentences(), udpipe.Sentences()
        for sentences, split in zip(data, (train, dev)):
            for pairs in split:
                sentences.append(self._sentence(pairs))
        options = "use_lemma=0;provide_lemma=0;use_xpostag=0;provide_xpostag=0;use_feats=0;provide_feats=0"
        self.model = udpipe.Trainer.train("morphodita_parsito", *data, "none", options, "none")

    @staticmethod
    def _sentence(pairs: list[tuple[str, str]]) -> Any:
        from ufal import udpipe

        sentence = udpipe.Sentence()
        for word, tag in pairs:
            sentence.addWord(word).upostag = tag
        return sentence

    def tag(self, sentences: list[Words]) -> list[Any]:
        tagged = []
        for words in sentences:
            sentence = self._sentence([(word, "") for word in words])
            self.model.tag(sentence, "")
            tagged.append([word.upostag for word in sentence.words[1:]])
        return tagged

    def save(self, path: Path) -> None:
        path.write_bytes(self.model)

    def load(self, path: Path) -> None:
        from ufal import udpipe

        self.model = udpipe.Model.load(str(path))


#: Each of ours is next to its peers, so that they are timed close together.
CONTENDERS: dict[str, Contender] = {
    "ngram": Ours("ngram"),
    "nltk-trigram": NltkTrigram(),
    "brill": Ours("brill"),
    "nltk-brill": NltkBrill(),
    "tree": Ours("tree"),
    "hmm": Ours("hmm"),
    "nltk-tnt": NltkTnt(),
    "perceptron": Ours("perceptron"),
    "rustling": Rustling(rich=False),
    "rustling-rich": Rustling(rich=True),
    "nltk-perceptron": NltkPerceptron(),
    "crfsuite-ap": Crfsuite(algorithm="ap", max_iterations=15),
    "crf": Ours("crf"),
    "crfsuite-lbfgs": Crfsuite(algorithm="lbfgs", c1=0, c2=0.1, max_iterations=100),
    "udpipe": Udpipe(),
    "bilstm": Ours("bilstm"),
    "spacy": Spacy(),
}
