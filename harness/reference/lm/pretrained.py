"""Causal language models from the Hugging Face hub or a folder. Nothing in them is unpickled or run."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file

from .protocol import Tokens
from .tokens import SubwordTokenizer

UNLIMITED_WINDOW = 1 << 17  # for models, such as recurrent ones, that state no limit
_FILES = ["*.json", "model*.safetensors", "merges.txt", "vocab.txt", "*.model"]


@dataclass(frozen=True)
class Pretrained:
    """A transformers model that computes in float32, whatever type its checkpoint was stored in."""

    module: torch.nn.Module
    window: int
    stored_as: torch.dtype

    @torch.inference_mode()
    def predict(self, tokens: Tokens, count: int) -> torch.Tensor:
        device = next(self.module.parameters()).device
        inputs = torch.as_tensor(tokens, device=device)[None]
        try:
            logits: torch.Tensor = self.module(inputs, logits_to_keep=count, use_cache=False).logits[
                0, -count:
            ]
        except IndexError as error:
            raise ValueError(f"The tokenizer or the window does not fit the model: {error}") from None
        for rows in torch.split(logits, 16):  # in place, since a window of logits can outweigh a layer
            rows.copy_(rows.log_softmax(-1))
        return logits.cpu()


def load_pretrained(name: str, device: str = "cpu") -> tuple[Pretrained, SubwordTokenizer]:
    """Text starts after the tokenizer's beginning-of-text token, or else its end-of-text token."""
    try:
        import transformers
    except ImportError:
        raise ValueError("Hugging Face models need an extra: pip install 'claim-harness[hf]'") from None
    with _failing_as(f"The device {device!r} is not available"):
        torch.empty(1, device=device).cpu()
    folder = _folder(name)
    with _failing_as(f"Cannot load {name}"), _quiet():
        if not (folder / "config.json").is_file():
            raise ValueError("it has no config.json")
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if type(config) not in transformers.MODEL_FOR_CAUSAL_LM_MAPPING:
            raise ValueError(f"a {config.model_type} model is not a causal language model")
        if getattr(config, "quantization_config", None):
            raise ValueError("it is already quantised; name the model that it was made from")
        weights = _read_weights(folder)
        types: Counter[torch.dtype] = Counter()
        for tensor in weights.values():
            types[tensor.dtype] += tensor.numel()
        # Given a folder, transformers lets the configuration name a pickle as the weights, and a hub
        # repository as the attention kernel. So it gets only tensors, and no say in kernels.
        architecture: Any = transformers.MODEL_FOR_CAUSAL_LM_MAPPING[type(config)]
        module, report = architecture.from_pretrained(
            None,
            config=config,
            state_dict=weights,
            dtype=torch.float32,
            attn_implementation=None,
            experts_implementation=None,
            use_kernels=False,
            output_loading_info=True,
            ignore_mismatched_sizes=True,  # refused below, in plainer words
        )
        if misfits := sorted(key for key, *_ in report["mismatched_keys"]):
            raise ValueError(f"weights such as {misfits[0]} do not have the shapes that config.json gives")
        if missing := sorted(report["missing_keys"]):
            raise ValueError(f"its checkpoint lacks {len(missing)} of the weights, such as {missing[0]}")
        window = getattr(config.get_text_config(), "max_position_embeddings", 0)
        model = Pretrained(
            module.to(device).eval().requires_grad_(False),
            window if window > 0 else UNLIMITED_WINDOW,
            types.most_common(1)[0][0],
        )
        return model, _tokenizer(folder, name)


def _folder(name: str) -> Path:
    if Path(name).is_dir():
        return Path(name)
    if Path(name).is_file():
        raise ValueError(f"{name} is a file. Name a Hugging Face model, or its folder with config.json.")
    with _failing_as(f"{name} is not a folder here, nor a model that the Hugging Face hub gives"), _quiet():
        return Path(snapshot_download(name, allow_patterns=_FILES, ignore_patterns="*/*"))


def _read_weights(folder: Path) -> dict[str, torch.Tensor]:
    if (folder / "model.safetensors").is_file():
        files = {folder / "model.safetensors"}
    elif (index := folder / "model.safetensors.index.json").is_file():
        files = {folder / Path(file).name for file in json.loads(index.read_bytes())["weight_map"].values()}
    else:
        raise ValueError("it has no model.safetensors, and only safetensors weights are loaded")
    weights = {key: tensor for file in files for key, tensor in load_file(file).items()}
    needed, memory = 4 * sum(tensor.numel() for tensor in weights.values()), psutil.virtual_memory().total
    if needed > memory:
        raise ValueError(f"it takes {needed / 1e9:.1f} GB in float32, and memory holds {memory / 1e9:.1f} GB")
    return weights


def _tokenizer(folder: Path, name: str) -> SubwordTokenizer:
    from transformers import AutoTokenizer

    tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    # Without its files, transformers makes a tokenizer that holds only the special tokens.
    if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("it has no tokenizer.json")
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    if start is None:
        raise ValueError("its tokenizer has no beginning-of-text or end-of-text token to start from")
    # A folder's path may hold the user's name, which has no place in a result.
    label = folder.resolve().name if Path(name).is_dir() else name
    return SubwordTokenizer(tokenizer.backend_tokenizer, label, start)


@contextmanager
def _failing_as(message: str) -> Iterator[None]:
    """The libraries answer a bad model with a dozen types of exception and a page of advice."""
    try:
        yield
    except Exception as error:
        cause = str(error).strip().split("\n")[0].split(". ")[0] or type(error).__name__
        raise ValueError(f"{message}: {cause}") from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Hides the loading report and bars of transformers. What matters in that report is raised instead."""
    from transformers.utils import logging

    log: Any = logging
    verbosity, bars = log.get_verbosity(), log.is_progress_bar_enabled()
    log.set_verbosity_error()
    log.disable_progress_bar()
    try:
        yield
    finally:
        log.set_verbosity(verbosity)
        if bars:
            log.enable_progress_bar()
