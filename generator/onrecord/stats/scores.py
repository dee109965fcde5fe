"""The lean value-for-cost score."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from onrecord.stats.interval import Array


def lean_scores(signals: Sequence[Array], cost: Array, bands: NDArray[np.intp]) -> Array:
    """Each row's mean signal per cost, as a share of the best in its band.

    Higher signals are better. A row with an unknown signal, no band (-1) or no positive cost scores
    NaN, and moves no other row's score.
    """
    scores = np.full(len(cost), np.nan)
    rows = np.flatnonzero((bands >= 0) & (cost > 0) & ~np.isnan(signals).any(axis=0))
    rows = rows[np.argsort(bands[rows], kind="stable")]
    for band in np.split(rows, np.flatnonzero(np.diff(bands[rows])) + 1) if len(rows) else []:
        quality = sum(_from_worst_to_best(signal[band]) for signal in signals) / len(signals)
        # Costs are taken relative to the least, so that a tiny one cannot overflow.
        value = quality * (cost[band].min() / cost[band])
        scores[band] = value / value.max() if value.max() else np.nan
    return scores


def _from_worst_to_best(values: Array) -> Array:
    halves = values / 2
    span = halves.max() - halves.min()
    scaled: Array = (halves - halves.min()) / span if span else np.full(len(values), 0.5)
    return scaled
