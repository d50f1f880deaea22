import numpy as np
import pandas as pd
import pytest

from walkaway.core.turns import STAGES
from walkaway.stats.bootstrap import Resampler
from walkaway.stats.exaggeration import measure_exaggeration
from walkaway.stats.forecasts import measure_forecasts, measure_landing, ranked_probability_scores
from walkaway.stats.pairs import prepare_pairs


def framed(**columns):
    count = len(next(iter(columns.values())))
    base = {"conversation_id": range(count), "is_buyer": np.arange(count) % 2 == 0, "is_cleaned": False}
    frame = prepare_pairs(
        pd.DataFrame({**base, "real_stage": "engaging", "simulated_stage": "engaging", **columns})
    )
    return frame, Resampler(frame, resamples=500)


def test_ranked_probability_scores_match_cases_worked_out_on_paper():
    chances = np.array([[0, 0, 1, 0, 0, 0], [1, 0, 0, 0, 0, 0], [0.2] * 5 + [0], [0.25, 0, 0.25, 0, 0, 0.5]])
    scores = ranked_probability_scores(chances, np.array([2, 4, 2, 0]))
    assert scores == pytest.approx([0, 1, (0.04 + 0.16 + 0.16 + 0.04) / 4, 0.5 / 4])


@pytest.mark.parametrize(("is_calibrated", "largest_gap"), [(True, (0, 0.06)), (False, (0.3, 1))])
def test_reliability_tells_true_chances_from_reversed_ones(is_calibrated, largest_gap):
    random = np.random.default_rng(0)
    true = random.uniform(0.1, 0.9, 2000)
    given = true if is_calibrated else 1 - true
    frame, resampler = framed(
        real_stage=np.where(random.random(2000) < true, "resisting", "engaging"),
        chances=[[chance, 0, 1 - chance, 0, 0, 0] for chance in given],
        blind_chances=[[0.5, 0, 0.5, 0, 0, 0]] * 2000,
        drawn="engaging",
    )
    found = measure_forecasts(frame, 0.5, resampler)
    gaps = [abs(part.expected - part.observed.estimate) for part in found.reliability["resisting"]]
    assert list(found.reliability) == ["resisting", "engaging"]
    assert largest_gap[0] <= max(gaps) < largest_gap[1]
    assert found.blind_score.estimate == pytest.approx(0.125)
    assert (found.gain_over_blind.low > 0) == is_calibrated


def test_landing_counts_the_worded_turns_alone():
    frame, resampler = framed(
        simulated_stage=["resisting", "resisting", "engaging", "deciding", None],
        drawn=["resisting", "resisting", "resisting", "deciding", "leaving"],
        tries=[1, 2, 1, 3, 0],
        is_copied=[False, False, False, True, False],
    )
    found = measure_landing(frame, resampler)
    assert (found.turns, found.landed.estimate, found.at_first_try.estimate, found.copied.estimate) == (
        4,
        0.75,
        0.25,
        0.25,
    )
    assert found.by_stage["resisting"].estimate == pytest.approx(2 / 3)
    assert found.by_stage["exploring"] is None


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("*sighs* not now", "stage_directions"),
        ("Fine. (long pause) How much?", "stage_directions"),
        ("[rolls eyes]", "stage_directions"),
        ("（ため息）結構です", "stage_directions"),
        ("As a skeptical customer, I want proof", "role_play"),
        ("In this scenario I would refuse", "role_play"),
        ("I *really* like it (the blue one), write to [email]", None),
        ("高いですね（笑）", None),
        ("I have been a customer for years", None),
    ],
)
def test_signs_of_acting_are_found_and_plain_writing_is_not(text, sign):
    frame, resampler = framed(simulated_text=[text] * 40, real_text="ok")
    found = measure_exaggeration(frame, 0.5, resampler)
    assert [name for name in found if found[name].is_exaggerated] == ([sign] if sign else [])


def test_resistance_overshoots_only_above_the_real_rate():
    stages = [STAGES[0], STAGES[2], STAGES[2]] * 40
    for simulated, is_over in ((["resisting"] * 120, True), (stages[::-1], False)):
        frame, resampler = framed(
            real_stage=stages, simulated_stage=simulated, real_text="a", simulated_text="b"
        )
        assert measure_exaggeration(frame, 0.5, resampler)["resistance"].is_exaggerated == is_over
