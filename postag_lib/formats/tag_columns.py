"""Map a model's tags to CoNLL-U's UPOS, XPOS and FEATS columns."""

import re
from collections.abc import Collection
from functools import lru_cache

from postag_lib.sentences import UNTAGGED, sort_features

_UPOS = {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN"}
_UPOS |= {"PUNCT", "SCONJ", "SYM", "VERB", "X", UNTAGGED}
#: The features at the end of a tag: as UD writes them, and as older treebanks do.
_UD_FEATURES = re.compile(r"(?<=.)(?:\|[A-Z][\w\[\]]*=[A-Z0-9][^|]*)+$")
_ANY_FEATURES = re.compile(r"(?<=.)(?:\|[^|=]+=[^|]+)+$")


def infer_tag_columns(tagset: Collection[str]) -> str:
    """Name the columns for a tagset. UPOS takes only UD's own tags."""
    heads, features = zip(*_split_features(tagset).values())
    if not _is_universal(tagset):
        columns = "xpos"
    else:
        columns = "upos+xpos" if any("|" in head for head in heads) else "upos"
    return columns + "+feats" * any(features)


@lru_cache(4)
def split_tags(tagset: frozenset[str], columns: tuple[str, ...]) -> dict[str, list[str]]:
    """Map each tag to its cells in `columns`. Other bars stay in XPOS, as in `NN|UTR|SIN`."""
    others = [name for name in columns if name != "feats"]
    parts = _split_features(tagset) if len(others) < len(columns) else {tag: (tag, "") for tag in tagset}
    is_only_upos = others == ["upos"] and _is_universal(tagset)
    cells = {}
    for tag, (head, features) in parts.items():
        if is_only_upos:
            head, _, features = tag.partition("|")
        found = dict(zip(others, head.split("|", len(others) - 1)), feats=sort_features(features))
        cells[tag] = ["_".join(found.get(name, "").split()) or "_" for name in columns]
    return cells


def _is_universal(tagset: Collection[str]) -> bool:
    return all(tag.partition("|")[0] in _UPOS for tag in tagset)


def _split_features(tagset: Collection[str]) -> dict[str, tuple[str, str]]:
    pattern = _UD_FEATURES if any(map(_UD_FEATURES.search, tagset)) else _ANY_FEATURES
    heads = {tag: pattern.sub("", tag) for tag in tagset}
    return {tag: (head, tag[len(head) + 1 :]) for tag, head in heads.items()}
