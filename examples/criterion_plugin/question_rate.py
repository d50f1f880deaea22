"""A criterion for walkaway. Install this folder, and set `question_rate = 0.1` under `[criteria]`."""

from walkaway import Criterion


def asks(texts):
    return texts.str.contains("[?？]").astype(float)


def measure(probes):
    replies = probes.replies
    return probes.mean(asks(replies["simulated_text"]) - asks(replies["real_text"]))


CRITERION = Criterion(
    description="Simulated customers ask questions as often as real ones.", measure=measure, unit="points"
)
