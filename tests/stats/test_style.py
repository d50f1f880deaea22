import pandas as pd
import pytest

from walkaway.stats.style import DIMENSIONS, compare_style
from walkaway.stats.style_features import conversation_features, turn_features
from walkaway.text.words import count_words

# Model-labelled: English, Japanese, Chinese.
EXAMPLES = {
    "polite": ("Thanks a lot", "ありがとうございます", "谢谢你"),
    "acknowledgement": ("OK, got it!", "はい、わかりました。", "嗯嗯，好的！"),
    "agent_like": ("Feel free to ask", "お気軽にどうぞ", "很高兴为您服务"),
    "hedge": ("I don’t know", "たぶん買います", "也许会买"),
    "certainty": ("Well, definitely", "絶対に買います", "我一定买"),
    "pushback": ("That's not true", "それは違います", "不是这样的"),
    "clarifying_question": ("What do you mean?", "どういう意味？", "什麼意思？"),
    "information_question": ("How much is it?", "いくら？", "多少钱？"),
    "upset": ("This is ridiculous", "最悪です", "太离谱了"),
    "blame": ("It is your fault", "詐欺でしょう", "你们是骗子"),
    "change_of_plan": ("Never mind", "やっぱりやめます", "算了吧"),
}


def compared(rows):
    columns = ["conversation_id", "language", "real_text", "simulated_text"]
    style = compare_style(pd.DataFrame(rows, columns=columns).assign(has_left=False))
    return style, {feature.name: feature for part in style.dimensions for feature in part.features}


@pytest.mark.parametrize("feature", EXAMPLES)
def test_each_word_list_finds_its_example_and_spares_a_plain_turn(feature):
    plain = ("Okay so my mighty dog pleased her", "はい、サーバーは東京にあります", "好多人申请了这个")
    for language, example, other in zip(("en", "ja", "zh"), EXAMPLES[feature], plain, strict=True):
        assert (turn_features(example, language)[feature], turn_features(other, language)[feature]) == (1, 0)


@pytest.mark.parametrize(
    ("text", "language", "words"),
    [
        ("I don't have $1,200.", "en", 4),
        ("料金プランを教えて", "ja", 5),
        ("这个Pro套餐太贵了。", "zh", 7),
        ("。！", "zh", 0),
    ],
)
def test_words_are_counted_with_or_without_spaces(text, language, words):
    assert count_words(text, language) == words


def test_full_width_forms_count_and_lookalikes_do_not():
    assert turn_features("注文はＡＢ１２３４５です――[email]", "ja")["identifiers"] == 2
    assert turn_features("太贵——不买", "zh")["dash"] == 1
    found = turn_features("サーバーは3–5台で12000円", "ja")
    assert (found["dash"], found["identifiers"]) == (0, 0)


def test_conversations_count_alike_however_many_probes_they_have():
    style, features = compared(
        [*[("a", "en", "Thanks", "Thanks")] * 3, ("b", "en", "No", "Thanks"), ("b", "en", None, "No")]
    )
    polite = features["polite"]
    assert (polite.real, polite.simulated, polite.score) == pytest.approx((0.5, 1, 2 / 3))
    assert style.parts_used == ["D1 style", "D2 information"]
    assert style.score == pytest.approx((100 * (2 / 3 + 1) / 2 + 100) / 2)  # polite and short; words


def test_a_language_with_no_word_list_is_unmeasured_and_dilutes_nothing():
    german = ("a", "de", "Danke", "Vielen Dank")
    features = compared([german])[1]
    assert (features["polite"].score, features["polite"].why_unmeasured) == (
        None,
        "no word list for the language",
    )
    assert features["words"].score == pytest.approx(2 / 3)
    assert compared([german, ("b", "en", "Thanks", "Thanks")])[1]["polite"].real == 1


@pytest.mark.parametrize(("upset", "score"), [(1, None), (5, 0)])
def test_a_stray_word_does_not_score_a_dimension(upset, score):
    style, _ = compared([(number, "en", "Awful" if number < upset else "No", "No") for number in range(200)])
    assert style.dimensions[-1].score == score


def test_a_whole_transcript_gives_every_feature():
    found = conversation_features(["I need a plan", "ok", "yes I need a"], "en", is_whole=True)
    assert set(found) == {name for names in DIMENSIONS.values() for name in names}
    assert (found["opening_words"], found["front_loading"], found["repeated_trigram"]) == (4, 5 / 9, 1)


def test_no_turns_give_no_score():
    style, _ = compared([])
    assert (style.score, style.parts_used) == (None, [])
