"""The values of `labels.reading`: the audit's own labels, and those of the checks on the perceiver."""

MAIN = "main"
SECOND = "second"
LOOK_AHEAD = "look_ahead"
