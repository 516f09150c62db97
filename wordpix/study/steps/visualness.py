"""Rank words by visualness, see what the selection chooses, and prune the vocabulary by the ranking."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.jobs import run_jobs
from wordpix.measures.annotation import kl_divergence, prediction_score
from wordpix.measures.visualness import RegionSelector, rank_words, selection_shift
from wordpix.models.base import Model, normalized
from wordpix.models.mixture import GaussianMixture
from wordpix.models.registry import make_model
from wordpix.study.samples import Sample
from wordpix.study.sections.visualness import VisualnessSettings
from wordpix.study.workspace import Study
from wordpix.vision.features import feature_names

# The axis of CIE Lab along which each colour word should move its regions.
COLOUR_AXES = {
    **dict.fromkeys(["yellow", "orange"], "+b"),
    **dict.fromkeys(["dark", "black"], "-L"),
    **dict.fromkeys(["red", "pink", "crimson"], "+a"),
    **dict.fromkeys(["blue", "purple"], "-b"),
    "green": "-a",
    "white": "+L",
}
SHOWN_PICTURES = 8


def run(study: Study) -> None:
    settings, corpus = study.params.visualness, study.corpus
    if np.count_nonzero(corpus.word_frequencies() > settings.pictures) < 2:
        raise InputError(
            f"ranking needs two words on over {settings.pictures} pictures: lower visualness.pictures"
        )
    selector = selector_for(corpus, settings, study.params.protocol.seed)
    counts = [n for times in (1, 2, 4, 8) if (n := times * settings.pictures) < len(corpus)]
    null = {n: selector.entropies(None, n, settings.null_draws) for n in counts}
    ranking = pd.DataFrame(rank_words(selector, null[settings.pictures], settings.pictures, settings.draws))
    shown = [
        *ranking.word.iloc[[0, -1]],
        *(word for word in settings.shown_words if word in set(ranking.word)),
    ]
    sizes = study.params.model_settings(study.collection, settings.pruning_model)
    pruned = run_jobs(prune, [(sample, settings, sizes) for sample in study.samples], label="pruning")
    tables = {
        "ranking": ranking,
        "null": pd.DataFrame(null).melt(var_name="pictures", value_name="entropy"),
        "chosen": pd.concat(_chosen(selector, word) for word in dict.fromkeys(shown)),
        "colours": _colour_shifts(study, selector, set(ranking.word)),
        "pruning": pd.DataFrame([row for rows in pruned for row in rows]),
    }
    for name, table in tables.items():
        table.to_csv(study.output("visualness") / f"{name}.csv", index=False)


def selector_for(corpus: Corpus, settings: VisualnessSettings, seed: int) -> RegionSelector:
    if corpus.has_tokens:
        raise InputError("visualness needs the regions' features, but this collection has only tokens")
    mixture = GaussianMixture(settings.components, seed=seed).fit(corpus.blobs)
    return RegionSelector(corpus, mixture.posteriors(corpus.blobs), settings.iterations, seed)


def prune(sample: Sample, settings: VisualnessSettings, sizes: dict[str, Any]) -> list[dict[str, Any]]:
    """Held-out gains on the words kept, from a fit to all words and from a fit to those alone."""
    train = sample.train
    # Small enough sets for the rarest word to be ranked.
    count = int(np.clip(train.word_frequencies().min() - 1, 1, settings.pictures))
    selector = selector_for(train, settings, sample.number)
    ranking = rank_words(selector, selector.entropies(None, count, settings.draws), count, settings.draws)
    orders = {
        "visualness": [row.word for row in ranking],
        "random": np.random.default_rng(sample.number).permutation(train.vocabulary).tolist(),
    }
    whole, rows = make_model(settings.pruning_model, seed=sample.number, **sizes).fit(train), []
    for share, (pruning, order) in product(settings.kept_shares, orders.items()):
        kept = sorted(order[: max(2, round(share * len(train.vocabulary)))])
        refitted = make_model(settings.pruning_model, seed=sample.number, **sizes).fit(
            train.with_vocabulary(kept)
        )
        before, after = (_gains(model, sample.heldout.with_vocabulary(kept)) for model in (whole, refitted))
        common = {"sample": sample.number, "kept_share": share, "pruning": pruning, "words": len(kept)}
        rows += [common | {"measure": name, "before": before[name], "after": after[name]} for name in before]
    return rows


def _gains(model: Model, corpus: Corpus) -> dict[str, float]:
    """Over the prior, when the model may say only the words of `corpus`."""
    columns, actual = [model.vocabulary_.index(word) for word in corpus.vocabulary], corpus.word_matrix()
    predicted, prior = normalized(model.predict_words(corpus)[:, columns]), normalized(model.prior_[columns])
    return {
        "PR": prediction_score(predicted, actual) - prediction_score(prior, actual),
        "KL": kl_divergence(prior, actual, prior) - kl_divergence(predicted, actual, prior),
    }


def _chosen(selector: RegionSelector, word: str) -> pd.DataFrame:
    """Relevance in pictures spread evenly through the word's: none is picked for its looks."""
    pictures = selector.pictures_of(word)
    selection = selector.select(pictures)
    columns = {"word": word, "picture": selector.corpus.blob_pictures[selection.blobs]}
    table = pd.DataFrame(columns | {"first": selection.relevance[0], "last": selection.relevance[-1]})
    return table[table.picture.isin(pictures[np.linspace(0, len(pictures) - 1, SHOWN_PICTURES, dtype=int)])]


def _colour_shifts(study: Study, selector: RegionSelector, words: set[str]) -> pd.DataFrame:
    groups = [group for group in study.params.regions_of(study.collection).features if group != "deep"]
    has_lab = "colour" in groups and study.definition.reader not in ("saiapr", "authors")
    rows = []
    for word, axis in COLOUR_AXES.items():
        if has_lab and word in words:
            values = study.corpus.blobs[:, feature_names(groups).index(f"mean {axis[1]}")] * int(
                f"{axis[0]}1"
            )
            rows.append({"word": word, "axis": axis} | selection_shift(selector, word, values, draws=30))
    columns = ["word", "axis", "pictures", "first", "last", "change_error", "random", "random_deviation"]
    return pd.DataFrame(rows, columns=columns)
