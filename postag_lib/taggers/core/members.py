"""Taggers inside a tagger. They share its vocabulary, splitter and truecaser, which are saved once."""

from typing import Any

from postag_lib.errors import InputError
from postag_lib.parts.saving import require
from postag_lib.sentences import TaggedSentence
from postag_lib.taggers.core.base import Tagger
from postag_lib.taggers.core.kinds import LatticeTagger
from postag_lib.taggers.core.registry import make_tagger
from postag_lib.taggers.neural.base import NeuralTagger


def untrained_member(whole: Tagger, name: str, place: int) -> Tagger:
    """Make a tagger that has a distribution over tags, with a random state of its own."""
    member = make_tagger(
        name, random_state=None if whole.random_state is None else whole.random_state + place
    )
    if not isinstance(member, LatticeTagger | NeuralTagger) or member.outside_data:
        raise InputError(
            f"A member must be a lattice tagger or a network, with no outside data: not {name!r}."
        )
    if isinstance(member, NeuralTagger):
        member.device = getattr(whole, "device", None)
    member._start_afresh(whole.counts_)
    vars(member).update(
        splitter_=whole.splitter_, truecaser_=whole.truecaser_, fingerprints_=whole.fingerprints_
    )
    return member


def trained_members(whole: Tagger, names: list[str], train: list[TaggedSentence]) -> list[Tagger]:
    """Train each tagger on the sentences that `whole` is being fitted to."""
    members = [untrained_member(whole, name, place) for place, name in enumerate(names)]
    for member in members:
        member._fit(train, None)
    return members


def saved_member(member: Tagger) -> dict[str, Any]:
    """Return what a member has learned beyond what it shares."""
    settings = {name: value for name, value in member.get_params().items() if name != "device"}
    return {
        "tagger": member.name,
        "version": member.version,
        "settings": settings,
        "state": member._get_state(),
    }


def restored_member(whole: Tagger, saved: dict[str, Any]) -> Tagger:
    """Undo `saved_member`."""
    member = untrained_member(whole, saved["tagger"], 0).set_params(**saved["settings"])
    require(saved["version"] <= member.version, f"its {member.name!r} is from a newer release")
    vars(member.fitted_).update(saved["settings"])
    member._set_state(saved["state"])
    return member
