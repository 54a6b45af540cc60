"""Splitting raw text into sentences and words, as a training corpus was split."""

from postag_lib.splitting.model import Cut
from postag_lib.splitting.splitter import SplitSentence, Splitter

__all__ = ["Cut", "SplitSentence", "Splitter"]
