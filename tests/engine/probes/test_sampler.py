import pytest

from tests.builders import at, chat, in_run, loaded, sample
from walkaway import InputError
from walkaway.engine.probes.probe import probe_ids_of, read_probes
from walkaway.store.data_checks import check_probes

NO_SPOT = "[probes]\nspot = 0\n"


def probes_of(chats, settings=NO_SPOT, workspace="workspace"):
    with loaded(chats, settings=settings, workspace=workspace) as context:
        sample(in_run(context))
        check_probes(context.store, context.settings, "run")
        return list(read_probes(context.store, probe_ids_of(context.store, "run")).values())


@pytest.mark.parametrize(
    ("turns", "probed"), [(3, [2, 3]), (4, [2, 3, 4]), (10, [3, 6, 9]), (11, [4, 7, 10])]
)
def test_probed_turns_follow_the_positions(turns, probed):
    assert [probe.customer_turn for probe in probes_of([chat("a", turns, paid=True)])] == probed


def test_positions_on_one_turn_make_one_probe():
    probes = probes_of([chat("a", 4, paid=True)], f"{NO_SPOT}positions = [60, 70, 100]")
    assert [probe.customer_turn for probe in probes] == [3, 4]


@pytest.mark.parametrize("opening", [0, 1])
def test_the_prefix_is_all_that_came_before_the_turn(opening):
    conversation = chat("a", 3, paid=True)
    del conversation["messages"][:opening]
    texts = [message["content"] for message in conversation["messages"]]
    last = probes_of([conversation])[-1]
    assert [*(turn.text for turn in last.situation.prefix), last.real_text] == texts


def test_the_sample_is_balanced_and_new_logs_disturb_it_little():
    def sampled(count, workspace, seed=0):
        chats = [chat(f"c{number}", 3, paid=number % 4 == 0) for number in range(count)]
        settings = f"{NO_SPOT}[sample]\nconversations = 40\nseed = {seed}"
        return {int(probe.conversation_id[1:]) for probe in probes_of(chats, settings, workspace)}

    before, after = sampled(200, "before"), sampled(220, "after")
    assert (len(before), sum(number % 4 == 0 for number in before)) == (40, 20)
    assert all(number >= 200 for number in after - before)
    assert sampled(200, "reseeded", seed=1) != before


def test_only_listed_profile_fields_are_shown_and_all_is_masked():
    conversation = chat(
        "a", 3, paid=True, profile={"age": "54", "contact": "ann@example.com", "total_spent": 90}
    )
    for message in conversation["messages"]:
        message["content"] = "Is it $1,299.00 on 2026-03-01? Write to ann@example.com or call +1 415 555 0134"
    probe = probes_of([conversation], f'{NO_SPOT}[profile]\nfields = ["age", "contact"]')[0]
    assert probe.situation.profile == {"age": 54, "contact": "[email]"}
    assert probe.real_text == "Is it $1,299.00 on 2026-03-01? Write to [email] or call [phone]"
    assert {turn.text for turn in probe.situation.prefix} == {probe.real_text}


def test_a_misspelt_profile_field_is_an_error():
    with pytest.raises(InputError, match="lists aeg"):
        probes_of([chat("a", paid=True, profile={"age": 54})], '[profile]\nfields = ["aeg"]')


def test_spot_probes_cover_short_chats_and_exits_but_not_an_ending_made_by_the_cut():
    silent = chat("silent", 2)
    del silent["messages"][-1]
    chats = [chat("long", 6), silent, chat("cut", 5, paid_at=at(7))]
    with loaded(chats, settings="[probes]\nspot = 2") as context:
        sample(in_run(context))
        check_probes(context.store, context.settings, "run")
        spots = context.store.execute(
            "select conversation_id, count(*), sum(spot_weight), count(*) filter (real_text is null) "
            "from run_probes join probes using (probe_id) where spot_weight > 0 group by all order by all"
        ).fetchall()
    assert spots == [("cut", 2, 2, 0), ("long", 2, 5, 0), ("silent", 1, 1, 1)]


def spots_of(chats, most=4000):
    """Those of a growing audit that are no position probes."""
    settings = f'[probes]\npositions = [100]\n[sample]\nconversations = "auto"\nmax_conversations = {most}'
    with loaded(chats, settings=settings, workspace=f"workspace{most}") as context:
        sample(in_run(context))
        check_probes(context.store, context.settings, "run")
        return context.store.execute(
            "select conversation_id, customer_turn, spot_weight from run_probes join probes using (probe_id) "
            "where positions = []"
        ).df()


def test_a_growing_audit_gives_every_turn_one_chance_and_keeps_its_probes_as_it_grows():
    # Beside the first turn and the position probe, half have 3 turns and half have 9. So one in three is drawn.
    chats = [chat(f"c{n}", 11 if n % 2 else 5, paid=n % 4 < 2) for n in range(40)]
    spots, fewer = spots_of(chats), spots_of(chats, most=10)
    assert set(spots["spot_weight"]) == {3}
    assert spots.groupby("conversation_id").size().to_dict() == {
        f"c{n}": 3 if n % 2 else 1 for n in range(40)
    }
    assert 0 < len(fewer) == len(fewer.merge(spots))


def test_fractions_of_a_probe_add_up_and_an_endless_chat_does_not_take_them_all():
    chats = [chat(f"c{n}", 5, paid=n % 2 == 0) for n in range(200)] + [chat("endless", 502, paid=False)]
    spots = spots_of(chats)
    is_endless = spots["conversation_id"] == "endless"
    assert spots.loc[is_endless, "spot_weight"].tolist() == [50] * 10
    assert set(spots[~is_endless].groupby("conversation_id").size()) == {1, 2}
    assert spots.loc[~is_endless, "spot_weight"].sum() == pytest.approx(200 * 3, rel=0.05)
