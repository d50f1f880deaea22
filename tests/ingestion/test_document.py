from pathlib import Path

import pytest

from walkaway import InputError
from walkaway.ingestion.document import Document

HEADER = "conversation_id,role,content\r\n"
JAPANESE = "いらっしゃいませ、何かお探しですか|値段を知りたいです|ありがとうございます。少し考えてみます"
RUSSIAN = "Здравствуйте, чем могу помочь?|Хочу узнать цену|Спасибо, я подумаю"
TURKISH = "Merhaba, size nasıl yardımcı olabilirim?|Fiyatı öğrenmek istiyorum|Teşekkürler, biraz düşüneceğim"
CHATS = [
    ("cp1254", TURKISH),
    ("cp1250", "Dzień dobry, w czym mogę pomóc?|Chciałbym poznać cenę|Dziękuję, muszę się zastanowić"),
    ("cp1250", "Dobrý den, jak vám mohu pomoci?|Chtěl bych znát cenu|Děkuji, ještě si to rozmyslím"),
    ("cp1251", RUSSIAN),
    ("koi8-r", RUSSIAN),
    ("cp1252", "It costs £20 a month|I’m not sure|Ask for José at the café"),
    ("cp1252", "Søren called|It is 20° here"),
    ("cp1252", "Ich möchte den Preis wissen|Das wären 49 €|Viele Grüße"),
    ("cp1253", "Γεια σας, πώς μπορώ να βοηθήσω;|Θέλω να μάθω την τιμή|Ευχαριστώ, θα το σκεφτώ"),
    ("cp1255", "שלום, איך אפשר לעזור?|אני רוצה לדעת את המחיר|תודה, אחשוב על זה"),
    ("cp1256", "مرحبا، كيف يمكنني مساعدتك؟|أريد معرفة السعر|شكرا، سأفكر في الأمر"),
    ("cp1257", "Laba diena, kuo galiu padėti?|Norėčiau sužinoti kainą|Ačiū, dar pagalvosiu"),
    ("cp874", "สวัสดีค่ะ มีอะไรให้ช่วยไหม|อยากทราบราคาครับ|ขอบคุณ ขอคิดดูก่อน"),
    ("gbk", "您好，请问有什么可以帮您|我想问一下价格|太贵了"),
    ("big5", "您好，請問有什麼可以幫您|我想問一下價格|太貴了"),
    ("euc-kr", "안녕하세요, 무엇을 도와드릴까요?|가격을 알고 싶어요|너무 비싸요"),
    *((encoding, JAPANESE) for encoding in ("cp932", "euc-jp", "utf-16", "utf-16-le", "utf-16-be", "utf-32")),
    ("utf-16-le", "Hello|Nothing but ASCII"),
]


def as_csv(chat):
    return HEADER + "".join(f'c1,user,"{text}"\r\n' for text in chat.split("|"))


def read(content, stated=None):
    Path("t.csv").write_bytes(content)
    return "".join(Document("t.csv", Path("t.csv"), stated).lines())


@pytest.mark.parametrize(("encoding", "chat"), CHATS, ids=[encoding for encoding, _ in CHATS])
def test_a_small_file_is_read_in_the_encoding_that_it_was_saved_in(encoding, chat):
    assert read(as_csv(chat).encode(encoding)) == as_csv(chat)


@pytest.mark.parametrize(("encoding", "chat"), [("utf-8", TURKISH), ("cp1254", TURKISH), ("cp932", JAPANESE)])
def test_the_only_text_beyond_ascii_may_come_late(encoding, chat):
    text = HEADER + "c0,user,How much is the yearly plan?\r\n" * 100_000 + as_csv(chat)
    assert read(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "chat",
    ['<meta charset="koi8-r"> café', "+AGEAYgBj- ~{<:Ky2;S{#,NpJ)l6HK!#~}", "\x1b$B$3$s\x1b(B", "a\0b é"],
)
def test_valid_utf8_is_utf8_whatever_it_quotes(chat):
    assert read(as_csv(chat).encode()) == as_csv(chat)


@pytest.mark.parametrize("chat", [TURKISH, RUSSIAN, JAPANESE, "café"])
def test_one_damaged_byte_in_utf8_is_refused_with_its_line(chat):
    with pytest.raises(InputError, match="line 2: not utf-8"):
        read(as_csv(chat).encode().replace(b"user", b"us\xe9r", 1))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_byte_order_mark_outranks_the_setting(encoding):
    assert read(as_csv(JAPANESE).encode(encoding), "cp932") == as_csv(JAPANESE)


def test_text_too_short_to_tell_is_refused_and_the_setting_reads_it():
    text = as_csv("ちょっと高いですね")
    with pytest.raises(InputError, match=r"line 2: .*encoding ="):
        read(text.encode("cp932"))
    assert read(text.encode("cp932"), "cp932") == text
