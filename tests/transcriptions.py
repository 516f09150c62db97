"""The paper's equations, loop by loop and in float64, for comparison with the package.

Only parameters are read from a model. A picture is a pair: its blobs, and its words' positions.
"""

from itertools import permutations, product
from math import ceil, exp, factorial, prod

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

    def equation_7(self, d, blob, word):
        """For the word None, the blob's own density."""
        return sum(
            self.p_cluster[c]
            * self.p_blob(blob, l, c)
            * (1 if word is None else self.p_word(word, l, c))
            * self.p_level[d, l, c]
            for c in self.clusters
            for l in self.levels
        )

    def matched(self, d):
        """Section 5.2, by trying every assignment that uses each word."""
        blobs, words = self.pictures[d]
        if not len(words):
            return [(blob, None) for blob in blobs]
        blobs = list(blobs) * ceil(len(words) / len(blobs))
        repeated = list(words) * ceil(len(blobs) / len(words))
        chances = [{word: self.equation_7(d, blob, word) for word in words} for blob in blobs]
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

    def cluster_and_blobs(self, blobs, weights, c):
        """p(c) p(B | c), and each blob's posterior over the levels."""
        summands = [[self.p_blob(b, l, c) * weights[l, c] for l in self.levels] for b in blobs]
        joint = self.p_cluster[c] * prod(sum(s) ** (self.most_blobs / len(blobs)) for s in summands)
        return joint, [shares(s) for s in summands]

    def equation_3(self, blobs, weights):
        """p(w, B)."""
        return sum(
            self.cluster_and_blobs(blobs, weights, c)[0]
            * sum(self.p_word(slice(None), l, c) * weights[l, c] for l in self.levels)
            for c in self.clusters
        )

    def predict_refitted(self, blobs, iterations):
        weights = self.average.copy()
        for _ in range(iterations):
            found = [self.cluster_and_blobs(blobs, weights, c) for c in self.clusters]
            pooled = sum(joint * sum(levels) for joint, levels in found)
            for c in self.clusters:
                weights[:, c] = shares(pooled if self.weighting == "0" else sum(found[c][1]))
        return shares(self.equation_3(blobs, weights))

    def predict_marginal(self, blobs, training_pictures):
        return shares(sum(self.equation_3(blobs, self.p_level[d]) for d in training_pictures))


class Pairings(Hierarchy):
    """A C model with the options of docs/proposals.md. Every allowed matching is tried."""

    def __init__(self, model, pictures):
        super().__init__(model, pictures)
        self.words, settings = range(len(model.vocabulary_)), self.settings
        self.null = len(self.words)
        self.keywords = np.array([sum(w in words for _, words in pictures) for w in self.words])
        usual = sum(len(blobs) for blobs, words in pictures if len(words)) / self.keywords.sum()
        self.fertility = np.full(len(self.words), usual)
        self.null_region = (settings.null_region_prior or 0) * self.keywords / len(pictures)
        self.omission = np.full(len(self.words), settings.null_prior or 0)

    def factor(self, words, choice):
        """What a matching brings besides its pairs. It is 0 where a keyword lacks a region that it needs."""
        factor = exp(-self.null_region.sum())
        for word in words:
            taken, mean = choice.count(word), self.fertility[word]
            factor *= 1 if taken else self.null_region[word]
            if self.settings.pairing == "fertility":
                factor *= mean**taken * exp(-mean) / factorial(taken)
        return factor

    def matched(self, d):
        (blobs, words), settings = self.pictures[d], self.settings
        if len(words) and not settings.null_region_prior:
            blobs = list(blobs) * ceil(len(words) / len(blobs))
        most = {"repeated": ceil(len(blobs) / max(len(words), 1)), "one-to-one": 1, "fertility": len(blobs)}
        spare = [self.null] if settings.null_prior else [None] if settings.pairing == "one-to-one" else []
        offered = [*words, *spare] if len(words) else [None]
        chances = [{word: self.equation_7(d, blob, word) for word in offered} for blob in blobs]
        allowed = [
            choice
            for choice in product(offered, repeat=len(blobs))
            if all(choice.count(word) <= most[settings.pairing] for word in words)
        ]
        best = max(
            allowed, key=lambda c: self.factor(words, c) * prod(p[w] for p, w in zip(chances, c, strict=True))
        )
        self.log_factors += np.log(self.factor(words, best))
        for word in words:
            self.taken[word].append(best.count(word))
        return list(zip(blobs, best, strict=True))

    def step(self):
        self.log_factors, self.taken, settings = 0, [[] for _ in self.words], self.settings
        likelihood = super().step() + self.log_factors / len(self.pictures)
        usual = sum(map(sum, self.taken)) / self.keywords.sum()
        for w, taken in enumerate(self.taken):
            self.fertility[w] = with_prior(sum(taken), len(taken), usual, settings.fertility_strength)
            if prior := settings.null_region_prior:
                chance = with_prior(taken.count(0), len(taken), prior, settings.null_strength)
                self.null_region[w] = chance * len(taken) / len(self.pictures)
        return likelihood

    def refit(self, blob_counts, word_counts, posteriors):
        prior, strength = self.settings.null_prior, self.settings.null_strength
        if not prior:
            return super().refit(blob_counts, word_counts, posteriors)
        written = [count for count in word_counts if count[0] != self.null]
        nulls = [(at, n) for word, at, n in word_counts if word == self.null]
        self.word_table = self.word_table[:-1]
        if self.settings.null_by == "node":
            super().refit(blob_counts, written, posteriors)
            null = [
                with_prior(
                    sum(n for at, n in nulls if at == node),
                    sum(n for _, at, n in word_counts if at == node),
                    prior,
                    strength,
                )
                for node in range(self.word_table.shape[1])
            ]
            self.word_table = np.vstack([self.word_table * (1 - np.array(null)), null])
            return
        odds = self.omission / (1 - self.omission)
        omitted = [
            (w, at, n * shares(self.word_table[:, at] * odds)[w]) for at, n in nulls for w in self.words
        ]
        super().refit(blob_counts, written + omitted, posteriors)
        for w in self.words:
            lost, kept = (sum(n for word, _, n in counts if word == w) for counts in (omitted, written))
            self.omission[w] = with_prior(lost, lost + kept, prior, strength)
        lost = self.word_table * self.omission[:, None]
        self.word_table = np.vstack([self.word_table - lost, lost.sum(axis=0)])

    def predict_keywords(self, blobs):
        """Under `region-only`: how often each word is expected of the regions, and of the NULL region."""
        return shares(len(blobs) * self.predict(blobs, "region-only")[: self.null] + self.null_region)


def with_prior(count, total, prior, strength):
    return (count + strength * prior) / (total + strength)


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
