import numpy as np
import pytest
from scipy import stats

from walkaway.stats.figure import Figure

NOISE = np.append(0, stats.norm.ppf(np.linspace(0.0001, 0.9999, 9999)))


def test_few_customers_give_students_interval():
    found = Figure(1 + NOISE, customers=10).interval(0.05)
    assert found.high - 1 == pytest.approx(stats.t.ppf(0.95, 9) * (10 / 9) ** 0.5, rel=0.01)
    assert Figure(1 + NOISE).interval(0.05).low == pytest.approx(1 - 1.645, abs=0.01)


def test_a_ratios_interval_holds_the_bounds_that_it_cannot_be_told_from():
    bottom = 4 + np.append(0, np.random.default_rng(0).normal(size=9999))
    figure = Figure.of_ratio(4 + NOISE, bottom, "no signal")
    found = figure.interval(0.05)
    assert found.high - 1 > 1 - found.low > 0
    assert (figure.above(found.low), figure.above(found.high)) == pytest.approx((1.645, -1.645), abs=0.01)
    assert figure.interval(1e-6).low is None


def test_a_ratio_is_untestable_unless_its_denominator_is_above_zero():
    figure = Figure.of_ratio(1 + NOISE, 1 + NOISE, "no signal")
    assert (figure.untestable, figure.interval(0.05)) == ("no signal", None)
