"""The plain answer says what the figures say."""

from types import SimpleNamespace

import pytest

from walkaway.core.turns import STAGES
from walkaway.criteria.assessment import Assessment
from walkaway.engine.audit.advice import next_step, uses_by_status
from walkaway.engine.audit.main_reason import main_reason
from walkaway.stats.bias import Shares
from walkaway.stats.bootstrap import Estimate

REAL = (0.25, 0.25, 0.30, 0.15, 0.05)
NICE = (0.13, 0.25, 0.30, 0.27, 0.05)


def simulator(failed=(), non_buyers=REAL, buyers=REAL, others=(), **more):
    def shares(simulated):
        return Shares(100, *(dict(zip(STAGES, side, strict=True)) for side in (REAL, simulated)))

    found = [(name, "fail", value) for name, value in dict(failed).items()]
    found += [(name, status, 0) for name, status in dict(others).items()]
    exits = SimpleNamespace(real=Estimate(0.14, None, None), simulated=Estimate(0.01, None, None))
    fields = {
        "criteria": [
            Assessment(name, status, Estimate(value, None, None), -0.1, 0.1) for name, status, value in found
        ],
        "shares": {"stage": {"non_buyers": shares(non_buyers), "buyers": shares(buyers)}},
        "silence": SimpleNamespace(rates={"all": exits}),
        "word_scores": {"language": (0.99, 0.4)},
        "verdict": "fail" if failed else "inconclusive",
    }
    return SimpleNamespace(
        **{"confirmation": None, "landing": None, "obstacles": [], "conversations_range": None}
        | fields
        | more
    )


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (
            simulator({"resisting_share": -0.12}, NICE),
            "who did not buy, 25 said no or put it off; the simulator did so in 13",
        ),
        (
            simulator({"marginal_bias": 0.4}, REAL, NICE),
            "who bought, 25 said no or put it off; the simulator did so in 13",
        ),
        (simulator({"marginal_bias": -0.4}, NICE), "Its marginal bias is"),
        (
            simulator({"tracking": 0.2, "exit_rate": -0.13}),
            "left without a word 14 times; the simulator did so 1 time",
        ),
        (simulator({"tracking": -0.2}), "20 steps the other way"),
        (
            simulator({"relevance": 1, "language": 0.59}),
            "1 were in the wrong language; of 100 simulated ones, 60",
        ),
        (simulator({"own_idea": 0.5}), "should be within ±0.1"),
        (simulator(non_buyers=NICE), "25 said no"),
    ],
)
def test_the_reason_gives_counts_that_point_the_way_of_the_failure(result, words):
    assert words in main_reason(result).sentence


def test_a_use_is_trusted_only_if_all_its_criteria_pass_on_enough_data():
    others = {
        "variety": "pass",
        "exit_rate": "pass",
        "walk_away_rate": "inconclusive",
        "marginal_bias": "pass",
    }
    assert uses_by_status(simulator({"deciding_share": 0.2}, others=others)) == {
        "fail": ["how often customers say yes or no"],
        "pass": ["how customers write"],
        "inconclusive": ["when customers give up"],
    }
    assert "pass" not in uses_by_status(simulator(others=others, obstacles=["only 3 buyers were measured"]))
    assert uses_by_status(simulator(others={"voice": "pass", "variety": "uninformative"})) == {
        "partly": ["how customers write"]
    }
    beyond = Assessment("exit_rate", "inconclusive", Estimate(-0.1, -0.14, -0.06), -0.05, 0.05)
    assert uses_by_status(simulator(criteria=[beyond])) == {"suspect": ["when customers give up"]}


@pytest.mark.parametrize(
    ("result", "ran_out", "sampled", "words"),
    [
        (simulator({"exit_rate": -0.1}), None, 50, "walkaway simulator fit"),
        (simulator({"voice": 0.5}), None, 50, "walkaway swap --simulator own"),
        (simulator(), None, 10, 'conversations = "auto"'),
        (simulator(), None, 50, "Add more conversations"),
        (simulator(), "budget", 10, "[budget]"),
        (simulator(obstacles=["9% of buyers' probes were lost"]), None, 10, "--retry-lost"),
    ],
)
def test_the_next_step_fits_the_cause(result, ran_out, sampled, words):
    audit = SimpleNamespace(
        simulators={"own": result},
        provenance={"settings": {"simulators": {"own": {"kind": "persona", "model": "backbone"}}}},
        sample=SimpleNamespace(buyers=sampled, non_buyers=sampled),
        conversations=SimpleNamespace(buyers=50, non_buyers=50),
        growth=ran_out and SimpleNamespace(ran_out=ran_out),
        nightly=None,
    )
    assert words in next_step(audit, "own")


@pytest.mark.parametrize(
    ("result", "landed", "drafts", "is_advised"),
    [
        (simulator({"marginal_bias": -0.4}), 0.5, 1, True),
        (simulator({"tracking": 0.2}), 0.5, 1, True),
        (simulator(others={"tracking": "inconclusive"}), 0.5, 1, True),
        (simulator({"marginal_bias": -0.4}), 0.5, 8, False),
        (simulator({"marginal_bias": -0.4}), 0.9, 1, False),
        (simulator({"language": 0.5}, others={"tracking": "inconclusive"}), 0.5, 1, False),
        (simulator(others={"tracking": "inconclusive"}, obstacles=["9% of probes were lost"]), 0.5, 1, False),
    ],
)
def test_drafts_are_advised_where_missed_stages_can_explain_the_verdict(result, landed, drafts, is_advised):
    result.landing = SimpleNamespace(landed=Estimate(landed, landed - 0.05, landed + 0.05))
    entry = {"kind": "gated", "model": "backbone", "drafts": drafts}
    audit = SimpleNamespace(
        simulators={"own": result}, provenance={"settings": {"simulators": {"own": entry}}}
    )
    assert ("drafts = 8 under [simulators.own]" in next_step(audit, "own")) == is_advised
