import math

import numpy as np
import pytest
from scipy import stats

from onrecord.stats.interval import Interval
from onrecord.stats.quantiles import quantile_change, quantile_level, quantile_min_tasks


def column(values):
    return np.array(values, float)[:, None]


@pytest.mark.parametrize("n", [1, 5, 6, 30, 72, 200, 5000])
@pytest.mark.parametrize("q", [0.1, 0.5, 0.95])
def test_limits_agree_with_scipy(n, q):
    values = np.random.default_rng(n).lognormal(size=n)
    limits = [None if math.isnan(x) else x for x in stats.quantile_test(values, p=q).confidence_interval()]
    found = quantile_level(column(values), q, 0.05)
    assert [found.low, found.high] == limits
    assert found.reason == ("unbounded" if None in limits else None)
    assert found.estimate == pytest.approx(np.quantile(values, q, method="averaged_inverted_cdf"))


@pytest.mark.parametrize(("q", "estimate"), [(0.07, 7.5), (0.29, 29.5), (0.57, 57.5), (0.955, 96)])
def test_a_whole_rank_is_not_lost_to_float_error(q, estimate):
    assert quantile_level(column(range(1, 101)), q, 0.05).estimate == estimate


@pytest.mark.parametrize("replicates", [3, 7, 10, 49])
def test_repeating_every_run_changes_nothing(replicates):
    once = column(range(1, 41))
    assert quantile_level(once.repeat(replicates, axis=1), 0.5, 0.05) == quantile_level(once, 0.5, 0.05)


def test_each_task_weighs_one_however_many_runs_it_has():
    assert quantile_level(np.array([[1, 2, 3], [np.nan, 9, np.nan]]), 0.5, 0.05).estimate == 6


@pytest.mark.parametrize(
    ("q", "alpha", "least"),
    [(0.5, 0.05, 6), (0.95, 0.05, 72), (0.05, 0.05, 72), (0.5, 0.0625, 5), (0.9, 0.2, 22)],
)
def test_the_minimum_size_is_the_first_with_both_limits(q, alpha, least):
    assert quantile_min_tasks(q, alpha) == least
    assert [quantile_level(column(range(n)), q, alpha).reason for n in (least - 1, least)] == [
        "unbounded",
        None,
    ]


@pytest.mark.parametrize(("paired", "phi"), [(False, 0), (True, 2 / 3)])
def test_a_change_worked_by_hand(paired, phi):
    # Six tasks: the median is 4 and its limits are the extremes, 1 and 8. phi = (6/4 - 1/2) / (6/4).
    base = column([1, 2, 3, 5, 6, 8])
    reach = math.log(2) * math.sqrt(4 + 1 - 2 * phi * 2)
    found = quantile_change(base, base / 2, 0.5, 0.05, paired)
    assert (found.estimate, found.low, found.high) == pytest.approx(
        (-0.5, math.exp(-reach) / 2 - 1, math.exp(reach) / 2 - 1)
    )


def test_unpaired_arms_may_differ_in_size():
    found = quantile_change(column(range(1, 10)), column(range(1, 20)), 0.5, 0.05, False)
    assert found.low < found.estimate == pytest.approx(1)


@pytest.mark.parametrize(
    ("cand", "estimate", "reason"),
    [
        ([], None, "too_sparse"),
        ([0, 0, 0, 0, 1, 1], None, "zero_value"),
        ([1, 2, 3], -0.5, "unbounded"),
        ([0, 1, 2, 2, 3, 4], -0.5, "unbounded"),
        ([2] * 6, -0.5, "no_variation"),
    ],
)
def test_degenerate_values_give_a_reason_and_no_limits(cand, estimate, reason):
    found = quantile_change(column([1, 2, 3, 5, 6, 8]), column(cand), 0.5, 0.05, False)
    assert found == Interval(pytest.approx(estimate), reason=reason)
