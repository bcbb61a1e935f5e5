import pytest
import torch
import torch.nn.functional as F
from torch.utils._python_dispatch import TorchDispatchMode

from harness.reference.lm.cross_entropy import chunked_cross_entropy


def problem(vocabulary, dtype=torch.float32, size=1.0):
    random = torch.Generator().manual_seed(vocabulary)
    hidden = size * torch.randn(3, 11, 8, generator=random, dtype=dtype)
    head = torch.randn(vocabulary, 8, generator=random, dtype=dtype)
    return (
        hidden.requires_grad_(),
        head.requires_grad_(),
        torch.randint(vocabulary, (3, 11), generator=random),
    )


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("vocabulary", [1, 16, 81, 2100])
@pytest.mark.parametrize(("chunk", "size"), [(1, 1.0), (500, 100.0), (10**6, 1.0)])
def test_loss_and_gradients_equal_torchs(dtype, vocabulary, chunk, size):
    hidden, head, targets = problem(vocabulary, dtype, size)
    ours = chunked_cross_entropy(hidden, head, targets, chunk)
    expected = F.cross_entropy((hidden @ head.T).flatten(0, 1), targets.flatten())
    torch.testing.assert_close(ours, expected)
    gradients = [torch.autograd.grad(3 * loss, (hidden, head)) for loss in (ours, expected)]
    torch.testing.assert_close(*gradients, atol=1e-5 * size, rtol=1e-4)


def test_no_tensor_is_as_large_as_the_logits():
    sizes = []

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            result = function(*args, **(kwargs or {}))
            sizes.append(result.numel() if isinstance(result, torch.Tensor) else 0)
            return result

    hidden, head, targets = problem(1024)
    with Watch():
        chunked_cross_entropy(hidden, head, targets, chunk=4096).backward()
    assert max(sizes) == head.numel() < 33 * 1024


@pytest.mark.parametrize("target", [-1, 16])
def test_a_target_outside_the_vocabulary_is_refused(target):
    hidden, head, targets = problem(16)
    targets[1, 2] = target
    with pytest.raises(ValueError, match="from 0 to 15"):
        chunked_cross_entropy(hidden, head, targets)
