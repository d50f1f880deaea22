import pytest

from walkaway.text.language import detect_language, language_code, language_name

INFORMAL_ENGLISH = [
    "hi\nhello\nok", "yo\nsup\nnm u", "lol ok\nhaha\nk thx bye", "hiya\nhi hun\nprice?", "nah im good",
    "Hi Giuseppe\nHi Maria\nok ok", "u got a promo code or na", "HELLO??? ANYONE THERE", "hmmmm okkkk sooooo",
    "Hola! How can I help?\njust looking", "premium plan\nannual\nvisa", "info pls\n$29/mo\nmeh",
    "Do you sell the 抹茶 flavour as well?", "hi\nHi! Need a quote?\nya 4 my dalmatian",
    "ok cool\nok\nok cool", "hi there\nhi\nno idea", "Good morning\nmorning\nno ta",
]  # fmt: skip


@pytest.mark.parametrize("text", INFORMAL_ENGLISH)
def test_informal_english_is_never_another_language(text):
    assert detect_language(text) in ("en", "und")


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", "Hello, what brings you here today?\nI was wondering about the yearly plan."),
        ("es", "Hola, ¿en qué puedo ayudarte?\nquería saber cuánto cuesta el curso"),
        ("es", "hola buenas\nHola, dime\ncuanto cuesta el plan premium"),
        ("de", "Hallo, wie kann ich helfen?\nwas kostet das Abo im Monat"),
        ("fr", "Bonjour !\nsalut, c'est combien par mois ?"),
        ("pt", "Olá, tudo bem?\noi, quanto custa o plano? não achei no site"),
        ("it", "Buongiorno, come posso aiutarla?\nvorrei sapere quanto costa"),
        ("ru", "Здравствуйте!\nсколько стоит подписка?"),
        ("ko", "안녕하세요, 가격이 얼마예요?"),
        ("ja", "こんにちは"),
        ("ja", "SoundPebble Wireless Pro Maxの価格は？"),
        ("ja", "ｲﾔﾎﾝ ｸﾀﾞｻｲ"),
        ("zh", "你好\n请问 SoundPebble Wireless Pro 多少钱？"),
        ("zh", "請問這個方案一個月多少錢？"),
    ],
)
def test_ordinary_chats_are_recognised(code, text):
    assert detect_language(text) == code


@pytest.mark.parametrize(
    "text", ["", " \n", "ok", "👍👍", "12 345", "[email] [phone] https://example.com/de"]
)
def test_too_little_text_is_undetermined(text):
    assert detect_language(text) == "und"


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        ("en", ["en", "en-US", "EN", " English ", "eng", "en_GB.UTF-8", "English (US)", "US English"]),
        ("ja", ["ja_JP", "jpn", "Japanese", "日本語"]),
        ("zh", ["zh-Hans", "zh_TW", "cmn", "Simplified Chinese"]),
        ("de", ["ger", "deu", "Deutsch"]),
        ("pt", ["pt-BR", "Brazilian Portuguese"]),
        ("no", ["nb", "nn-NO", "norsk"]),
        ("tl", ["fil", "Tagalog"]),
        ("bn", ["Bengali", "Bangla"]),
        ("gsw", ["gsw-FR"]),
        ("und", ["", "und", "unknown", "n/a"]),
    ],
)
def test_declared_languages_are_normalised(code, spellings):
    assert {language_code(spelling) for spelling in spellings} == {code}


def test_names_read_well_after_the_word_in():
    names = [language_name(code) for code in ("ja", "en-US", "bn", "gsw", "und")]
    assert names == ["Japanese", "English", "Bengali", "gsw", "the conversation's language"]
