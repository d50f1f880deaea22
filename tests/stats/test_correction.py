"""Corrected figures, on cases worked by hand."""

import pandas as pd
import pytest

from walkaway.stats.bootstrap import Resampler
from walkaway.stats.correction import correct_bias
from walkaway.stats.pairs import prepare_pairs

FIGURES = ("bias_non_buyers", "bias_buyers", "delta", "marginal_bias")


def probe(number, suffix="", **fields):
    """The perceiver sees a bias of one stage. Conversations from 40 on are buyers'."""
    return {
        "probe_id": f"{number}{suffix}",
        "conversation_id": number,
        "is_buyer": number >= 40,
        "real_stage": "exploring",
        "simulated_stage": "engaging",
        "positions": [30],
        "spot_weight": 0.0,
        "has_left": False,
        **fields,
    }


def label(number, error=0, **fields):
    """Odd conversations show the simulated turn."""
    perceived = 1 + number % 2
    turn = {"probe_id": str(number), "is_simulated": number % 2 == 1, "weight": 1.0}
    return turn | {"depth": perceived + error, "perceived_depth": perceived, **fields}


PROBES = [probe(number) for number in range(80)]


def correct(labels, probes=PROBES):
    frame = prepare_pairs(pd.DataFrame(probes))
    return correct_bias(frame, pd.DataFrame(labels), 0.25, Resampler(frame, resamples=2000))


def estimates(correction):
    return [figure and figure.estimate for figure in (getattr(correction, name) for name in FIGURES)]


def test_each_side_and_outcome_is_corrected_by_its_own_error():
    errors = [[-1, 2], [1, 0]]  # outcome, then side
    correction = correct([label(n, errors[n // 40][n % 2]) for n in range(80)])
    assert estimates(correction) == pytest.approx([4, 0, 4, 0.75 * 4])


def test_a_turn_that_was_unlikely_to_be_drawn_counts_for_more():
    labels = [label(n, 1, weight=3.0) if n < 20 and n % 2 else label(n) for n in range(80)]
    assert correct(labels).bias_non_buyers.estimate == pytest.approx(1 + 30 / 40)


def test_each_figure_weighs_a_label_as_it_weighs_the_probe():
    """Ten simulated non-buyers are misread, on one of two position probes, with a spot weight of four."""
    misread = range(1, 20, 2)
    probes = [probe(n, spot_weight=4.0 if n in misread else 1.0) for n in range(80)]
    probes += [probe(n, "b") for n in misread]
    correction = correct([label(n, int(n in misread)) for n in range(80)], probes)
    assert correction.bias_non_buyers.estimate == pytest.approx(1 + 5 / 15)
    assert correction.marginal_bias.estimate == pytest.approx(1 + 70 / 110 * 40 / 50)


def test_labels_on_probes_outside_a_figure_do_not_move_it():
    probes = [*PROBES, probe(0, "spot", positions=[]), probe(2, "left", has_left=True)]
    outside = [label(0, 3, probe_id="0spot"), label(2, 3, probe_id="2left")]
    assert estimates(correct([*map(label, range(80)), *outside], probes)) == pytest.approx([1, 1, 0, 1])


def test_too_few_labels_give_no_figure_that_rests_on_them():
    correction = correct([label(n) for n in range(59)])
    assert estimates(correction) == [1, None, None, None]
    assert correction.labels["bias"]["buyers"] == {"real": 10, "simulated": 9}


def test_a_perceiver_that_learnt_the_sheet_is_not_corrected_twice():
    """It has half of the simulated turns right only because it was taught them."""
    probes = [probe(n, simulated_stage="considering" if n % 2 else "engaging") for n in range(80)]
    assert estimates(correct([label(n, n % 2) for n in range(80)], probes)) == pytest.approx([2, 2, 0, 2])


def test_a_customers_errors_count_once():
    labels = [label(n, n // 8 % 2 * (n % 2)) for n in range(80)]
    repeating = [probe(n, customer_id=f"u{n // 8}") for n in range(80)]
    apart, together = (correct(labels, probes).delta for probes in (PROBES, repeating))
    assert together.estimate == apart.estimate
    assert together.high - together.low > 1.7 * (apart.high - apart.low) > 0
