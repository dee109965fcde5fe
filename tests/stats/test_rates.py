import math

import numpy as np
import pytest
from scipy import optimize, stats

from onrecord.stats.rates import margin_min_tasks, margin_state, rate_difference, rate_level, tango, wilson

Z = stats.norm.ppf(0.975)


@pytest.mark.parametrize(
    ("k", "n", "limits"),
    [
        (81, 263, (0.2553, 0.3662)),
        (15, 148, (0.0624, 0.1605)),
        (0, 20, (0, 0.1611)),
        (1, 29, (0.0061, 0.1718)),
    ],
)
def test_wilson_matches_newcombes_examples(k, n, limits):
    found = wilson(k, n, 0.05)
    assert (found.low, found.high) == pytest.approx(limits, abs=5e-5)


def test_wilson_agrees_with_scipy_and_reaches_both_ends_exactly():
    for k in range(14):
        expected, found = stats.binomtest(k, 13).proportion_ci(0.9, "wilson"), wilson(k, 13, 0.1)
        assert (found.low, found.high) == pytest.approx(tuple(expected))
    assert (wilson(0, 13, 0.1).low, wilson(13, 13, 0.1).high) == (0, 1)


def test_tango_matches_fagerlands_example():
    found = tango(1, 7, 21, 0.05)
    assert (found.low, found.high) == pytest.approx((-0.517, -0.026), abs=5e-4)


@pytest.mark.parametrize(("gains", "losses", "n"), [(12, 2, 50), (3, 3, 10), (1.5, 4.25, 30)])
def test_tangos_limits_are_where_the_score_test_turns(gains, losses, n):
    def score(x):
        def misfit(q):
            return -(
                gains * math.log(q + x)
                + losses * math.log(q)
                + (n - gains - losses) * math.log(1 - 2 * q - x)
            )

        q = optimize.minimize_scalar(misfit, bounds=(max(0, -x), (1 - x) / 2), options={"xatol": 1e-10}).x
        return (gains - losses - n * x) / math.sqrt(n * (2 * q + x * (1 - x)))

    found = tango(gains, losses, n, 0.05)
    assert (score(found.low), score(found.high)) == pytest.approx((Z, -Z), abs=1e-5)


def test_arms_that_never_disagree_are_still_uncertain():
    found = rate_difference(np.ones(30), np.ones(30), 0.05)
    assert (found.estimate, found.low, found.high) == pytest.approx(
        (0, -(Z**2) / (30 + Z**2), Z**2 / (30 + Z**2))
    )


def test_losing_or_gaining_every_task_reaches_the_end_of_the_scale():
    assert (tango(0, 10, 10, 0.05).low, tango(10, 0, 10, 0.05).high) == (-1, 1)


def test_replicates_count_as_parts_of_a_task():
    base, cand = np.array([1, 0.5, 0, 1]), np.array([0.75, 1, 1, 1])
    assert rate_difference(base, cand, 0.05) == tango(1.5, 0.25, 4, 0.05)
    assert rate_level(base, 0.05) == wilson(2.5, 4, 0.05)


@pytest.mark.parametrize(
    ("figures", "state"),
    [
        ((0, -0.09, 0.09), "shown"),
        ((0, 0.2 - 0.3, 0.1), "observed_within"),
        ((-0.3, -0.5, -0.11), "breached"),
        ((-0.3, -0.5, 0.7 - 0.8), "observed_beyond"),
        ((0.7 - 0.8, None, None), "observed_within"),
        ((-0.11, None, None), "observed_beyond"),
    ],
)
def test_float_noise_at_the_margin_decides_nothing(figures, state):
    assert margin_state(*figures, 0.1) == state


@pytest.mark.parametrize(("margin", "alpha"), [(0.05, 0.05), (0.1, 0.01), (0.02, 0.025), (0.5, 0.05)])
def test_the_minimum_size_is_the_first_that_can_show_the_margin(margin, alpha):
    least = margin_min_tasks(margin, alpha)
    assert tango(0, 0, least - 1, alpha).low <= -margin < tango(0, 0, least, alpha).low


def test_no_size_shows_a_margin_of_zero():
    assert margin_min_tasks(0, 0.05) is None
