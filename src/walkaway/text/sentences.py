"""Cut a turn into sentences, and a sentence into the words or characters that a classifier counts."""

import re
import unicodedata
from itertools import pairwise

from walkaway.text.words import ENGLISH_WORD, chunks_of

_LONGEST = 25  # words
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_CLAUSE_END = re.compile(r"[,;] |[，；、]| (?=(?:but|so|anyway) )")
# Every number is the same to the classifier, except zero, which is a refusal.
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*|\.\d+")


def split_sentences(turn: str) -> list[str]:
    """Run-on sentences are cut further, at clauses and then by length, so that every word is read."""
    pieces = []
    for sentence in _SENTENCE_END.split(turn):
        for clause in _CLAUSE_END.split(sentence) if len(chunks_of(sentence)) > _LONGEST else [sentence]:
            words = chunks_of(clause)
            pieces += ["".join(words[at : at + _LONGEST]).strip() for at in range(0, len(words), _LONGEST)]
    return list(dict.fromkeys(piece for piece in pieces if re.search(r"\w", piece))) or [turn]


def last_question(turn: str) -> str:
    """The sentence that a reply answers: the last question, or else the last sentence."""
    sentences = split_sentences(turn)
    return ([sentence for sentence in sentences if re.search("[?？]", sentence)] or sentences)[-1]


def word_terms(sentence: str) -> list[str]:
    """Words, pairs of words, and the whole sentence, which matters for set phrases."""
    words = ["^", *ENGLISH_WORD.findall(_folded(sentence)), "#"]
    return [*words, *map(" ".join, pairwise(words)), " ".join(words)]


def character_terms(sentence: str) -> list[str]:
    text = f"^{_folded(sentence).rstrip('。!. ')}#"
    return [text[at : at + size] for size in (1, 2, 3, len(text)) for at in range(len(text) - size + 1)]


def _folded(text: str) -> str:
    text = re.sub("['’]", "", unicodedata.normalize("NFKC", text).casefold())
    return _NUMBER.sub(lambda number: "1" if number[0].strip("0.,") else "0", text)
