"""A conversation's words as features, in any script."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

# Scripts written without spaces give one token a character, and so character pairs as well.
_TOKEN = re.compile(
    r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]|[\w\u0900-\u0dff]+|[?？!！$€£¥%]"
)


def terms_of(text: str, with_pairs: bool = True) -> list[str]:
    """Each once, in order."""
    tokens = _TOKEN.findall(text.lower())
    return list(dict.fromkeys([*tokens, *map(" ".join, pairwise(tokens))] if with_pairs else tokens))


def prefix_terms(turns: Sequence[str]) -> Iterator[tuple[str, float]]:
    """Named weights for the texts of a prefix. Speakers alternate, and it ends on the agent."""
    parts = {"agent": turns[-1:], "customer": turns[-2:-1], "earlier": turns[-4::-2]}
    for part, texts in parts.items():
        terms = terms_of(" ".join(texts), with_pairs=part != "earlier")
        for term in terms:
            yield f"{part}:{term}", 1.5 / len(terms) ** 0.5
