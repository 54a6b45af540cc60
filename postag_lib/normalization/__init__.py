"""Rewrite input into the spelling of a training corpus. Callers still return the words as typed."""

from postag_lib.normalization.characters import CharacterMap
from postag_lib.normalization.normalizer import Normalizer
from postag_lib.normalization.truecaser import Truecaser

__all__ = ["CharacterMap", "Normalizer", "Truecaser"]
