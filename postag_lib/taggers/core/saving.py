"""What a model file holds of any tagger, and how a tagger is rebuilt from it."""

from collections import Counter
from typing import Any

import numpy as np

from postag_lib.errors import ModelFileError
from postag_lib.normalization import Truecaser
from postag_lib.parts.saving import checked, require, restore, state_of
from postag_lib.splitting import Splitter
from postag_lib.taggers.core import validation
from postag_lib.taggers.core.fields import learned_types


class Saving:
    """The part of `Tagger` that saves and loads. A subclass may write `_get_state` and `_set_state`."""

    def _get_state(self: Any) -> dict[str, Any]:
        """Return what was learned, as nested dicts and lists of JSON values and NumPy arrays."""
        if not (names := learned_types(self)):
            raise ModelFileError(
                f"The {self._label} tagger cannot be saved: declare what it learns with learned(), "
                "or define _get_state and _set_state."
            )
        return {name: state_of(getattr(self, name)) for name in names}

    def _set_state(self: Any, state: dict[str, Any]) -> None:
        if not (types := learned_types(self)):
            raise ModelFileError(f"The {self._label} tagger cannot be loaded: define _set_state.")
        for name, kind in types.items():
            setattr(self, name, restore(kind, state[name], self._tagset))

    def _content(self: Any) -> dict[str, Any]:
        """Return all that a model file holds."""
        self._require_fitted()
        state = self._get_state()
        if not vars(type(self)).get("name"):
            raise ModelFileError(f"Give {type(self).__name__} a name with @pt.register before saving it.")
        for_tagging = {name: v for name, v in self.get_params().items() if name in self.tagging_settings}
        words, tags = zip(*self.counts_)
        return {
            "tagger": self.name,
            "version": self.version,
            "settings": vars(self._settings) | for_tagging,
            "counts": {"words": words, "tags": tags, "counts": list(self.counts_.values())},
            "allowed_tags": self.user_lexicon,
            "seen": self.fingerprints_,
            "splitter": self.splitter_.state(),
            "recaser": self.truecaser_.state(),
            "state": state,
        }

    def _restore(self: Any, content: dict[str, Any]) -> Any:
        words, tags, counts = (content["counts"][name] for name in ("words", "tags", "counts"))
        require({*map(type, words), *map(type, tags)} == {str} and min(counts) > 0, "a faulty vocabulary")
        self._start_afresh(Counter(dict(zip(zip(words, tags, strict=True), counts, strict=True))))
        self._user_lexicon = validation.checked_lexicon(content["allowed_tags"])
        self._use(self._restricted_tagset())
        seen = content["seen"]
        vars(self)["fingerprints_"] = None if seen is None else checked(seen, np.int64, None)
        self.splitter_ = Splitter.from_state(content["splitter"], self.counts_)
        self.truecaser_ = Truecaser.from_state(content["recaser"])
        self._set_state(content["state"])
        # Parts build their tables, and are compared with each other, when they are first used.
        self.predict([[words[0], "Unheard-of"], ["IN", "CAPITALS"], ["In", "Title", "Case"]])
        return self
