"""A release did not record a callable's code, so its replies are asked for once more."""

from tests.builders import command
from tests.released.scenario import COMMANDS


def test_only_the_callable_is_asked_again_and_only_once(server):
    for asked in (["released_shop:customer, version 1"], []):
        usages = command(*COMMANDS["audit"], "--json").json["usage"]
        assert [usage["model"] for usage in usages if usage["made"]["calls"]] == asked
    assert not server.requests
