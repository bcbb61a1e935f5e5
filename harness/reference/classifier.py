"""The digit classifier of BENCH-004b, and what rounding does to it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from .data import Digits
from .formats import NumberFormat

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Classifier:
    """A ReLU network, as each layer's weights (inputs × outputs) followed by its biases."""

    parameters: tuple[Floats, ...]

    def rounded(self, fmt: NumberFormat) -> Classifier:
        # Transposed, so that a block format's blocks run along each unit's inputs.
        return Classifier(tuple(fmt.round(values.T).T for values in self.parameters))

    def log_probabilities(
        self, images: NDArray[np.uint8], activations: NumberFormat | None = None
    ) -> NDArray[np.float64]:
        """With `activations`, the input and each layer's output are rounded too. Sums stay in float32."""
        store = activations.round if activations else np.asarray
        signal: Floats = store(np.divide(images, 255, dtype=np.float32))
        for start in range(0, len(self.parameters), 2):
            weights, biases = self.parameters[start : start + 2]
            signal = store((np.maximum(signal, 0) if start else signal) @ weights + biases)
        # In float64, because the divergence that a 16-bit format causes is below float32's own error.
        logs: NDArray[np.float64] = log_softmax(signal.astype(np.float64), axis=1)
        return logs


@dataclass(frozen=True)
class Quality:
    accuracy: float  # percent
    loss: float  # nats
    divergence: float  # mean nats from the reference's answers


def assess(logs: NDArray[np.float64], labels: NDArray[np.uint8], reference: NDArray[np.float64]) -> Quality:
    return Quality(
        accuracy=100 * float(np.mean(logs.argmax(axis=1) == labels)),
        loss=-float(np.mean(logs[np.arange(len(labels)), labels])),
        divergence=float(np.mean(np.sum(np.exp(reference) * (reference - logs), axis=1))),
    )


def train_classifier(digits: Digits, seed: int) -> Classifier:
    """784-128-10 in float32: Adam at 1e-3, batches of 128, 8 epochs, torch's default initialisation."""
    import torch

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        hidden, output = (torch.nn.Linear(*shape) for shape in pairwise((784, 128, 10)))
        network = torch.nn.Sequential(hidden, torch.nn.ReLU(), output)
        optimizer = torch.optim.Adam(network.parameters(), lr=1e-3, fused=True)
        images, labels = torch.tensor(digits.train_images), torch.tensor(digits.train_labels).long()
        for _ in range(8):
            for batch in torch.split(torch.randperm(len(labels)), 128):
                optimizer.zero_grad()
                loss = torch.nn.functional.cross_entropy(network(images[batch] / 255), labels[batch])
                torch.autograd.backward(loss)
                optimizer.step()
    return Classifier(tuple(values.detach().numpy().T.copy() for values in network.parameters()))
