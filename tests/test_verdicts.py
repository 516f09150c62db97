"""Every claim can hold, fail and be inapplicable, on made-up results."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from wordpix.study.methods import RULES, paper_table
from wordpix.study.tables import headline_metrics
from wordpix.study.verdicts import CLAIMS, D0, verdict, verdicts

SPLITS = ["train", "heldout", "novel"]
METHODS = [*paper_table(1).method.unique(), *(f"binary-{c}-1-{rule}" for c in "ID" for rule in RULES)]
CURVES = ["linear-I-0-doc-vert", D0, "linear-C-0-region-only"]


def table(value, **axes):
    rows = pd.DataFrame(product(range(10), *axes.values()), columns=["sample", *axes])
    noise = np.random.default_rng(0).normal(0, 1e-4, len(rows))
    return rows.assign(value=[value(*row[1:]) for row in rows.to_numpy()] + noise)


def made_up(agrees):
    """Results that bear out every claim or, with `agrees` false, none."""
    sign = 1 if agrees else -1

    def annotation(method, split, measure):
        if method == "MoM-LDA":
            return 0.05 * sign + 0.3 * (split == "train" and not agrees)
        tree = {"train": 0.025, "heldout": -0.005, "novel": -0.03}[split] * method.startswith("binary")
        ones = 0.05 * ("-1-" in method and not agrees)
        return 0.1 + 0.05 * (split == "train") + sign * (tree + 0.02 * (method == D0)) + ones

    def iterations(method, split, measure, n):
        peak = {"heldout": 10 if agrees else 20, "novel": 5 if agrees else 30}.get(split)
        peak = peak or (10 if ("I-0" in method) == agrees else 30)
        return 1 - abs(n - peak) / 30

    def refusal(method, split, measure, level):
        return 0.4 - abs(level - 20) / 100 if method == "prior" else 0.1 + 0.3 * (level == 30 and not agrees)

    def entropy(words, name):
        return 1 + sign * 0.5 * (name == "V") + sign * (name == "III" and words == "real")

    information = table(entropy, words=["real", "shuffled"], table=["I", "III", "IV", "V"])
    return {
        "annotation": table(annotation, method=METHODS, split=SPLITS, measure=["PR", "KL"]),
        "correspondence": table(
            lambda method, *_: 0.1 + sign * (0.05 * ("-C-" in method) + 0.06 * ("linear-D" in method)),
            method=[m.replace("doc-vert", "region-only") for m in METHODS if "linear" in m or "region" in m],
            split=["heldout"],
            measure=["PR"],
        ),
        "iterations": table(
            iterations, method=CURVES, split=SPLITS, measure=["KL"], iteration=[5, 10, 20, 30]
        ),
        "refusal": table(refusal, method=["prior", D0], split=SPLITS, measure=["NS"], level=[10, 20, 30]),
        "information_samples": information.assign(
            information=information.value,
            conditional_entropy=information.value,
            weighted_conditional_entropy=information.value + (not agrees),
        ),
    }


@pytest.mark.parametrize(("agrees", "outcome"), [(True, "holds"), (False, "fails")])
def test_every_claim_can_go_either_way(agrees, outcome):
    found = verdicts(made_up(agrees)).set_index("claim").verdict
    assert found.to_dict() == dict.fromkeys(CLAIMS, outcome)


def test_claims_without_their_results_do_not_apply():
    assert set(verdicts({}).verdict) == {"not applicable"}
    scores = made_up(True)["annotation"].query("split != 'novel' and method != 'MoM-LDA'")
    found = verdicts({"annotation": scores}).set_index("claim").verdict
    assert found["Clustering hurts on novel pictures"] == found["MoM-LDA overfits least"] == "not applicable"
    assert found["Linear-D-0 beats discrete translation"] == "holds"


def test_the_interval_is_students():
    # Mean 2, standard error 1 / sqrt(3), and t = 4.303 at two degrees of freedom.
    found = verdict(pd.DataFrame({"lead": [1.0, 2.0, 3.0]}))
    assert found["verdict"] == "undecided"
    assert (found["low"], found["high"]) == pytest.approx((-0.484, 4.484), abs=1e-3)


def test_metrics_name_only_the_models_that_were_fitted():
    values = {
        "prior": 0.9,
        "discrete-translation": 0.3,
        "binary-I-0-ave-vert": 0.1,
        "binary-C-0-ave-vert": 0.2,
    }
    scores = pd.DataFrame(
        {"method": list(values), "value": values.values(), "split": "heldout", "measure": "PR"}
    )
    assert headline_metrics(scores) == {"translation": 0.3, "tree": 0.2, "best": 0.3}
    assert headline_metrics(scores[:2]) == {"translation": 0.3, "best": 0.3}
