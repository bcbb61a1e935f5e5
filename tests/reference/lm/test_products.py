import pytest
import torch
import torch.nn.functional as F

from harness.reference.lm.products import Linear, product


def layouts(rows, columns, random):
    """The same shape by rows, by columns, as a slice of a wider matrix, and as one row repeated."""
    yield torch.randn(rows, columns, generator=random)
    yield torch.randn(columns, rows, generator=random).T
    yield torch.randn(rows, 2 * columns + 3, generator=random)[:, 3::2]
    yield torch.randn(1, columns, generator=random).expand(rows, columns)


@pytest.mark.parametrize("shape", [(3, 5, 7), (301, 144, 233), (233, 301, 144), (1500, 1, 1500), (1, 9, 1)])
def test_every_layout_gives_the_float64_product(shape):
    random = torch.Generator().manual_seed(0)
    for a in layouts(*shape[:2], random):
        for b in layouts(*shape[1:], random):
            torch.testing.assert_close(product(a, b), (a.double() @ b.double()).float(), atol=3e-4, rtol=1e-5)


@pytest.mark.parametrize(("inputs", "outputs"), [(144, 233), (233, 144)])
@pytest.mark.parametrize("leading", [(), (3, 101), (2, 2, 50)])
def test_the_layer_and_its_gradients_equal_torchs(inputs, outputs, leading):
    torch.manual_seed(0)
    layer, x = Linear(inputs, outputs), torch.randn(*leading, inputs, requires_grad=True)
    ours, expected = layer(x), F.linear(x, layer.weight, layer.bias)
    torch.testing.assert_close(ours, expected)
    upstream = torch.randn_like(ours)
    gradients = [torch.autograd.grad(y, (x, *layer.parameters()), upstream) for y in (ours, expected)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-5)
