"""Turn the many ways in which logs name a language into one code, and a code into a name."""

import re

UNDETERMINED = "und"

# ISO 639-1 code, English name, then three-letter codes and the language's own names.
_TABLE = """
af Afrikaans afr; am Amharic amh; ar Arabic ara arb العربية; az Azerbaijani aze; be Belarusian bel;
bg Bulgarian bul български; bn Bengali ben bangla; ca Catalan cat català; cs Czech ces cze čeština;
cy Welsh cym wel cymraeg; da Danish dan dansk; de German deu ger deutsch; el Greek ell gre ελληνικά;
en English eng; es Spanish spa español espanol castellano; et Estonian est eesti; eu Basque eus baq euskara;
fa Persian fas per farsi فارسی; fi Finnish fin suomi; fr French fra fre français francais; ga Irish gle;
gl Galician glg galego; gu Gujarati guj; he Hebrew heb iw עברית; hi Hindi hin हिन्दी; hr Croatian hrv hrvatski;
hu Hungarian hun magyar; hy Armenian hye arm; id Indonesian ind in; is Icelandic isl ice íslenska;
it Italian ita italiano; ja Japanese jpn jp 日本語; ka Georgian kat geo; kk Kazakh kaz; km Khmer khm;
kn Kannada kan; ko Korean kor 한국어; lo Lao; lt Lithuanian lit lietuvių; lv Latvian lav latviešu;
mk Macedonian mkd mac; ml Malayalam mal; mn Mongolian mon; mr Marathi mar; ms Malay msa may melayu;
my Burmese mya bur; ne Nepali nep; nl Dutch nld dut nederlands flemish; no Norwegian nor nb nob nn nno norsk;
pa Punjabi pan; pl Polish pol polski; pt Portuguese por português portugues; ro Romanian ron rum română;
ru Russian rus русский; si Sinhala sin; sk Slovak slk slo slovenčina; sl Slovenian slv slovenščina;
sq Albanian sqi alb shqip; sr Serbian srp srpski српски; sv Swedish swe svenska; sw Swahili swa kiswahili;
ta Tamil tam; te Telugu tel; th Thai tha ไทย; tl Tagalog tgl fil filipino; tr Turkish tur türkçe;
uk Ukrainian ukr українська; ur Urdu urd; uz Uzbek uzb; vi Vietnamese vie việt;
zh Chinese zho chi cmn cn mandarin 中文 简体中文 繁體中文 汉语
"""
_ROWS = [row.split() for row in _TABLE.split(";")]
_CODES = {spelling.casefold(): row[0] for row in _ROWS for spelling in row}

NAMES = {row[0]: row[1] for row in _ROWS}


def language_code(declared: str) -> str:
    """Normalise a tag, locale or name. An unlisted code is kept; anything else unknown is "und"."""
    words = re.findall(r"[^\s_.,;()-]+", declared.casefold())
    if not words:
        return UNDETERMINED
    if words[0] in _CODES:
        return _CODES[words[0]]
    # "Brazilian Portuguese" names its language last. Short later parts are regions, as in "gsw-FR".
    for word in words[1:]:
        if len(word) > 3 and word in _CODES:
            return _CODES[word]
    return words[0] if re.fullmatch("[a-z]{2,3}", words[0]) else UNDETERMINED


def language_name(code: str) -> str:
    """The English name, fit to follow "in" in a prompt or message. An unlisted code stands for itself."""
    code = language_code(code)
    return "the conversation's language" if code == UNDETERMINED else NAMES.get(code, code)
