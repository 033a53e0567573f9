"""Asks Transformers what the calculator must agree with. It prints JSON, and downloads nothing.

    oracle.py defaults [NEW_MODEL_TYPE] > new.json && mv new.json ../../src/config/defaults.json
    oracle.py sizes > sizes.json

`defaults` gives each family's default sizes and flags. `sizes` builds each family, each model of the
library and each config in `cases.json` and `../configs` on the meta device. It counts the parameters, and
measures the cache after a prompt.
"""

import copy
import dataclasses
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import transformers

HERE = Path(__file__).parent
SOURCE = HERE.parent.parent / "src"
DEFAULTS = SOURCE / "config/defaults.json"
# Longer than any window or chunk in the cases, and a multiple of every rate of compression.
PROMPT_TOKENS = 16_384
# The first release that is known to have every family.
OLDEST_RELEASE = (5, 27)
# The exit status with an earlier release.
TOO_OLD = 3
TIED = "tie_word_embeddings"
# Fields that size nothing, and so are left out of the defaults.
UNSIZED = re.compile(
    r"token_id|token_index|dropout|pdrop|use_cache|^output_|return_dict|chunk_size_feed|^is_|^add_|pretraining"
    r"|max_position|norm_topk|^n_group$|topk_group|factor|multiplier|scal|interleave$|kernels|mambapy|fp32"
    r"|summary|reorder|active_idx|sinkhorn|logits|tuning|overlap|_scan|nextn|mtp|^(mamba_)?chunk_size|bidirectional"
)


def defaults(model_type: str) -> dict[str, int]:
    """The whole numbers and flags that a config class has when it is given none."""
    fields = dataclasses.fields(transformers.CONFIG_MAPPING[model_type])
    return {
        it.name: it.default for it in fields if isinstance(it.default, int) and not UNSIZED.search(it.name)
    }


def cases() -> Iterator[tuple[str, dict[str, Any]]]:
    """Each config by its name: every family with nothing but its defaults, then all the others."""
    listed = json.loads((HERE / "cases.json").read_text())
    for model_type in json.loads(DEFAULTS.read_text()):
        if model_type not in listed:
            yield model_type, {"text_config": {"model_type": model_type}}
    yield from listed.items()
    yield from json.loads((SOURCE / "library.json").read_text()).items()
    for path in sorted((HERE.parent / "configs").glob("*.json")):
        yield path.name, json.loads(path.read_text())


def text_config(fields: dict[str, Any]) -> Any:
    """The text model's config, as Transformers reads it from a file with these fields."""
    fields = copy.deepcopy(fields)
    fields.pop("quantization_config", None)
    if "model_type" not in fields:
        fields = fields["text_config"]
    config = transformers.AutoConfig.for_model(**fields).get_text_config()
    # A multimodal model has the head, and so may be the only one to say whether it is tied.
    if TIED in fields and TIED not in fields.get("text_config", fields):
        config.tie_word_embeddings = fields[TIED]
    return config


def build(config: Any) -> tuple[Any, int]:
    """The model without its head, and its parameters with the head."""
    with torch.device("meta"):
        body = transformers.AutoModel.from_config(config, dtype=torch.bfloat16)
        if config.model_type == "bert":
            return body, body.num_parameters()
        if type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
            whole = transformers.AutoModelForCausalLM.from_config(config)
            return body, whole.num_parameters()
    # The text half of a multimodal model has no class with a head.
    is_tied = getattr(config, TIED, False)
    return body, body.num_parameters() + (0 if is_tied else config.vocab_size * config.hidden_size)


def held(thing: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Every tensor that a cache holds, with the name of its attribute."""
    if isinstance(thing, torch.Tensor):
        yield name, thing
    elif isinstance(thing, dict | list | tuple):
        for item in thing.values() if isinstance(thing, dict) else thing:
            yield from held(item, name)
    elif type(thing).__module__.startswith("transformers") and "Config" not in type(thing).__name__:
        for attribute, item in vars(thing).items():
            yield from held(item, attribute)


def cache_sizes(body: Any) -> dict[str, int]:
    """The values that one sequence leaves in the cache: those of its tokens, and those of a fixed state."""
    config = body.config
    tokens = min(PROMPT_TOKENS, getattr(config, "n_positions", PROMPT_TOKENS))
    if "linear_attention" in (getattr(config, "layer_types", None) or []):
        # A recurrence runs a step or a chunk at a time, which is slow, and its state does not grow.
        tokens = 32
    if body._can_set_experts_implementation():
        body.set_experts_implementation("batched_mm")
    with torch.device("meta"), torch.no_grad():
        output = body(input_ids=torch.zeros(1, tokens, dtype=torch.long), use_cache=True)
    sizes = {"tokens": tokens, "cached_values": 0, "state_values": 0, "convolution_values": 0}
    for name, tensor in held(output.get("past_key_values", output.get("cache_params"))):
        if name in ("recurrent_states", "linear_cache"):
            sizes["state_values"] += tensor.numel()
        elif name == "conv_states":
            sizes["convolution_values"] += tensor.numel()
        elif name == "compressed_states":
            sizes["cached_values"] += tensor.numel()
        # DeepSeek V4's values are its keys, which Transformers stores twice.
        elif name == "keys" or (name == "values" and config.model_type != "deepseek_v4"):
            _, heads, kept, size = tensor.shape
            # Between steps, a window leaves out the token that the next step adds.
            sizes["cached_values"] += heads * min(kept + 1, tokens) * size
    return sizes


def measure(name: str, fields: dict[str, Any]) -> dict[str, Any]:
    body, parameters = build(text_config(fields))
    sizes = {"config": fields, "parameters": parameters}
    if body.config.model_type != "bert":
        try:
            sizes |= cache_sizes(body)
        except (RuntimeError, ValueError) as error:
            print(f"{name}: no cache, since it does not run on the meta device: {error}", file=sys.stderr)
    return sizes


def main(command: str, *names: str) -> None:
    """Prints one line for each family or case. `names` picks cases, or adds families."""
    if tuple(map(int, transformers.__version__.split(".")[:2])) < OLDEST_RELEASE:
        print(f"Transformers {transformers.__version__} lacks some of the families.", file=sys.stderr)
        sys.exit(TOO_OLD)
    transformers.logging.set_verbosity_error()
    rows: dict[str, Any]
    if command == "defaults":
        rows = {it: defaults(it) for it in sorted({*json.loads(DEFAULTS.read_text()), *names})}
    else:
        rows = {name: measure(name, fields) for name, fields in cases() if name in names or not names}
    lines = (f"{json.dumps(name)}: {json.dumps(row)}" for name, row in rows.items())
    print("{\n" + ",\n".join(lines) + "\n}")


if __name__ == "__main__":
    main(*sys.argv[1:])
