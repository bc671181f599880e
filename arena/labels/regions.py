"""What it takes for a prompt to be like a group of others."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from arena.records import Region, Vectors

NOWHERE = -1

_SHARE_OF_A_MEMBERS_SIMILARITY = 0.5
_SIMILARITY_OF_ONE = 0.65  # taken for a lone member, which has none to be compared with


def region_around(members: Vectors | csr_array, least_reach: float) -> Region:
    """A narrow group takes only what is near it, and a broad one reaches further. The rows have length one."""
    total = np.asarray(members.sum(axis=0))
    length = np.linalg.norm(total)
    similarity = _SIMILARITY_OF_ONE
    if members.shape[0] > 1:
        with_all = members @ total
        length_of_the_rest = np.sqrt(length**2 - 2 * with_all + 1)
        similarity = float(np.mean((with_all - 1) / length_of_the_rest))
    return Region(total / length, max(least_reach, _SHARE_OF_A_MEMBERS_SIMILARITY * similarity))


def nearest(regions: Sequence[Region], prompts: Vectors | csr_array) -> list[int]:
    """For each prompt, the place in `regions` of the nearest that reaches it, or `NOWHERE`."""
    if not regions:
        return [NOWHERE] * prompts.shape[0]
    similarity = np.column_stack([prompts @ region.centre for region in regions])
    is_within = similarity >= np.array([region.reach for region in regions])
    best = np.where(is_within, similarity, -np.inf).argmax(axis=1)
    places: list[int] = np.where(is_within.any(axis=1), best, NOWHERE).tolist()
    return places
