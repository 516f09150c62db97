"""Pictures ranked for a text."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from wordpix.archive.annotator import names_of
from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.models.base import Model

FLOOR = 1e-6  # so that one improbable word does not erase the evidence for the others


def word_evidence(model: Model, corpus: Corpus) -> tuple[tuple[str, ...], np.ndarray]:
    """The model's words and the corpus's, and log p(word | picture), in which own keywords are certain."""
    words = model.vocabulary_ + tuple(sorted(set(corpus.vocabulary) - set(model.vocabulary_)))
    belief = np.zeros((len(corpus), len(words)), np.float32)
    belief[:, : len(model.vocabulary_)] = model.predict_words(corpus)
    belief[corpus.with_vocabulary(words).word_matrix()] = 1
    return words, np.log(np.maximum(belief, FLOOR))


def query_scores(evidence: np.ndarray, query: Sequence[int]) -> np.ndarray:
    """(pictures,) the geometric mean of the query words' probabilities."""
    return np.exp(evidence[:, list(query)].mean(axis=1, dtype=np.float64))


def parse_query(text: str, words: Sequence[str]) -> tuple[list[int], list[str]]:
    """The positions in `words` of those in `text`, longest phrases first, and the rest of the text."""
    phrases = query_phrases(words)
    tokens, known, unknown = _tokens(text), [], []
    longest = max(map(len, map(str.split, phrases)), default=1)
    while tokens:
        length = next((n for n in range(longest, 1, -1) if " ".join(tokens[:n]) in phrases), 1)
        phrase, tokens = " ".join(tokens[:length]), tokens[length:]
        if phrase in phrases:
            known.append(phrases[phrase])
        elif phrase.isalnum():
            unknown.append(phrase)
    return list(dict.fromkeys(known)), list(dict.fromkeys(unknown))


def query_phrases(words: Sequence[str]) -> dict[str, int]:
    """Each word's position, under its own spelling and its regular English plural or singular."""
    exact = {" ".join(_tokens(word)): i for i, word in enumerate(words)}
    inflected = {
        form: i
        for phrase, i in exact.items()
        if len(phrase) > 2
        for form in (
            re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|ch|sh)$", r"\1e", phrase)) + "s",
            re.sub(r"(?<=\w\w[^s])s$", "", re.sub(r"(ss|x|ch|sh)es$", r"\1", re.sub(r"ies$", "y", phrase))),
        )
    }
    return inflected | exact


def search(model: Model, corpus: Corpus, text: str) -> tuple[list[tuple[str, float]], list[str]]:
    """Every picture's name and score, best first, and the words of `text` that are unknown."""
    words, evidence = word_evidence(model, corpus)
    query, unknown = parse_query(text, words)
    if not query:
        common = ", ".join(words[i] for i in np.argsort(-model.prior_, kind="stable")[:8])
        raise InputError(f"unknown words: {', '.join(unknown) or repr(text)}. Known words include {common}")
    scores, names = query_scores(evidence, query), names_of(corpus)
    return [(names[i], float(scores[i])) for i in np.argsort(-scores, kind="stable")], unknown


def _tokens(text: str) -> list[str]:
    return re.findall(r"[^\W_]+|[^\w\s-]", unicodedata.normalize("NFC", text.lower()).replace("’", "'"))
