"""Find people's names in a line of chat, by the wording round them and by lists of names."""

import re
from collections.abc import Iterator

from walkaway.text.name_lists import DOUBTFUL, NEVER, name_lists

_LATIN = "A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ"
# An apostrophe joins O'Neil, but not Ann's or I'm.
WORD = re.compile(
    rf"(?<![{_LATIN}\d_@/\\])(?<![{_LATIN}]['’])(?:[OoDd]['’])?[{_LATIN}]{{1,30}}+"
    rf"(?:-[{_LATIN}]{{1,30}}+){{0,2}}(?![{_LATIN}\d_]|['’]t\b)"
)
_KIN = (
    r"wife|husband|partner|spouse|(?:grand|step)?(?:son|daughter|brother|sister|mother|father|m[ou]m|dad|ma|pa)"
    r"(?:-in-law)?|uncle|aunt|cousin|nephew|niece|\w{0,4}friend|buddy|(?:room|flat|house)?mate|neighbou?r|colleague"
    "|co-?worker|boss|assistant|fianc[eé]e?|driver|manager|landlord|landlady|tenant"
)
_GREETING = "hi|hello|hey|hiya|dear|morning|afternoon|evening|hola|hallo|bonjour|ciao|olá"
# What follows is a name, whatever it looks like; is one unless it is a word; or is one if a list has it.
_CUES = re.compile(
    rf"\b(?:(?P<says>(?:(?:(?:my|his|her|your|the|first|last|full|given|family|maiden|customer|(?:{_KIN})'?s) "
    r"|^|(?<=[,.;!?] ))name|surname|nickname)(?: is|'?s| ?[:=])|(?:under|in) the name(?: of)?|mrs?\.?|ms\.|dr\."
    r"|(?:account|card) ?holder(?: is|:)?|name on (?:the|my) \w+(?: is|:)|attn:?"
    r"|(?:calls|(?:friends|people|they) call) me"
    r"|me llamo|mi nombre es|je m'appelle|ich hei(?:ß|ss)e|mein name ist|meu nome é|me chamo|mi chiamo)"
    rf"|(?P<addresses>(?:{_GREETING})(?: there)?[,!.]* (?:this is|it'?s)|(?:{_GREETING}|thanks|thank you|thx|cheers"
    r"|regards|sincerely|bye|welcome|meet you)[,!]?|i'?m|i am|call me|ask for|go(?:es)? by|named|signed,?|behalf of"
    r"|(?:speak|talk|chatt)ing (?:with|to)|belongs to|this is|is this|(?:known|me) as|me and|tell|ask"
    rf"|under|(?:payable|addressed|(?:check|cheque|it) out) to|(?:my|our) (?:\w+ )?(?:{_KIN})(?: is)?,?"
    r"|ms|miss|dr|prof\.?|herr|frau|señora?|madame|monsieur)"
    r"|(?P<for>for)|(?P<mentions>it'?s|to|with|from|and|ok(?:ay)?,?|sure,?|sorry,?|best,)) +",
    re.IGNORECASE,
)
_SIGNATURE = re.compile(r"(?:^|[.!?] *| )[-~]+ ?(?=[^\W\d]+(?: [^\W\d]+)?\.?$)")
# One word that is set off from its sentence, as in "Sounds good, Tendai."
_SET_OFF = re.compile(r"(?:, (?=[^\W\d]++(?:[.!?]|$))|[.!?] (?=[^\W\d]++$))")
_INTRODUCES = re.compile(
    r" (?:here|speaking|said|told|asked|thinks|wants|lives|sent me|is my"
    r"|(?:will|can) (?:pick|come|meet|call|collect|stop by))\b",
    re.IGNORECASE,
)
_STANDS_ALONE = re.compile(r" ?(?:[,.!?;:)]|$)| (?:and|here|from|by the way|btw|will|is|at|I)\b")
_BEFORE_THING = re.compile(
    r"(?:\b(?:an?|the|this|these|my|your|our|new|used|vintage|genuine|in|near|san|santa|saint|st|los|las|lake)|\d) $",
    re.IGNORECASE,
)
_MODEL_NUMBER = re.compile(r" [A-Z]+\d")
_PARTICLES = frozenset(["al", "bin", "da", "de", "del", "der", "di", "dos", "el", "la", "le", "van", "von"])
_MOST_WORDS = 4

_KANJI, _KATAKANA = "一-龥々ヶ", "ァ-ヵー"
_WRITTEN = (
    rf"[{_KANJI}]{{1,5}}(?: ?[{_KANJI}{_KATAKANA}]{{1,5}})?"
    rf"|[{_KATAKANA}]{{2,10}}(?:[ ・][{_KATAKANA}]{{2,10}})?"
)
_SAID_IN_CJK = re.compile(
    rf"(?:(?<![のァ-ー])名前|私の名前|氏名|名義人?|宛名|名字|苗字|姓名)(?:は、?|: ?)"
    rf"(?!何)((?:{_WRITTEN})(?=です|と|で|\W|$)|[ぁ-ゖ]{{2,8}}?(?<!ん)(?=です))"
    rf"|(?<![{_KANJI}{_KATAKANA}])((?:{_WRITTEN})[ぁ-ゖ]{{0,3}}?|(?<![ぁ-ゖ])[ぁ-ゖ]{{2,8}}?)と申します"
    rf"|(?:我叫|我姓|我的名字[是叫]|收件人[:是])([{_KANJI}]{{1,3}})"
)
_CALLED_IN_CJK = re.compile(
    rf"(?<![{_KANJI}{_KATAKANA}])({_WRITTEN})([ぁ-ゖ]{{0,3}}?)"
    r"(?:(?P<title>さん|様(?![々子])|さま(?!ざま)|くん|ちゃん(?!と))|です|宛|と言います|といいます|先生|女士|小姐)"
)
# Before さん or 様, these end a word for a role or a relative, or make a word with it.
_ROLE_IN_CJK = re.compile(
    "(?:[客員者屋社店族人方達供母父兄姉弟妹嬢娘孫主生師士長手女氏奥皆仕同多模那家様用当]|息子|ー)$"
)
_KIN_IN_CJK = re.compile(
    rf"(?:[妻夫母父兄姉弟妹娘孫]|息子|主人|家内|友人|同僚|担当)の"
    rf"(?:([{_KANJI}]{{2,3}})(?![{_KANJI}])|(?!お)([ぁ-ゖ]{{2,4}})(?=ちゃん|くん|さん))"
)
# The lists hold few Japanese first names, but most end in one of a few characters.
_GIVEN_IN_CJK = re.compile(
    f"[{_KANJI}]{{1,2}}(?<![様調椅菓帽冊])[郎朗子美太介輔也哉樹人一二香奈菜花恵江里織代乃衣咲紀希彦雄夫男司志史之平斗翔吾]"
)
_HAS_CJK = re.compile(f"[ぁ-ー{_KANJI}]")


def find_names(line: str) -> Iterator[tuple[int, int]]:
    cues: dict[int, str | None] = {gap.end(): "set off" for gap in _SET_OFF.finditer(line)}
    for found in _CUES.finditer(line):
        if found.lastgroup != "mentions" or found.end() not in cues:
            cues[found.end()] = found.lastgroup
    if signature := _SIGNATURE.search(line):
        cues[signature.end()] = "addresses"
    end = 0
    for word in WORD.finditer(line):
        if word.start() >= end and _starts_name(word, cue := cues.get(word.start())):
            end = _end_of_name(word, is_said=cue == "says")
            yield word.start(), end
    if _HAS_CJK.search(line):
        yield from (said.span(said.lastindex or 0) for said in _SAID_IN_CJK.finditer(line))
        kin = (match for match in _KIN_IN_CJK.finditer(line) if match[2] or _is_given(match[1]))
        yield from (match.span(match.lastindex or 0) for match in kin)
        yield from filter(None, map(_called, _CALLED_IN_CJK.finditer(line)))


def is_only_name(answer: str) -> bool:
    """For the answer to "What is your name?"."""
    if _HAS_CJK.search(answer):
        return bool(re.fullmatch(_WRITTEN, answer))
    word = WORD.match(answer)
    return bool(word and _starts_name(word, "says") and _end_of_name(word, is_said=True) == len(answer))


def parts_of(name: str) -> set[str]:
    """What the person may be called elsewhere in the chat, in lower case."""
    parts = {part for part in re.split(r"\[.*\]|[\s,.・]+", name.lower()) if len(part) > 1}
    if _HAS_CJK.search(name):
        parts |= {name[:length] for length in (2, 3) if name[:length] in name_lists().last}
    return parts - NEVER - _PARTICLES


def find_known(text: str, parts: set[str]) -> Iterator[tuple[int, int]]:
    """A name that is also a word, such as Will or Brown, counts only with a capital in mid-sentence."""
    lists = name_lists()
    for word in WORD.finditer(text):
        if (key := word[0].lower()) in parts:
            before = text[max(0, word.start() - 3) : word.start()].rstrip(" ")
            is_proper = word[0][0].isupper() and (before[-1:] not in ".!?\n" or key not in lists.everyday)
            if is_proper or not lists.is_word(key):
                yield word.span()
    for part in parts:
        if not WORD.fullmatch(part):
            pattern = re.escape(part) if _HAS_CJK.search(part) else rf"\b{re.escape(part)}\b"
            yield from (match.span() for match in re.finditer(pattern, text, re.IGNORECASE))


def _starts_name(word: re.Match[str], cue: str | None) -> bool:
    lists, line, key = name_lists(), word.string, word[0].lower()
    if key in NEVER or len(key) < 2:
        return False
    is_capital = word[0][0].isupper()
    head = key.partition("-")[0]
    is_first, is_usual = head in lists.first, head in lists.usual_first
    if not (cue or is_capital or is_first):
        return False
    is_word = all(map(lists.is_word, key.split("-")))
    if cue == "says":
        return is_usual or not is_word or (key not in lists.everyday and lists.is_listed(key)) or is_capital
    is_alone = bool(_STANDS_ALONE.match(line, word.end()))
    is_alone |= cue == "addresses" and bool(re.match(" [A-Z][a-z]{3}", line[word.end() : word.end() + 5]))
    is_unknown = not is_word and word[0].istitle()
    if cue == "addresses" or _INTRODUCES.match(line, word.end()):
        is_rare = key not in lists.everyday
        is_listed = lists.is_listed(head) and (not is_word or (is_capital and is_rare))
        if is_unknown or is_listed or (is_usual and is_alone and (is_capital or is_rare)):
            return True
    if (is_unknown and cue in ("for", "set off")) or (cue == "set off" and is_usual and is_capital):
        return True
    before = max(0, word.start() - 9)
    if _BEFORE_THING.search(line, before, word.start()) or _MODEL_NUMBER.match(line, word.end()):
        return False
    may_be_first = is_unknown or is_usual or (is_first and key not in lists.everyday)
    if may_be_first and _has_surname(word, is_word):
        return True
    if is_word:
        # After "for" or "from", a doubtful name is as likely a month, a town or a brand.
        is_person = is_first and key not in lists.everyday and key not in DOUBTFUL
        return bool(cue) and is_capital and is_alone and is_person
    if is_capital:
        return is_first and len(key) > 2 and (is_usual or not word[0].isupper())
    return (is_usual and len(key) > 3) or (bool(cue) and is_first and len(key) > 3)


def _has_surname(first: re.Match[str], is_word: bool) -> bool:
    lists, line, is_capital = name_lists(), first.string, first[0][0].isupper()
    following = WORD.match(line, first.end() + 1) if line.startswith(" ", first.end()) else None
    if not following or following[0][0].isupper() != is_capital:
        return False
    surname = following[0].lower()
    if not all(map(lists.is_word, surname.split("-"))):
        return surname in lists.last or following[0].istitle()
    is_usual_pair = first[0].lower() in lists.usual_first and is_capital
    return surname in lists.usual_last and (is_usual_pair or not is_word)


def _end_of_name(first: re.Match[str], is_said: bool) -> int:
    lists, line = name_lists(), first.string
    end = position = first.end()
    for _ in range(_MOST_WORDS):
        word = WORD.match(line, position + 1) if line.startswith(" ", position) else None
        if not word:
            break
        key, position = word[0].lower(), word.end()
        is_capital = word[0][0].isupper()
        if key in _PARTICLES:
            continue
        if len(key) == 1 and is_capital and key not in "ia":
            end, position = position, position + line.startswith(".", position)
            continue
        is_rare = not {key, key.removesuffix("s")} & lists.everyday
        if is_capital:
            is_part = is_rare or is_said or key in lists.usual_last
        else:
            is_surname = key in lists.usual_last and (is_rare or is_said)
            is_part = first[0].islower() and (is_surname or not all(map(lists.is_word, key.split("-"))))
        if key in NEVER or not is_part:
            break
        end = position
    return end


def _is_given(name: str) -> bool:
    return bool(_GIVEN_IN_CJK.fullmatch(name)) or (len(name) > 1 and name_lists().is_listed(name))


def _called(match: re.Match[str]) -> tuple[int, int] | None:
    """A name before a title such as さん, or a listed surname before です."""
    lists, name, kana = name_lists(), match[1], match[2]
    surname = next((name[:length] for length in (3, 2, 1) if name[:length] in lists.last), "")
    given = name.removeprefix(surname).strip() + kana
    if match.string.endswith(("お", "ご"), 0, match.start()) or kana.endswith("るん"):
        return None
    if surname and not given:
        is_name = len(surname) > 1 or not (match[0].endswith("です") or _ROLE_IN_CJK.search(name))
    elif surname and _is_given(given) and (len(surname) > 1 or given in lists.first):
        is_name = True
    else:
        is_kanji = re.match(f"[{_KANJI}]{{2}}", name) and not _ROLE_IN_CJK.search(name)
        is_name = bool(match["title"] and not kana and (is_kanji or "・" in name or name in lists.first))
    return (match.start(), match.end(2)) if is_name else None
