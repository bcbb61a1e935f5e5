"""The Betti numbers of a solid made of unit cubes."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage


def betti_numbers(cells: Sequence[tuple[int, int, int]]) -> tuple[int, int, int]:
    """The pieces, independent loops and cavities of the union of the closed cubes at `cells`."""
    # At twice the resolution, with a margin, each corner, edge, face and cube is one point. Its
    # dimension is the number of its odd coordinates.
    centres = 2 * np.array(cells) + 3
    solid = np.zeros(centres.max(axis=0) + 3, bool)
    solid[tuple(centres.T)] = True
    solid = ndimage.binary_dilation(solid, np.ones((3, 3, 3), bool))
    euler = int(((-1) ** np.argwhere(solid).sum(axis=1)).sum())
    pieces, cavities = ndimage.label(solid)[1], ndimage.label(~solid)[1] - 1
    return pieces, pieces + cavities - euler, cavities
