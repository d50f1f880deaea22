import pytest

from walkaway.text.sentences import last_question, split_sentences, word_terms
from walkaway.text.words import chunks_of


@pytest.mark.parametrize(
    ("turn", "sentences"),
    [
        ("Nice. It costs $1.50? No!", ["Nice.", "It costs $1.50?", "No!"]),
        ("いいですね。でも、やめます。", ["いいですね。", "でも、やめます。"]),
        ("不错！多少钱？", ["不错！", "多少钱？"]),
        ("No. No. No.", ["No."]),
        ("...", ["..."]),
    ],
)
def test_sentences(turn, sentences):
    assert split_sentences(turn) == sentences


@pytest.mark.parametrize("words", [[f"w{n} " for n in range(90)], [chr(0x4E00 + n) for n in range(300)]])
def test_a_run_on_sentence_is_cut_and_no_word_is_lost(words):
    pieces = split_sentences("".join(words))
    assert max(len(chunks_of(piece)) for piece in pieces) == 25
    assert "".join(pieces).replace(" ", "") == "".join(words).replace(" ", "")


def test_a_reply_answers_the_last_question():
    assert last_question("How are you? Shall I book it? It is cheap.") == "Shall I book it?"
    assert last_question("Hello. It is cheap.") == "It is cheap."


def test_amounts_are_alike_except_zero():
    assert word_terms("$20") == word_terms("$0.05") == word_terms("$１,５００") != word_terms("$0.00")
    assert word_terms("$0.00") == word_terms("$0")
