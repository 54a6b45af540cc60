"""The taggers. Every module and package in this folder is imported, so `@register` is all a new one needs."""

from postag_lib.taggers.core.base import Tagger
from postag_lib.taggers.core.fields import learned, setting
from postag_lib.taggers.core.kinds import FeatureTagger, LatticeTagger, LexiconTagger, LinearTagger
from postag_lib.taggers.core.registry import load_tagger, make_tagger, register, tagger_class, tagger_names

__all__ = [
    "FeatureTagger",
    "LatticeTagger",
    "LexiconTagger",
    "LinearTagger",
    "Tagger",
    "learned",
    "load_tagger",
    "make_tagger",
    "register",
    "setting",
    "tagger_class",
    "tagger_names",
]
