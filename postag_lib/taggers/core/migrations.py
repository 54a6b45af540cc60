"""Bringing what older model files hold into today's form."""

from typing import Any

import numpy as np


def from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had no splitter, no recaser and no record of the training sentences."""
    _settle_layout(content)
    match content["state"]:
        case {"lexicon_": {"recipe": _}}:
            _gather_parts(content["state"], content["settings"], len(set(content["counts"]["tags"])))
    return {"seen": None, "splitter": None, "recaser": None} | content


def from_format_2(content: Any) -> Any:
    """A spelling guesser had a weight for every feature and tag, and linear models were not rounded."""
    match content:
        case {
            "recipe": {"guesser": "spelling"},
            "guesser": {"weights": weights} as guesser,
            "n_tags": n_tags,
        }:
            guesser["regression"] = {
                "common": np.arange(n_tags, dtype=np.int32),
                "weights": guesser.pop("weights"),
                "starts": np.zeros(len(weights) + 1, np.uint32),
                "others": np.zeros(0, np.uint32),
                "other_weights": np.zeros(0, np.float32),
                "bias": np.zeros(n_tags, np.float32),
            }
        case {"templates": _, "lexicon_weight": _, "bits": _}:
            content["units"] = [1.0, 1.0]
        case dict() | [dict(), *_]:  # Parts may lie at any depth, as in an ensemble or a user's tagger.
            for part in content.values() if isinstance(content, dict) else content:
                from_format_2(part)
    return content


def from_format_3(content: dict[str, Any]) -> dict[str, Any]:
    """The splitter had fewer sentence-boundary templates, and the truecaser no `case_fractions`."""
    if content["splitter"] is not None:
        for name, template_count in {"ends": 45, "joins": 19, "expands": 31}.items():
            content["splitter"]["judges"][name]["template_count"] = template_count
    if content["recaser"] is not None:
        content["recaser"]["case_fractions"] = [0.0, 0.0, 0.0]
    return content


def _settle_layout(content: dict[str, Any]) -> None:
    """A network kept its sizes apart, since the saved settings might have been changed after training."""
    match content:
        case {"state": {"blueprint": {"layout": {"word_size": _} as layout}}, "settings": settings}:
            settings |= {name: layout[name] for name in settings.keys() & layout.keys() - {"dropout"}}
            if "reset" in settings:
                settings["reset"] = "before" if layout["cell"] == "gru-reset-before" else "after"


def _gather_parts(state: dict[str, Any], settings: dict[str, Any], n_tags: int) -> None:
    """The classic taggers kept such settings apart too, and had loose arrays where they now have parts."""
    settings |= {name: state[f"{name}_"] for name in ("order", "n", "caution") if f"{name}_" in state}
    match state:
        case {"bits_": bits, "templates_": templates, "lexicon_weight_": weight}:  # crf and perceptron
            arrays = {"used": state["used"], "weights": state["weights"]}
            state["model_"] = {"templates": templates, "lexicon_weight": weight, "bits": bits} | arrays
        case {"pair_weights_": pairs, "templates_": templates, "weights_": features}:  # crf-lbfgs
            state["model_"] = {"templates": templates, "features": features, "pairs": pairs}
        case {"rule_table_": table, "templates_": templates, "noun_": noun}:  # brill
            state["rule_list_"] = {"templates": templates, "table": table}
            settings["unknown"] = "noun" if noun >= 0 else "guess"
        case {"asks_": asks, "templates_": templates, "questions_": texts}:  # window
            state["questions_"] = {"templates": templates, "asks": asks, "texts": texts}
            state["tree_"]["questions"] = np.arange(len(asks))
        case {"tree_": _}:
            settings["caution"] /= n_tags**0.5
