"""The peak memory of training under each objective, as the operating system counts it."""

import multiprocessing
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
import psutil
import torch.nn.functional as F
from torch import Tensor

from harness.reference.lm.architecture import Architecture
from harness.reference.lm.recipe import Recipe
from harness.reference.lm.training import Trainable, train
from harness.reference.lm.transformer import Transformer

from .jepa import Jepa

_MAXRSS_UNIT = 1 if sys.platform == "darwin" else 1024


class WholeLogits(Transformer):
    """A transformer trained in the usual way, with the logits of a whole batch held at once."""

    def loss(self, windows: Tensor) -> Tensor:
        return F.cross_entropy(self(windows[:, :-1]).flatten(0, 1), windows[:, 1:].flatten())


OBJECTIVES: dict[str, Callable[[Architecture], Trainable]] = {
    "cross-entropy": WholeLogits,
    "chunked cross-entropy": Transformer,
    "JEPA-T": Jepa,
}


def training_peak(objective: str, architecture: Architecture, batch: int) -> int:
    """The most resident bytes that training with AdamW adds to a process, from before the model is built.

    torch's own counters would miss what the kernels allocate through numpy.
    """
    # A peak never falls, and a spawned process inherits its parent's. A fork server's child starts anew.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "torch._dynamo"])  # the optimisers import it, which is slow
    with ProcessPoolExecutor(1, context) as fresh:
        return fresh.submit(_measure, objective, architecture, batch).result()


def _measure(objective: str, architecture: Architecture, batch: int) -> int:
    # Loading the kernels takes memory that is no part of training.
    _train(objective, replace(architecture, vocabulary=16, context=16), 1)
    before = psutil.Process().memory_info().rss
    _train(objective, architecture, batch)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _MAXRSS_UNIT - before


def _train(objective: str, architecture: Architecture, batch: int) -> None:
    tokens = np.random.default_rng(0).integers(architecture.vocabulary, size=4 * batch * architecture.context)
    # The optimiser's moments exist only from the second step on.
    train(OBJECTIVES[objective](architecture), tokens, Recipe(steps=2, batch=batch))
