"""The feature templates of the linear models, in groups that can be switched off."""

from collections.abc import Sequence

from postag_lib.errors import unknown_name
from postag_lib.parts.templates import Templates

FEATURE_GROUPS = {
    "word": ["form"],
    "capitals": [
        "form kind kind[-1]",
        "shape",
        "kind kind[-1]",
        "kind kind[1]",
        "kind kind[-1] kind[1]",
        "shape[-1]",
        "shape[1]",
    ],
    "affixes": [
        *("suffix1", "suffix2 kind", "suffix3", "suffix4", "suffix5", "prefix1", "prefix2", "prefix3"),
        *("suffix3[-1]", "suffix3[1]", "suffix2[1]"),
    ],
    "context": [
        *("form[-2]", "form[-1]", "form[1]", "form[2]", "form[-1] form", "form form[1]", "form[-1] form[1]"),
    ],
    "lexicon": [
        *("class", "best seen", "lower_form kind kind[-1]", "class[-1]", "class[1]", "best[-2]", "best[2]"),
        *("best[-2] best[-1]", "best[1] best[2]", "best[-1] best[1]", "best[-1] best best[1]"),
        *("form best[1]", "form best[-1]", "form best[1] best[2]", "best form[-1]", "best form[1]"),
        *("best[-3] best[-2] best[-1]", "class best[1]", "stem1 suffix1", "stem2 suffix2", "title_form kind"),
    ],
}
#: Evidence that is no template: the pair of neighbouring tags.
TRANSITIONS = "transitions"
ALL_FEATURES = (*FEATURE_GROUPS, TRANSITIONS)


def templates_of(features: Sequence[str]) -> Templates:
    """Expand names of groups into templates. Anything with a space or bracket is itself a template."""
    templates = [""]
    for name in [features] if isinstance(features, str) else features:
        if name in FEATURE_GROUPS:
            templates += FEATURE_GROUPS[name]
        elif " " in name or "[" in name:
            templates.append(name)
        elif name != TRANSITIONS:
            raise unknown_name("group of features", name, ALL_FEATURES)
    return Templates.of(list(dict.fromkeys(templates)))
