"""Pictures ranked for a text. `page/search.js` ranks in the same way, from the same evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from wordpix.archive.annotator import names_of
from wordpix.archive.query import SUGGESTED, Query, Term, named_files, near_words, phrase_table, read_query
from wordpix.archive.thesaurus import stand_ins
from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.models.base import Model

FLOOR = 1e-6  # so that one improbable word does not erase the evidence for the others
STEPS = 4096  # evidence is rounded to 1/STEPS, so that its sums are exact, in the page and on any processor
# Both were chosen on a validation part of Corel5k's training pictures: see docs/browsing.md.
LEFT_OUT = 0.3  # what a guess is worth for a picture that was given keywords, but not this one
STAND_IN = 0.03  # what a related keyword adds


class Index:
    """The words that can be searched for: the model's, then the corpus's others."""

    def __init__(self, model: Model, corpus: Corpus) -> None:
        self.model, self.corpus = model, corpus
        self.words = model.vocabulary_ + tuple(sorted(set(corpus.vocabulary) - set(model.vocabulary_)))
        known = phrase_table(self.words)

        def keywords(words: list[str]) -> Term:
            return tuple(dict.fromkeys(position for word in words for position in known.get(word, ())))

        related = stand_ins(broader=True)
        self.stand_ins = {
            w: keywords(others) for word, others in related.items() for w in known.get(word, ())
        }
        # A word that is no keyword means those that are its synonyms or its kinds.
        meant = {
            word: term for word, others in stand_ins(broader=False).items() if (term := keywords(others))
        }
        others = [word for word in meant if word not in known]
        forms = phrase_table(others)
        self.phrases = {phrase: meant[others[term[0]]] for phrase, term in forms.items()} | known
        self.understood = (*self.words, *others)
        self._owners = keyword_matrix(corpus.with_vocabulary(self.words)).tocsc()
        self._worth = np.where(corpus.word_counts > 0, LEFT_OUT, 1.0)

    def having(self, word: int) -> np.ndarray:
        """The pictures that have it as a keyword."""
        return self._owners.indices[self._owners.indptr[word] : self._owners.indptr[word + 1]]

    def predict(self, words: Sequence[int]) -> dict[int, np.ndarray]:
        """The probabilities of those of these words that the model knows, without holding any others."""
        columns = sorted({word for word in words if word < len(self.model.vocabulary_)})
        table = np.empty((len(columns), len(self.corpus)), np.float32)  # only to store them: it can be large
        start = 0
        for block in self.model.in_blocks(self.corpus) if columns else ():
            table[:, start : start + len(block)] = self.model.predict_words(block)[:, columns].T
            start += len(block)
        return dict(zip(columns, table, strict=True))

    def evidence(self, word: int, predicted: Mapping[int, np.ndarray]) -> np.ndarray:
        """(pictures,) the log of the belief that each shows the word: 0 for those with the keyword alone."""
        related = np.zeros(len(self.corpus))
        guess = np.asarray(predicted.get(word, 0.0), np.float64)
        for other in self.stand_ins.get(word, ()):
            related[self.having(other)] = 1
        belief = self._worth * (guess + STAND_IN * related * (1 - guess))
        evidence = np.minimum(np.log(np.maximum(belief, FLOOR)), -1 / STEPS)
        evidence[self.having(word)] = 0
        return np.rint(STEPS * evidence) / STEPS


@dataclass(frozen=True)
class Found:
    ranked: list[tuple[str, float]]  # names and scores, best first
    query: Query
    unknown: str  # a message about the words that were not understood, or ""
    counts: str  # a message about how many of the pictures are no guesses


def find(model: Model, corpus: Corpus, text: str) -> Found:
    """Every picture, if `text` has a known word, and otherwise the files that it names."""
    index, names = Index(model, corpus), names_of(corpus)
    query = read_query(text, index.phrases)
    named, holding = named_files(text, names, partly=bool(query.unknown))
    ranked = dict.fromkeys(named + holding, 1.0)
    unknown = "" if ranked else _unknown_words(query, index.understood)
    if not query.terms and not ranked:
        common = ", ".join(index.words[i] for i in np.argsort(-model.prior_, kind="stable")[:8])
        reason = unknown or f"{text!r} has no word to search for"
        raise InputError(f"nothing found: {reason}. Known words include {common}")
    files = {"files of that name": named, "files with that in the path": holding}
    counts = [f"{kind}: {len(found)}" for kind, found in files.items() if found]
    if query.terms:
        predicted = index.predict([word for term in query.terms for word in term])
        columns = [np.max([index.evidence(word, predicted) for word in term], axis=0) for term in query.terms]
        scores = query_scores(np.column_stack(columns), range(len(columns)))
        sure = dict.fromkeys(np.flatnonzero(scores == 1).tolist(), 1.0)
        ranked = ranked if query.unknown else sure | ranked
        for picture in np.argsort(-scores, kind="stable").tolist():
            ranked.setdefault(picture, float(scores[picture]))
        asked = " and ".join(index.words[term[0]] for term in query.terms)
        counts.append(f"pictures with {asked} as keywords: {len(sure)}; a score below 1 is a guess")
    return Found([(names[i], score) for i, score in ranked.items()], query, unknown, "; ".join(counts))


def search(model: Model, corpus: Corpus, text: str) -> tuple[list[tuple[str, float]], list[str]]:
    """The names and scores that `find` gives, and the words of `text` that went unused, stop words too."""
    found = find(model, corpus, text)
    return found.ranked, found.query.unused


def word_evidence(model: Model, corpus: Corpus) -> tuple[tuple[str, ...], np.ndarray]:
    """The model's words and the corpus's, and (pictures, words) `Index.evidence` for them all."""
    index = Index(model, corpus)
    predicted = index.predict(words := range(len(index.words)))
    return index.words, np.column_stack([index.evidence(word, predicted) for word in words])


def query_scores(evidence: np.ndarray, query: Sequence[int]) -> np.ndarray:
    """(pictures,) the geometric mean of the beliefs in the query's words."""
    return np.exp(evidence[:, list(query)].mean(axis=1))


def keyword_matrix(corpus: Corpus) -> csr_array:
    """`corpus.word_matrix()`, sparse."""
    ones = np.ones(len(corpus.words))
    return csr_array(
        (ones, corpus.words, corpus.word_offsets), (len(corpus), len(corpus.vocabulary)), copy=True
    )


def _unknown_words(query: Query, words: Sequence[str]) -> str:
    listed = []
    for word in query.unknown:
        near = near_words(word, words) if len(query.unknown) <= SUGGESTED else []
        listed.append(f"{word} (did you mean {' or '.join(near)}?)" if near else word)
    return f"unknown words: {', '.join(listed)}" if listed else ""
