"""One fit that gives a model at its fixed stop, stopped on validation, and along the way."""

from collections.abc import Collection, Iterator
from copy import deepcopy

from wordpix.corpus import Corpus
from wordpix.measures.annotation import kl_divergence
from wordpix.models.base import Model
from wordpix.study.samples import split_validation

FIXED, VALIDATION, CURVE = "fixed", "validation", "curve"
_PATIENCE = 2  # iterations without a better validation KL
_MOST_ITERATIONS = 30  # as in the paper's Figure 3, unless the fixed stop lies beyond


def fit_with_stops(
    model: Model, train: Corpus, validation_share: float, curve: Collection[int] = ()
) -> Iterator[tuple[str, int, Model]]:
    """Yields each stop's name, its iteration, and the model as it then is. Score it before taking the next.

    A copy of the EM `model` is fitted to `train` less a validation part. FIXED is after its own count of
    iterations, or when it converges. VALIDATION is where that part's KL was best, once it has stopped
    improving. CURVE is after each of the iterations in `curve`.
    """
    inner, validation = split_validation(train, validation_share)
    fixed = dict(model.settings)["iterations"]
    needed = max([fixed, *curve])
    model = deepcopy(model)
    model.settings = model.settings.model_copy(update={"iterations": max(needed, _MOST_ITERATIONS)})
    best, best_iteration, least_loss, iteration = model, 0, float("inf"), 0
    for iteration in model.fit_steps(inner):
        if iteration <= best_iteration + _PATIENCE:
            loss = kl_divergence(model.predict_words(validation), validation.word_matrix(), model.prior_)
            if loss < least_loss - 1e-9:  # rounding error is no improvement
                best, best_iteration, least_loss = deepcopy(model), iteration, loss
        if iteration in curve:
            yield CURVE, iteration, model
        if iteration == fixed:
            yield FIXED, iteration, model
        if iteration >= max(needed, best_iteration + _PATIENCE):
            break
    if iteration < fixed:
        yield FIXED, iteration, model
    yield VALIDATION, best_iteration, best
