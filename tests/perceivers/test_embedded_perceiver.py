import asyncio

import pytest

from walkaway.core.errors import InputError
from walkaway.core.turns import STAGES, Label, Turn
from walkaway.llm.calls import CallFailed, Reply
from walkaway.perceivers import embedded_perceiver, head
from walkaway.perceivers.bundled_examples import read_examples
from walkaway.perceivers.embedded_perceiver import EmbeddedPerceiver, stage_request
from walkaway.store.weights import fetch
from walkaway.text import encoder
from walkaway.text.encoder import DEFAULT_ENCODER, GRAPH_FILES, TOKENIZER_FILE

PITCH = "Our piano lessons come with a teacher of your own and a practice app."
RAMBLE = "We had the painters in all week and my sister came to stay with her two dogs. " * 20
TURNS = [
    ("resisting", "No thank you, I really have no use for piano lessons."),
    ("resisting", "I'll have a think and come back to you some other time"),
    ("resisting", "Eighty a month? Forget it, that's far too much."),
    ("resisting", "It sounds great. I won't be joining, though. Have a nice day!"),
    ("exploring", "hey, good afternoon! hows things"),
    ("exploring", "It's freezing here today, is it cold where you live?"),
    ("engaging", "Oh interesting, what does the practice app do?"),
    ("engaging", "I played as a kid and have always wanted to pick it up again."),
    ("considering", "what do the lessons cost, and can i pay monthly"),
    ("considering", "Hello! Would I get a refund if I stopped halfway?"),
    ("deciding", "Great, put me down for the Tuesday slot, I'll pay today."),
    ("deciding", "I wasn't sure at first. But okay, I'll buy the ten lessons."),
]
AGENT_TURNS = [
    ("rapport", "Hello there, lovely to meet you! How has your week been?"),
    ("probe", "Have you ever played an instrument before?"),
    ("pitch", PITCH),
    ("handle-objection", "I know it sounds like a lot of money, but it's cheaper than a private teacher."),
    ("push-close", "Shall I book your first lesson and take payment now?"),
    ("reassure", "Don't worry, you get a full refund if you're not happy."),
]


@pytest.fixture(scope="module")
def perceiver():
    return EmbeddedPerceiver()


def label(perceiver, text, agent=PITCH, ask=None, later=()):
    return asyncio.run(perceiver.label([Turn("agent", agent)], text, ask or perceiver.model.complete, later))


@pytest.mark.parametrize(("stage", "text"), TURNS)
def test_labels_the_stage_and_nothing_else(perceiver, stage, text):
    assert label(perceiver, text) == Label(stage=stage)


@pytest.mark.parametrize(("tactic", "text"), AGENT_TURNS)
def test_labels_the_tactic(perceiver, tactic, text):
    assert asyncio.run(perceiver.tactic([Turn("agent", text)], perceiver.model.complete)) == tactic


@pytest.mark.parametrize(
    ("agent", "text", "stage"),
    [
        ("It's a fine piano. Shall I put the order through?", "yes", "deciding"),
        ("It's a fine piano. Shall I put the order through?", "no", "resisting"),
        ("Would you like to hear more about the lessons?", "yes", "engaging"),
        ("Would you like to hear more about the lessons?", "no", "resisting"),
        ("Have you had lessons before?", "no", "engaging"),
        ("Hi! Having a good morning?", "yes", "exploring"),
        ("What sort of budget do you have?", "$60", "considering"),
        ("How much shall I put you down for?", "$60", "deciding"),
        ("How much shall I put you down for?", "$0", "resisting"),
        ("Shall I sign you up?", "I'll think about it", "resisting"),
        ("Shall I sign you up?", "I'm busy", "resisting"),
        ("Shall I sign you up?", "I'm good", "resisting"),
        ("How are you?", "I'm good", "exploring"),
        ("How are you?", "fine", "exploring"),
        ("Shall I book it?", "fine", "deciding"),
        ("I can do $600.", "$500 is my final offer", "considering"),
        ("ピアノのレッスンにお申し込みになりますか。", "検討します", "resisting"),
        ("楽譜もお付けしましょうか。", "大丈夫です", "resisting"),
        ("ピアノのレッスンにお申し込みになりますか。", "はい、お願いします", "deciding"),
        ("那我帮您把钢琴课报上了？", "我再考虑一下", "resisting"),
        ("那我帮您把钢琴课报上了？", "好的", "deciding"),
        ("Soll ich Sie für den Kurs anmelden?", "Nein danke, ich habe kein Interesse.", "resisting"),
        ("¿Quiere que le inscriba en el curso?", "¿Cuánto cuesta al mes?", "considering"),
    ],
)
def test_a_reply_is_read_with_the_question_and_in_its_language(perceiver, agent, text, stage):
    assert label(perceiver, text, agent).stage == stage


@pytest.mark.parametrize(
    ("stage", "text"),
    [
        ("deciding", RAMBLE + "Anyway, sign me up, I'll pay now."),
        ("resisting", RAMBLE + "Anyway, I'm not interested, thanks."),
        ("resisting", "I'm not interested, thanks. " + RAMBLE),
        ("deciding", RAMBLE.replace(".", "").lower() + "anyway sign me up ill pay now"),
    ],
    ids=["commits-last", "refuses-last", "refuses-first", "unpunctuated"],
)
def test_a_decision_is_found_in_a_long_turn(perceiver, stage, text):
    assert label(perceiver, text).stage == stage


@pytest.mark.parametrize(
    "text", ["...", "👍", "x" * 5000, "a/" * 5000], ids=["dots", "emoji", "word", "tokens"]
)
def test_odd_text_gets_a_stage(perceiver, text):
    assert label(perceiver, text, agent="").stage in STAGES


def test_a_label_does_not_depend_on_other_calls(perceiver):
    async def together(texts):
        prefix = [Turn("agent", PITCH)]
        return await asyncio.gather(
            *(perceiver.label(prefix, text, perceiver.model.complete) for text in texts)
        )

    texts = [text for _, text in TURNS]
    assert asyncio.run(together(texts[::-1]))[::-1] == [label(perceiver, text) for text in texts]


def test_cached_replies_need_no_weights_and_later_turns_change_no_request(tmp_path):
    requests = []

    async def cached(request):
        requests.append(request)
        return Reply(content='{"stage": "deciding"}')

    unloadable = EmbeddedPerceiver(str(tmp_path / "absent"))
    assert label(unloadable, "ok", ask=cached).stage == "deciding"
    label(unloadable, "ok", ask=cached, later=[Turn("agent", "Thanks for paying!")])
    assert requests[0] == requests[1]


def test_empty_text_is_a_missing_label(perceiver):
    assert label(perceiver, " \n") == Label(lost_reason="empty")
    assert asyncio.run(perceiver.tactic([], perceiver.model.complete)) is None


def test_a_failed_call_is_a_missing_label(perceiver):
    async def failing(request):
        raise CallFailed

    assert label(perceiver, "ok", ask=failing) == Label(lost_reason="call_failed")


def test_identity_follows_the_weights_and_not_their_place(tmp_path):
    files = [TOKENIZER_FILE, GRAPH_FILES[0]]
    source = fetch(DEFAULT_ENCODER, files)
    first, second = tmp_path / "first", tmp_path / "second"
    for folder in (first, second):
        (folder / "onnx").mkdir(parents=True)
        for name in files:
            (folder / name).symlink_to(source / name)
    model = EmbeddedPerceiver(str(first)).model
    assert EmbeddedPerceiver(str(second)).model.identity == model.identity
    assert str(tmp_path) not in model.description

    (second / GRAPH_FILES[0]).unlink()
    (second / GRAPH_FILES[0]).write_bytes(b"other weights")
    assert EmbeddedPerceiver(str(second)).model.identity != model.identity


@pytest.mark.parametrize(("name", "value"), [("HEAD_VERSION", 0), ("examples_digest", lambda: "edited")])
def test_identity_follows_the_head_and_the_examples(perceiver, monkeypatch, name, value):
    before = perceiver.model.identity
    monkeypatch.setattr(embedded_perceiver, name, value)
    assert EmbeddedPerceiver().model.identity != before


def test_a_folder_without_an_encoder_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="lacks"):
        label(EmbeddedPerceiver(str(tmp_path)), "hello")


@pytest.mark.parametrize(
    ("has_tokenizer", "message"), [(False, "not a tokenizer"), (True, "not an ONNX model")]
)
def test_a_damaged_file_is_bad_input(tmp_path, has_tokenizer, message):
    tokenizer = fetch(DEFAULT_ENCODER, [TOKENIZER_FILE]) / TOKENIZER_FILE
    (tmp_path / TOKENIZER_FILE).write_bytes(tokenizer.read_bytes() if has_tokenizer else b"{}")
    (tmp_path / "model.onnx").write_bytes(b"not a graph")
    with pytest.raises(InputError, match=message):
        label(EmbeddedPerceiver(str(tmp_path)), "hello")


@pytest.mark.parametrize(
    ("agent", "text", "head_name"),
    [
        ("Hi", "ok", "en"),
        ("Shall I book the sushi class for you and your friend?", "yes, the 寿司 one", "en"),
        ("本日お申し込みになりますか。", "OK", "ja"),
        ("Hi", "すみません、料金を教えてください。", "ja"),
        ("今天要为您开通吗？", "ok", "zh"),
        ("Soll ich Sie heute für den Kurs anmelden?", "ja", "other"),
    ],
)
def test_the_whole_exchange_chooses_the_head(agent, text, head_name):
    assert stage_request([Turn("agent", agent)], text).messages[0]["content"] == head_name


def test_english_needs_no_other_encoder_and_no_second_fit(perceiver, monkeypatch):
    expected, fetched = label(perceiver, "no thanks"), set()
    monkeypatch.setattr(encoder, "fetch", lambda name, files: fetched.add(name) or fetch(name, files))
    monkeypatch.setattr(head.Head, "fit", lambda _: pytest.fail("fitted again"))
    another = EmbeddedPerceiver()
    assert another.model.identity == perceiver.model.identity
    assert label(another, "no thanks") == expected
    assert fetched == {DEFAULT_ENCODER}


def test_a_named_encoder_must_be_multilingual_to_read_japanese():
    exchange = ("今回はやめておきます。", "お申し込みになりますか。")
    assert label(EmbeddedPerceiver(encoder.MULTILINGUAL_ENCODER), *exchange).stage == "resisting"
    with pytest.raises(InputError, match="not multilingual"):
        label(EmbeddedPerceiver(DEFAULT_ENCODER), *exchange)


def test_an_encoder_that_cannot_be_converted_is_bad_input(tmp_path):
    (tmp_path / TOKENIZER_FILE).symlink_to(fetch(DEFAULT_ENCODER, [TOKENIZER_FILE]) / TOKENIZER_FILE)
    (tmp_path / "config.json").write_text('{"model_type": "t5", "hidden_act": "relu"}')
    (tmp_path / "model.safetensors").write_bytes(b"")
    with pytest.raises(InputError, match="not a plain BERT encoder"):
        label(EmbeddedPerceiver(str(tmp_path)), "hello")


def test_the_turns_tested_here_are_not_examples():
    agent, customer = read_examples("en")
    assert not {one.text for one in agent + customer} & {text for _, text in TURNS + AGENT_TURNS}
