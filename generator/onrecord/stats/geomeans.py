"""Geometric means over tasks: a t interval on logarithms. Runs are [task, replicate], NaN where absent."""

import math
from collections.abc import Sequence

import numpy as np

from onrecord.stats.interval import Array, Interval, LogFit, heaviest, mean, task_means, total


def geomean_change(runs: Sequence[Array], weights: Sequence[float], alpha: float) -> Interval:
    """The product of each arm's geometric mean raised to its weight, minus 1."""
    return _interval(runs, weights, alpha, level=False)


def geomean_level(runs: Array, alpha: float) -> Interval:
    """One arm's geometric mean, on its own scale."""
    if len(runs) and not (runs > 0).any():
        return Interval(0.0, reason="zero_value")
    return _interval([runs], [1.0], alpha, level=True)


def _interval(runs: Sequence[Array], weights: Sequence[float], alpha: float, *, level: bool) -> Interval:
    arms = [(arm, weight) for arm, weight in zip(runs, weights, strict=True) if weight]
    tasks = len(runs[0])
    if not tasks:
        return Interval(None, reason="too_sparse")
    if any((arm == 0).any() for arm, _ in arms):
        return Interval(None, reason="zero_value")
    if any(np.isinf(arm).any() for arm, _ in arms):
        return Interval(None, reason="unbounded")
    contrasts = np.zeros(tasks)
    for arm, weight in arms:
        contrasts += weight * task_means(np.log(arm))
    return _t_fit(contrasts).interval(alpha, level=level)


def _t_fit(contrasts: Array) -> LogFit:
    tasks, theta = len(contrasts), mean(contrasts)
    if tasks < 2:
        return LogFit(theta)
    squares = np.square(contrasts - theta)
    return LogFit(theta, math.sqrt(total(squares) / (tasks - 1) / tasks), tasks - 1.0, heaviest(squares))
