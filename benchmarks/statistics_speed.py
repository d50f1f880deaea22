"""The permutation test and the bootstrap against SciPy's own, on the same conversations.

python -m benchmarks.statistics_speed
"""

import time
import tracemalloc

import numpy as np
import pandas as pd
from scipy import stats

from walkaway.stats.bootstrap import RESAMPLES, Estimate, Resampler
from walkaway.stats.groups import group_means
from walkaway.stats.significance import SHUFFLES, permutation_p


def conversations(count: int) -> pd.DataFrame:
    """Each value is the mean of one to three differences in depth, as in an audit."""
    random = np.random.default_rng(0)
    probes = random.integers(1, 4, count)
    values = (random.binomial(4 * probes, 0.5) - random.binomial(4 * probes, 0.5)) / probes
    ids = [f"c{number}" for number in range(count)]
    return pd.DataFrame(
        {"conversation_id": ids, "customer_id": None, "is_buyer": np.arange(count) % 2 == 0, "value": values}
    )


def our_test(frame: pd.DataFrame) -> object:
    return permutation_p(frame["value"].to_numpy(), frame["is_buyer"].to_numpy())


def our_interval(frame: pd.DataFrame) -> object:
    return Estimate.of(group_means(frame, frame["value"], Resampler(frame)).delta)


def their_arguments(frame: pd.DataFrame) -> tuple:
    groups = [frame.loc[frame["is_buyer"] == outcome, "value"].to_numpy() for outcome in (False, True)]
    return groups, lambda first, second, axis: first.mean(axis) - second.mean(axis)


def their_test(frame: pd.DataFrame) -> object:
    return stats.permutation_test(
        *their_arguments(frame), alternative="greater", n_resamples=SHUFFLES, rng=0
    ).pvalue


def their_interval(frame: pd.DataFrame) -> object:
    return stats.bootstrap(
        *their_arguments(frame), method="percentile", n_resamples=RESAMPLES, rng=0
    ).confidence_interval


def seconds(function, frame: pd.DataFrame) -> float:
    times = []
    for _ in range(3):
        started = time.perf_counter()
        function(frame)
        times.append(time.perf_counter() - started)
    return min(times)


def main() -> None:
    frame = conversations(3000)
    times = {"permutation test": (our_test, their_test), "bootstrap": (our_interval, their_interval)}
    measured = {
        name: np.array([seconds(function, frame) for function in pair]) for name, pair in times.items()
    }
    for name, (ours, theirs) in {**measured, "both": sum(measured.values())}.items():
        print(
            f"3,000 conversations, {name}: {ours:.3f} s, SciPy {theirs:.3f} s, {theirs / ours:.1f} times as fast"
        )

    frame = conversations(100_000)
    tracemalloc.start()
    our_test(frame)
    our_interval(frame)
    print(f"100,000 conversations: at most {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB allocated")


if __name__ == "__main__":
    main()
