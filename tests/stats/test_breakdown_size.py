"""How often the breakdowns flag something by chance. Run as a module, it prints the rates in the docs."""

import gc

import pandas as pd

from tests.stats.made_pairs import made_pairs
from walkaway.stats.bootstrap import Resampler
from walkaway.stats.slices import by_slice
from walkaway.stats.tactics import by_tactic


def flags(frame):
    resampler = Resampler(frame, resamples=1)
    shares = {
        (tactic.name, stage): getattr(tactic, stage)
        for tactic in by_tactic(frame, resampler).tactics
        for stage in ("resisting", "considering")
    }
    slices = {found.field: found for found in by_slice(frame, resampler).slices}
    tests = [test for found in slices.values() for test in (found.bias_test, found.interaction_test) if test]
    interaction = slices["region"].interaction_test
    return {
        "any tactic": any(share.flag for share in shares.values()),
        "any tactic, by Fisher": min(share.fisher_p for share in shares.values()) < 0.05 / len(shares),
        "any slice": any(test.is_flagged for test in tests),
        "pitch": any(share.flag for (name, _), share in shares.items() if name == "pitch"),
        "Δ by region": bool(interaction and interaction.is_flagged),
    }


def flag_rates(audits, customers, shift=None):
    # statsmodels collects garbage in each Holm correction, which is slow unless old objects are set aside.
    gc.freeze()
    try:
        return pd.DataFrame(flags(made_pairs(seed, customers, shift)) for seed in range(audits)).mean()
    finally:
        gc.unfreeze()


def planted(rows):
    return 1.0 * (rows["tactic"] == "pitch") + ((rows["region"] == "south") & ~rows["is_buyer"])


def test_repeat_customers_mislead_fisher_but_not_the_flags():
    rates = flag_rates(50, customers=150)
    assert rates["any tactic"] <= 0.1
    assert rates["any slice"] <= 0.1
    assert rates["any tactic, by Fisher"] > 0.3


if __name__ == "__main__":
    print("No effect", flag_rates(200, 150), "Planted", flag_rates(40, 400, planted), sep="\n")
