"""Names, postal addresses, bank accounts and security codes. All are made up. What must go stands in «»."""

import re

import pytest

from walkaway.text.masking import Masker, mask

NAMES = [
    "My name is «Tendai Chikore».", "my name is «oluwaseun adeyemi» and i want it", "Hi, I'm «Will».",
    "hi im «priya»", "This is «Mark» from the shop", "Thanks «Siobhan»!", "«Jennifer» will pick it up",
    "Ask for Mr. «Nakagawa»", "my wife «Rosalind» likes it", "«Mark Davis» sent me",
    "ok «jennifer» see you", "Name: «Ana de la Cruz»", "See you then. - «Dmitri»", "«Zoltan» here, is it sold?",
    "Make the check out to «Mary-Beth O'Neil»", "It's «Laura»'s bike", "Sold to «John Q. Whitaker».",
    "tell «john smith» hello", "Me llamo «Xiomara Quispe»", "Ich heiße «Jürgen Oberhuber»",
    "«Grace Oyelaran» has the keys", "«Tendai» will come by",
    "Sounds good, «Tendai».",
    "Is this «Veronica»?", "It is for «Nkechi», she is six", "I'm «Hope Castellano».", "妻の«愛子»が行きます",
    "Dear «Ngozi», it is yours", "Best, «Anselm»", "You can call me «Bo»", "Hello «Bill», is it sold?",
    "I am «KEVIN BRANDT»", "Put it under «Kowalczyk» please", "The buyer is «Ikechukwu Nwosu».",
    "«田中»と申します。", "«山田太郎»です。", "«佐藤»様、ありがとうございます", "私の名前は«鈴木 花子»です",
    "«林»さんに渡してください",
    "«勅使河原»さんへ", "«ヤマダ　タロウ»と申します", "担当の«高橋»です", "我叫«王小明»", "«李»先生你好",
    "Everyone calls me «Augie».", "I write on behalf of «Folasade».", "Fine. surname is «brzezinski», sorry",
    "«松本彩香»です。", "妻の«由美子»が行きます", "娘の«さくら»ちゃん用です", "Ｍｙ ｎａｍｅ ｉｓ «Ｔｅｎｄａｉ»",
]  # fmt: skip
ADDRESSES = [
    "I live at «742 Evergreen Terrace, Springfield, IL 62704».", "come to «18 elm street» after 5",
    "Ship to «4410 N. Maple Ave Apt 3B, Tucson, AZ»", "«Flat 2, 19 Orchard Close, Leeds LS6 2QT»",
    "we're at «77 juniper way»", "My address is «950 Camino Real»", "«PO Box 1142, Reno, NV 89501»",
    "«310 W 52nd St, New York»", "it's «12 oak rd, fresno ca 93701» thanks", "my zip is «94110»",
    "«Lindenstraße 14, 10969 Berlin»", "«8 rue des Lilas, 75019 Paris»", "«Calle Mayor 12, Madrid»",
    "I am at «450 Sutter, Oakland»",
    "«5 Second Street» it is", "住所は«東京都渋谷区神南1-2-3 メゾン青葉201号室»です",
    "«〒150-0041» «横浜市中区山下町３丁目４番５号»まで",
    "«北京市朝阳区建国路88号»",
    "ok «176 mulberry lane» at 5", "Our farm is «5581 State Route 9».", "«千葉県船橋市本町6丁目»に住んでいます",
    "«高円寺南4丁目27-9»です", "on Ridgeley, house number «2574»",
]  # fmt: skip
ACCOUNTS = [
    "«DE89 3704 0044 0532 0130 00» is it", "pay «GB29NWBK60161331926819» now", "iban «de89370400440532013000»",
    "«NL00 ABNA 0417 1643 00»", "account number is «48213377»", "acct #«5521-0093»",
    "sort code «20-45-77», account «13370042»", "«48213377» is my account number",
    "My account at First National Bank is «7730412»", "my checking account, if you want to wire it, is «55120934»",
    "My bank details are «18-22-09 44817265»", "«04-00-04», account «81736650»", "記号«10180» 番号«73529641»",
    "普通 «1234567»", "口座番号は«7654321»です", "口座番号　«７２３１５６８»", "楽天銀行の口座で、«9947123»です",
    "Just transfer it, «73104258» is the number.",
]  # fmt: skip
CODES = [
    "CVV «123»", "the security code is «4821».", "cvc:«007»", "«381» on the back", "セキュリティコードは«123»です",
]  # fmt: skip
ORDINARY = [
    "Will you take $40?", "Hi, Will you take 40?", "May I see it in June?", "I'm interested", "Hi there, I'm Canadian",
    "It's a Toyota Sienna", "the Herman Miller chair", "This is Ikea", "Samsung Galaxy S7", "I'm in Berkeley",
    "Thanks Again", "the brand name is Trek", "Rose Gold, with a Mark II lens", "I can do 200 for the road bike",
    "a 500 GB Hard Drive", "4 Wheel Drive", "it is 5 minutes down the road", "a 2 bedroom place", "$300 on Main Street",
    "It is on Main Street", "I have 150000 in my account", "my account has $250000", "put it on my account for 120000",
    "the discount code is 150", "お客様、こちらの仕様です", "店員さんに聞きました", "皆さん、最高です",
    "3-4日で届きます", "お一人様3000円です",
    "[name] [address 2] [account] [code]", "Your name is [name].",
    "Order 48213377 is not in my account", "my account shows ORD-48213377", "I can transfer 1200-1500",
    "the bank took it on 03-04-2026", "振込は1250000円です", "it has 1 tennis court", "母の誕生日です", "千葉在住です",
    "nobody calls me back", "unblock me from T-mobile?", "娘の様子です",
    "the bank sent it 20260304", "I told Verizon and talked to Comcast", "a 2012 honda civic lane assist",
]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "placeholder"),
    [
        (text, f"[{kind}]")
        for kind, texts in {"name": NAMES, "address": ADDRESSES, "account": ACCOUNTS, "code": CODES}.items()
        for text in texts
    ],
)
def test_masks_the_detail_and_nothing_round_it(text, placeholder):
    masked = mask(re.sub("[«»]", "", text))
    assert masked == re.sub("«.*?»", placeholder, text)
    assert mask(masked) == masked


@pytest.mark.parametrize("text", ORDINARY)
def test_prices_products_and_places_stay(text):
    assert mask(text) == text


def masked_together(*turns, **fields):
    masker = Masker(turns)
    masker.know(fields)
    return list(map(masker.mask, turns))


def test_a_name_that_one_turn_gives_away_is_masked_in_all():
    assert masked_together(
        "Is it for you, tendai?", "Yes. My name is Tendai Brown", "A brown one, Brown?"
    ) == [
        "Is it for you, [name]?",
        "Yes. My name is [name]",
        "A brown one, [name]?",
    ]


@pytest.mark.parametrize(
    ("fields", "text", "masked"),
    [
        ({"first_name": "Zorvath"}, "zorvath wants two", "[name] wants two"),
        ({"name": "Will Power"}, "Will it do, Will?", "Will it do, [name]?"),
        ({"contact": "k.nakamura@example.com"}, "nakamura wants two", "[name] wants two"),
        ({"氏名": "山田花子"}, "山田の注文です", "[name]の注文です"),
        ({"product": {"name": "Zorvath"}}, "Zorvath is sold out", "Zorvath is sold out"),
    ],
)
def test_the_customers_own_fields_give_their_name(fields, text, masked):
    assert masked_together(text, **fields) == [masked]


@pytest.mark.parametrize(
    ("question", "answer", "masked"),
    [
        ("What's your name?", "Zorvath Quill", "[name]"),
        ("What's your name?", "why do you ask", "why do you ask"),
        ("お名前をお願いします", "権田原です", "[name]です"),
        ("And the security code?", "It's 381", "It's [code]"),
        ("Which account number?", "48213377", "[account]"),
        ("What would you pay?", "381", "381"),
    ],
)
def test_a_bare_answer_is_known_by_its_question(question, answer, masked):
    assert masked_together(question, answer) == [question, masked]


def test_a_private_field_is_masked_whole_and_a_field_to_slice_by_is_kept():
    fields = {
        "name": "Zorvath",
        "address": {"line1": "Rose Cottage"},
        "cvv": 123,
        "agent": "Sarah",
        "age": 54,
    }
    assert Masker().mask_fields(fields) == fields | {
        "name": "[name]",
        "address": {"line1": "[address]"},
        "cvv": "[code]",
    }


@pytest.mark.parametrize(
    "unit", ["Ann ", "my name is ", "1 Elm ", "bank 1234567 ", "account ", "田中さん", "市1-", "DE89 "]
)
def test_long_odd_text_is_scanned_to_its_end(unit):
    assert mask(unit * 3000 + "; CVV 123").endswith("; CVV [code]")
