"""Load a Hugging Face encoder and its tokenizer from a checkpoint, or rebuild one from a model file."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import cached_file, logging

from postag_lib.errors import InputError

_PER_LAYER_OPTIONS = ("layer_types", "mlp_layer_types", "attention_window")
_MODEL_OPTIONS: Any = {"attn_implementation": "eager", "dtype": torch.float32, "trust_remote_code": False}


def load_encoder(source: str, revision: str | None, layer_count: int | None) -> tuple[Any, dict[str, Any]]:
    """Load the lowest `layer_count` layers of the encoder at `source`, a Hub name or a directory.

    Return the encoder and its description for a model file, which has the commit that `revision` resolves to.
    """
    try:
        with _silence_loading_report():
            commit = _resolve_commit(source, revision)
            options: Any = {"revision": commit, "trust_remote_code": False}
            config = _build_config(AutoConfig.from_pretrained(source, **options).to_dict(), layer_count)
            tokenizer = AutoTokenizer.from_pretrained(source, add_prefix_space=True, **options)
            encoder, report = AutoModel.from_pretrained(
                source, config=config, revision=commit, output_loading_info=True, **_MODEL_OPTIONS
            )
    except Exception as error:  # safetensors, tokenizers, torch and the Hub client share no error class.
        reason = next(iter(str(error).strip().splitlines()), type(error).__name__)
        raise InputError(f"Cannot load the encoder {source!r}: {reason}") from error
    special_ids = [getattr(tokenizer, f"{name}_token_id") for name in ("cls", "sep", "pad", "unk")]
    if None in special_ids or config.is_encoder_decoder:
        raise InputError(f"{source!r} is not a BERT-style encoder. Try 'FacebookAI/xlm-roberta-base'.")
    # Transformers initializes missing weights randomly. Only the pooler, which is unused, may be missing.
    if missing := sorted(name for name in report["missing_keys"] if not name.startswith("pooler.")):
        raise InputError(
            f"Cannot load the encoder {source!r}: its checkpoint lacks {len(missing)} of the weight tensors "
            f"that its configuration requires, such as {missing[0]!r}."
        )
    return encoder, {
        "source": source,
        "revision": commit,
        "config": json.loads(encoder.config.to_json_string()),
        "tokeniser": tokenizer.backend_tokenizer.to_str(),
        "marks": special_ids,
    }


def build_encoder(options: dict[str, Any]) -> Any:
    """Build an encoder with random weights from the configuration that `load_encoder` describes."""
    return AutoModel.from_config(_build_config(options, None), **_MODEL_OPTIONS)


def _resolve_commit(source: str, revision: str | None) -> str | None:
    """Return the commit hash of a Hub revision, or `None` for a directory."""
    if Path(source).is_dir():
        return None
    return Path(str(cached_file(source, "config.json", revision=revision))).parent.name


def _build_config(options: dict[str, Any], layer_count: int | None) -> Any:
    """Keep at most `layer_count` layers. Some encoders, such as ModernBERT, list an option for each layer."""
    config_class = type(AutoConfig.for_model(options["model_type"]))
    key = config_class.attribute_map.get("num_hidden_layers", "num_hidden_layers")  # DistilBERT: `n_layers`.
    kept = min(options[key], layer_count or options[key])
    lists = {name: options[name][:kept] for name in _PER_LAYER_OPTIONS if isinstance(options.get(name), list)}
    options = options | lists | {key: kept}
    return AutoConfig.for_model(**options)


@contextmanager
def _silence_loading_report() -> Iterator[None]:
    """Hide the report on unused weights: the top layers and the pretraining head are dropped on purpose."""
    verbosity, has_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not sys.stderr.isatty():
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if has_bars:
            logging.enable_progress_bar()
