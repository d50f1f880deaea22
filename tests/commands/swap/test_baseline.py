from walkaway.commands.swap.baseline import _changes
from walkaway.core.settings.root import Settings


def provenance(**simulator):
    model = {"identity": "i", "prompts": {}}
    settings = Settings(simulators={"a": simulator}).model_dump(mode="json", exclude_none=True)
    return {"settings": settings, "simulators": {"a": model}, "perceiver": model}


def test_a_key_that_the_stored_run_lacks_takes_its_default():
    then = provenance()
    del then["settings"]["simulators"]["a"]["max_tokens"]
    assert list(_changes(then, provenance(), "a")) == []
    assert list(_changes(then, provenance(max_tokens=9), "a")) == ["simulators.a.max_tokens changed"]


def test_a_change_of_kind_is_named_with_the_keys_that_only_one_kind_has():
    gated, persona = provenance(kind="gated", tries=2), provenance()
    for then, now in [(gated, persona), (persona, gated)]:
        assert list(_changes(then, now, "a")) == ["simulators.a.kind changed", "simulators.a.tries changed"]
