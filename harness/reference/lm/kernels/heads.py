"""One attention head, dense or sparse, forward and backward. Backward recomputes the weights.

`x` stacks the head's (feature, time) matrices. Their rows run on past `width` to a multiple of ROWS, and time
runs from column `margin` to `end`, with zeros on both sides. `barrier` is a row of -inf before `margin` and 0
from there on, which masks by addition. `tile` is scratch for two (key, LANES) tiles.
"""

from . import Floats, inner
from .lanes import LANES, load, splat, store
from .tiles import Distances, dots, mix, product, softmax, softmax_backward, transpose

Q, K, V, OUT, DQ, DK, DV = range(7)  # in backward, OUT holds the gradient of the output


@inner
def sparse_forward(
    x: Floats, tile: Floats, barrier: Floats, distances: Distances, width: int, margin: int, end: int
) -> None:
    weights = tile[0, : len(distances)]
    for t in range(margin, end, LANES):
        _sparse_weights(weights, x[Q, :width], x[K], barrier, t, distances)
        mix(x[OUT], weights, x[V, :width], t, distances)


@inner
def sparse_backward(
    x: Floats,
    tile: Floats,
    by_key: Floats,
    barrier: Floats,
    distances: Distances,
    ahead: Distances,
    width: int,
    margin: int,
    end: int,
) -> None:
    """`ahead` is `-distances`. `by_key` receives the weights and their gradients at the key's time."""
    weights, gradient = tile[0, : len(distances)], tile[1]
    for t in range(margin, end, LANES):
        _sparse_weights(weights, x[Q, :width], x[K], barrier, t, distances)
        dots(gradient, x[OUT, :width], x[V], t, distances)
        softmax_backward(gradient, weights)
        mix(x[DQ], gradient, x[K, :width], t, distances)
        for j in range(len(distances)):
            store(by_key[0], j, t - distances[j], load(weights, j, 0))
            store(by_key[1], j, t - distances[j], load(gradient, j, 0))
    # Each key gathers from its queries: adding to the keys would stall on overlapping stores.
    for t in range(margin, end, LANES):
        mix(x[DV], by_key[0, :, t:], x[OUT, :width], t, ahead)
        mix(x[DK], by_key[1, :, t:], x[Q, :width], t, ahead)


@inner
def dense_forward(x: Floats, tile: Floats, barrier: Floats, width: int, margin: int, end: int) -> None:
    for t in range(margin, end, LANES):
        seen, now = slice(margin, t + LANES), slice(t, t + LANES)
        weights = tile[0, : t + LANES - margin, :]
        _dense_weights(weights, x[Q, :width, now], x[K, :width, seen], barrier, margin)
        product(x[OUT, :, now], x[V, :width, seen], weights, False)


@inner
def dense_backward(
    x: Floats, tile: Floats, by_key: Floats, barrier: Floats, width: int, margin: int, end: int
) -> None:
    """`by_key` is scratch for a transposed tile."""
    for t in range(margin, end, LANES):
        keys = t + LANES - margin
        seen, now = slice(margin, t + LANES), slice(t, t + LANES)
        weights, gradient, turned = tile[0, :keys, :], tile[1, :keys, :], by_key[0, :LANES, :keys]
        _dense_weights(weights, x[Q, :width, now], x[K, :width, seen], barrier, margin)
        product(gradient, x[V, :width, seen].T, x[OUT, :width, now], False)
        softmax_backward(gradient, weights)
        product(x[DQ, :, now], x[K, :width, seen], gradient, False)
        # No earlier query saw this tile's keys, so their sums start here.
        for feature in range(width):
            store(x[DK], feature, t, splat(0))
            store(x[DV], feature, t, splat(0))
        transpose(turned, weights)
        product(x[DV, :, seen], x[OUT, :width, now], turned, True)
        transpose(turned, gradient)
        product(x[DK, :, seen], x[Q, :width, now], turned, True)


@inner
def _sparse_weights(
    weights: Floats, q: Floats, k: Floats, barrier: Floats, t: int, distances: Distances
) -> None:
    dots(weights, q, k, t, distances)
    for j in range(len(distances)):
        store(weights, j, 0, load(weights, j, 0) + load(barrier, 0, t - distances[j]))
    softmax(weights)


@inner
def _dense_weights(weights: Floats, q: Floats, k: Floats, barrier: Floats, margin: int) -> None:
    product(weights, k.T, q, False)
    for lane in range(LANES):
        j = len(weights) - LANES + lane
        store(weights, j, 0, load(weights, j, 0) + load(barrier, 0, margin - lane))
    softmax(weights)
