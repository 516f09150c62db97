"""Keywords from free text, by TextBlob's lexicon tagger, which needs no download."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal

from wordpix.errors import InputError

WordKind = Literal["nouns", "adjectives"]
_TAGS = {"nouns": ("NN", "NNS", "NNP", "NNPS"), "adjectives": ("JJ",)}
_ALWAYS_PLURAL = {"clothes", "glasses", "goggles", "jeans", "pants", "shorts", "woods"}
# Letters with inner hyphens and apostrophes, without a possessive ending.
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+|'(?!s\b)[^\W\d_]+)*")


def tagged_words(text: str, kind: WordKind) -> tuple[str, ...]:
    """The English nouns (in the singular) or adjectives of `text`: in lower case, in order, each once."""
    return tuple(dict.fromkeys(word for word, tag in _tagged(text) if tag in _TAGS[kind]))


def described_nouns(text: str) -> list[tuple[str, str]]:
    """Each adjective with the first noun after it, if only adjectives and "and" stand between them."""
    pairs: list[tuple[str, str]] = []
    waiting = []
    # Words of one letter are not tagged, and "in red and a hat" has no red hat.
    for word, tag in _tagged(re.sub(r"(?i)(?<!\S)a(?!\S)", "the", text)):
        if tag in _TAGS["adjectives"]:
            waiting.append(word)
        elif word != "and":
            pairs += [(adjective, word) for adjective in waiting if tag in _TAGS["nouns"]]
            waiting = []
    return pairs


def _tagged(text: str) -> Iterator[tuple[str, str]]:
    try:
        from textblob.en import lexicon, parser
    except ImportError:
        raise InputError("reading captions needs TextBlob: pip install textblob") from None
    tokens = _WORD.findall(unicodedata.normalize("NFC", text).lower().replace("’", "'"))
    for word, tag in parser.find_tags([token for token in tokens if len(token) > 1 and "'" not in token]):
        if "-" in word and word not in lexicon and lexicon.get(word.rpartition("-")[2]) in ("NN", "NNS"):
            tag = "NN"  # the tagger takes every unknown compound, such as "t-shirt", for an adjective
        yield _singular(word) if tag == "NNS" and word not in _ALWAYS_PLURAL else word, tag


def _singular(plural: str) -> str:
    """TextBlob's rules alone would make "to" of "toes" and "spaghettus" of "spaghetti"."""
    from textblob.en import lexicon
    from textblob.en.inflect import singularize

    if plural.endswith("s"):
        return plural[:-1] if plural[:-1] in lexicon else singularize(plural)
    return singularize(plural) if singularize(plural) in lexicon else plural
