"""The paper's equations, loop by loop and in float64, for comparison with the package.

Only parameters are read from a model. A picture is a pair: its blobs, and its words' positions.
"""

from itertools import permutations
from math import ceil, prod

import numpy as np
from scipy.special import digamma, gammaln
from scipy.stats import norm


def pictures_of(model, corpus):
    if corpus.has_tokens:
        blobs = [list(model.tokens_).index(token) for token in corpus.blobs]
    else:
        blobs = (corpus.blobs - corpus.blobs.mean(axis=0)) / corpus.blobs.std(axis=0)
    b, w = corpus.blob_offsets, corpus.word_offsets
    return [(blobs[b[d] : b[d + 1]], corpus.words[w[d] : w[d + 1]]) for d in range(len(corpus))]


class Nodes:
    def __init__(self, model):
        self.paths, self.power = model.paths_, 1
        self.levels, self.clusters = map(range, model.paths_.shape)
        self.p_cluster = model.cluster_weights_.copy()
        self.word_table = model.word_table_.copy()
        self.blob_table = model.blob_table_.copy()

    def p_blob(self, blob, level, cluster):
        node = self.paths[level, cluster]
        if np.isscalar(blob):
            return self.blob_table[blob, node] ** self.power
        means, variances = self.blob_table[:, node]
        return norm.pdf(blob, means, np.sqrt(variances)).prod() ** self.power

    def p_word(self, word, level, cluster):
        return self.word_table[word, self.paths[level, cluster]]

    def refit(self, blob_counts, word_counts, posteriors):
        """From lists of (item, node, count), with the floors of section 3.1."""
        self.p_cluster = np.mean(posteriors, axis=0)
        for node in range(self.word_table.shape[1]):
            blobs, counts = zip(*[(blob, n) for blob, at, n in blob_counts if at == node], strict=True)
            if np.isscalar(blobs[0]):
                self.blob_table[:, node] = floored(np.bincount(blobs, counts, len(self.blob_table)))
            else:
                mean = np.average(blobs, axis=0, weights=counts)
                variance = np.average((np.array(blobs) - mean) ** 2, axis=0, weights=counts)
                self.blob_table[:, node] = mean, np.maximum(variance, 0.001)
            words, counts = zip(*[(word, n) for word, at, n in word_counts if at == node], strict=True)
            self.word_table[:, node] = floored(np.bincount(words, counts, len(self.word_table)))


def shares(values):
    return np.array(values) / np.sum(values)


def floored(counts):
    return shares(np.maximum(shares(counts), 0.01 / len(counts)))


class Hierarchy(Nodes):
    def __init__(self, model, pictures):
        super().__init__(model)
        _, self.coupling, self.weighting = model.name.split("-")
        self.pictures, self.settings = pictures, model.settings
        self.most_blobs, self.most_words = (max(len(picture[i]) for picture in pictures) for i in (0, 1))
        self.average = model.level_weights_.copy()
        self.p_level = np.array([self.average for _ in pictures])  # [d, l, c]

    def matched(self, d):
        """Section 5.2, by trying every assignment that uses each word."""
        blobs, words = self.pictures[d]
        if not len(words):
            return [(blob, None) for blob in blobs]
        blobs = list(blobs) * ceil(len(words) / len(blobs))
        repeated = list(words) * ceil(len(blobs) / len(words))

        def equation_7(blob, word):
            return sum(
                self.p_cluster[c] * self.p_blob(blob, l, c) * self.p_word(word, l, c) * self.p_level[d, l, c]
                for c in self.clusters
                for l in self.levels
            )

        chances = [{word: equation_7(blob, word) for word in words} for blob in blobs]
        choices = [choice for choice in permutations(repeated, len(blobs)) if set(choice) == set(words)]
        best = max(choices, key=lambda choice: prod(p[w] for p, w in zip(chances, choice, strict=True)))
        return list(zip(blobs, best, strict=True))

    def terms(self, d, c, pairs):
        """(blob, word, exponent, the summands over levels) for each bracket of equation 1, 2, 5 or 6."""
        blobs, words = self.pictures[d]
        weights = self.p_level[d, :, c]
        if self.coupling == "C":
            return [
                (
                    b,
                    w,
                    1,
                    [
                        self.p_blob(b, l, c) * (1 if w is None else self.p_word(w, l, c)) * weights[l]
                        for l in self.levels
                    ],
                )
                for b, w in pairs
            ]
        terms = [
            (b, None, self.most_blobs / len(blobs), [self.p_blob(b, l, c) * weights[l] for l in self.levels])
            for b in blobs
        ]
        if self.coupling == "D":
            weights = shares(sum(shares(summands) for *_, summands in terms))
        return terms + [
            (None, w, self.most_words / len(words), [self.p_word(w, l, c) * weights[l] for l in self.levels])
            for w in words
        ]

    def step(self):
        """One EM iteration. Returns the mean log-likelihood before it."""
        blob_counts, word_counts, posteriors, total = [], [], [], 0
        on_levels, self.power = np.zeros_like(self.p_level), self.settings.fit_power
        for d in range(len(self.pictures)):
            pairs = self.matched(d) if self.coupling == "C" else None
            terms = [self.terms(d, c, pairs) for c in self.clusters]
            joint = [self.p_cluster[c] * prod(sum(s) ** e for _, _, e, s in terms[c]) for c in self.clusters]
            total += np.log(sum(joint))
            posteriors.append(shares(joint))
            for c in self.clusters:
                for blob, word, exponent, summands in terms[c]:
                    for l, share in enumerate(shares(summands)):
                        on_levels[d, l, c] += exponent * share
                        count = posteriors[d][c] * exponent * share
                        if blob is not None:
                            blob_counts.append((blob, self.paths[l, c], count))
                        if word is not None:
                            word_counts.append((word, self.paths[l, c], count))
        self.refit(blob_counts, word_counts, posteriors)
        self.refit_levels(on_levels, on_levels * np.array(posteriors)[:, None])
        return total / len(self.pictures)

    def refit_levels(self, given_cluster, joint):
        for c in self.clusters:
            pooled = self.coupling + self.weighting == "D2"
            self.average[:, c] = shares(joint.sum(axis=(0, 2)) if pooled else joint[:, :, c].sum(axis=0))
            for d in range(len(self.pictures)):
                choices = {"0": joint[d].sum(axis=1), "1": given_cluster[d, :, c], "2": self.average[:, c]}
                self.p_level[d, :, c] = shares(choices[self.weighting])

    def predict(self, blobs, rule):
        weights, self.power = self.average, self.settings.predict_power
        if rule == "doc-vert":
            weights = np.transpose(
                [
                    np.mean(
                        [shares([self.p_blob(b, l, c) * weights[l, c] for l in self.levels]) for b in blobs],
                        0,
                    )
                    for c in self.clusters
                ]
            )
        exponent = self.most_blobs / len(blobs)
        given_blobs = [
            self.p_cluster[c]
            * prod(sum(self.p_blob(b, l, c) * weights[l, c] for l in self.levels) ** exponent for b in blobs)
            for c in self.clusters
        ]
        cells = [(l, c) for l in self.levels for c in self.clusters]
        words = slice(None)
        if rule.endswith("vert"):  # equation 3
            return shares(sum(given_blobs[c] * self.p_word(words, l, c) * weights[l, c] for l, c in cells))
        p_cluster = self.p_cluster if rule == "region-only" else given_blobs
        regions = [  # equation 4
            shares(
                sum(
                    p_cluster[c] * weights[l, c] * self.p_word(words, l, c) * self.p_blob(b, l, c)
                    for l, c in cells
                )
            )
            for b in blobs
        ]
        return np.mean(regions, axis=0)


class MixtureOfLda(Nodes):
    def __init__(self, model, pictures):
        super().__init__(model)
        self.pictures = pictures
        self.alpha = model.alpha_.copy()
        self.gamma = np.array([self.alpha + (len(b) + len(w)) / len(self.levels) for b, w in pictures])

    def given_cluster(self, blobs, words, gamma, c):
        """Each item's factor posterior, E[log theta], and the bound written out term by term."""
        alpha, logs = self.alpha[:, c], digamma(gamma) - digamma(gamma.sum())
        emitted = [[self.p_blob(b, k, c) for k in self.levels] for b in blobs]
        emitted += [[self.p_word(w, k, c) for k in self.levels] for w in words]
        phi = np.array([shares(np.exp(logs) * item) for item in emitted])
        bound = gammaln(alpha.sum()) - gammaln(alpha).sum() + ((alpha - 1) * logs).sum()
        bound -= gammaln(gamma.sum()) - gammaln(gamma).sum() + ((gamma - 1) * logs).sum()
        return phi, logs, bound + (phi * (logs + np.log(emitted) - np.log(phi))).sum()

    def step(self, fitted_alpha):
        """One iteration, which ends on `fitted_alpha`. Returns the bound, and the mean E[log theta]."""
        blob_counts, word_counts, posteriors, total, mean_logs = [], [], [], 0, np.zeros_like(self.alpha)
        for d, (blobs, words) in enumerate(self.pictures):
            found = [self.given_cluster(blobs, words, self.gamma[d, :, c], c) for c in self.clusters]
            joint = [self.p_cluster[c] * np.exp(found[c][2]) for c in self.clusters]
            total += np.log(sum(joint))
            posteriors.append(shares(joint))
            for c, (phi, logs, _) in enumerate(found):
                self.gamma[d, :, c] = fitted_alpha[:, c] + phi.sum(axis=0)
                mean_logs[:, c] += posteriors[d][c] * logs
                for k in self.levels:
                    node, counts = self.paths[k, c], posteriors[d][c] * phi[:, k]
                    blob_counts += [(b, node, n) for b, n in zip(blobs, counts[: len(blobs)], strict=True)]
                    word_counts += [(w, node, n) for w, n in zip(words, counts[len(blobs) :], strict=True)]
        self.refit(blob_counts, word_counts, posteriors)
        self.alpha = fitted_alpha.copy()
        return total / len(self.pictures), mean_logs / np.sum(posteriors, axis=0)

    def predict(self, blobs, rounds):
        total = 0
        for c in self.clusters:
            gamma = self.alpha[:, c] + len(blobs) / len(self.levels)
            for _ in range(rounds):
                phi, _, bound = self.given_cluster(blobs, [], gamma, c)
                gamma = self.alpha[:, c] + phi.sum(axis=0)
            words = sum(self.p_word(slice(None), k, c) * gamma[k] / gamma.sum() for k in self.levels)
            total += self.p_cluster[c] * np.exp(bound) * words
        return shares(total)
