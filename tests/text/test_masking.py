import phonenumbers
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from walkaway.text.masking import mask, mask_value

quick = settings(derandomize=True, max_examples=200, deadline=None, database=None)

EMAILS = [
    "ann@example.com", "Ann.O'Neil+offers@mail.example.co.uk", "josé@example.com",
    "ｔａｒｏ＠ｅｘａｍｐｌｅ．ｊｐ", "13812345678@example.cn",
]  # fmt: skip
PHONES = [
    "415-555-0132", "(415) 555-0132", "415.555.0132", "4155550132", "1-800-555-0199", "+1 415 555 0132",
    "+1 (415) 555-0132", "+14155550132", "555-0132", "555-0100", "867-5309", "123-456-7890",
    "020 7946 0958", "07700 900123", "+44 (0)20 7946 0958", "(020) 7946 0958", "0044 7700 900123",
    "06 39 98 12 34", "06.39.98.12.34", "06-39-98-12-34", "+33 6 39 98 12 34", "030/23125 123",
    "+49 30 23125123", "0171 3920012", "612 345 678", "612 34 56 78", "347 1234567", "(11) 91234-5678",
    "090-1234-5678", "03-1234-5678", "03(1234)5678", "09012345678", "0120-123-456",
    "０９０－１２３４－５６７８", "０９０ー１２３４ー５６７８", "+81 90-1234-5678",
    "13812345678", "138 1234 5678", "+86 138-1234-5678", "010-12345678", "400-123-4567", "98765 43210",
    "+33.612345678", "+49.3023125123", "＋８１．９０１２３４５６７８", "+354.6111234",
]  # fmt: skip
CARDS = [
    "4242424242424242", "4242 4242 4242 4242", "4242-4242-4242-4242", "1234 5678 9012 3456",
    "3782 822463 10005", "378282246310005", "6205 5000 0000 0000 004", "6205500000000000004",
    "４２４２　４２４２　４２４２　４２４２",
]  # fmt: skip
HARMLESS = [
    "$1,299.00", "1 299 000 kr", "699 123 456 kr", "1.299.000,00 €", "¥1,980,000", "１，９８０，０００円",
    "$2500000123", "2026-03-01", "2026-03-01T09:00:00Z", "2026-03-01 10:30:15", "01/03/2026 10:30",
    "01.03.2026-15.03.2026", "01-03-2026 10 am", "09:00-17:00", "0900-1700", "10-15", "500-1000",
    "999-1299", "60000-80000", "2023 2024 2025 2026", "12.5%", "0.333333333", "0,3333333333",
    "3.14159265358979", "+0.123456789", "v2.10.3", "10.0.19045.3803", "react@18.2.0", "order 48213",
    "#482-1337", "ORD-20260301", "02134-1234", "1772355600", "5000000000", "@ann", "[email] [phone] [card]",
    "+49.839383", "+496937.43", "100 + 4930 1234", "3個@500円",
]  # fmt: skip
SENTENCES = ["{}", "It is {}.", "mine ({}), thanks", "'{}'", "連絡先は{}です", "请用{}联系我", "ユーザー {}"]
SECRETS = [
    *((email, "[email]") for email in EMAILS),
    *((phone, "[phone]") for phone in PHONES),
    *((card, "[card]") for card in CARDS),
]


@pytest.mark.parametrize(("secret", "placeholder"), SECRETS)
def test_masks_the_item_and_nothing_round_it(secret, placeholder):
    for sentence in SENTENCES:
        assert mask(sentence.format(secret)) == sentence.format(placeholder)


@pytest.mark.parametrize("figure", HARMLESS)
def test_ordinary_figures_survive(figure):
    for sentence in SENTENCES:
        assert mask(sentence.format(figure)) == sentence.format(figure)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("4242 4242 4242 4242 12/28 123", "[card] 12/28 [code]"),
        ("4242424242424242 1228", "[card] 1228"),
        ("424242424242424212/28", "[card]12/28"),
        ("3782 822463 10005 09/27", "[card] 09/27"),
        ("09/27 4242 4242 4242 4242", "09/27 [card]"),
        ("415-555-0132 415-555-0133", "[phone] [phone]"),
        ("07700 900123 07700 900124", "[phone] [phone]"),
        ("4242424242424242-378282246310005", "[card]-[card]"),
        ("4155550132,4155550133", "[phone],[phone]"),
        ("020 7946 0958 10:30", "[phone] 10:30"),
        ("2026-03-01 415-555-0132", "2026-03-01 [phone]"),
        ("$49 415-555-0132", "$49 [phone]"),
        ("call me on 2345 6789", "call me on [phone]"),
        ("ユーザーtaro@example.jpまで", "ユーザー[email]まで"),
        ("田中@example.jp", "[email]"),
        ("連絡先は田中たろう@example.jpです", "連絡先は[email]です"),
        ("mail 김.민수@example.kr or राहुल@example.in", "mail [email] or [email]"),
        ("约翰·多伊@example.com", "[email]"),
        ("田中1@example.jp", "田中[email]"),
        ("a@example.com,b@example.com", "[email],[email]"),
    ],
)
def test_neighbours(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize("unit", ["1", "1 ", "0-", "a", "a.", "a@", "'", "(", "+1", "$", "田", "田@"])
def test_long_odd_text_is_scanned_to_its_end(unit):
    assert mask(unit * 20_000 + "; ann@example.com 415-555-0132").endswith("; [email] [phone]")


def test_a_mobile_number_of_any_country_is_masked_in_its_international_spellings():
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        number = phonenumbers.example_number_for_type(region, phonenumbers.PhoneNumberType.MOBILE)
        if number and len(digits := phonenumbers.national_significant_number(number)) >= 8:
            spaced = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.INTERNATIONAL)
            for spelling in (spaced, f"+{number.country_code}{digits}", f"+{number.country_code}.{digits}"):
                assert mask(spelling) == "[phone]", spelling


def test_profile_values_are_masked_at_any_depth():
    profile = {"contacts": [{"tel": 4155550132}, ["ann@example.com"]], "card": 4242424242424242}
    assert mask_value(profile) == {"contacts": [{"tel": "[phone]"}, ["[email]"]], "card": "[card]"}
    assert profile["card"] == 4242424242424242


@pytest.mark.parametrize("value", [54, 85000, 12_500_000, 3_000_000_000, 1772355600123, 1 / 3, True, None])
def test_ordinary_profile_values_survive(value):
    assert mask_value({"field": value})["field"] is value


fragments = st.sampled_from(EMAILS + PHONES + CARDS + HARMLESS) | st.text("0159 -.+()@a$/：", max_size=12)


@quick
@given(st.lists(fragments, max_size=8).map("".join) | st.text())
def test_masking_is_idempotent(text):
    assert mask(mask(text)) == mask(text)


@quick
@given(st.text(st.characters(exclude_categories=["Nd"], exclude_characters="@＠")))
def test_text_without_digits_or_addresses_loses_only_names(text):
    assert mask(text) == text or "[name]" in mask(text)


@quick
@given(st.lists(st.sampled_from(SECRETS + [(figure, figure) for figure in HARMLESS]), max_size=6))
def test_items_in_a_list_are_masked_independently(items):
    assert mask(", ".join(text for text, _ in items)) == ", ".join(masked for _, masked in items)


@quick
@given(st.integers(0, 10**11), st.sampled_from(["${:,}.00", "{:,}円", "{:,}", "€{}"]))
def test_prices_survive(amount, form):
    assert mask(form.format(amount)) == form.format(amount)


@quick
@given(st.datetimes(), st.sampled_from(["%Y-%m-%d %H:%M", "%d/%m/%Y %H:%M:%S", "%d.%m.%y %H:%M"]))
def test_dates_survive(moment, form):
    text = moment.replace(year=2024).strftime(form)
    assert mask(text) == text
