"""Every claim can hold, fail and be inapplicable; its test finds it in the paper, and seldom in noise."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from wordpix.report import verdicts as judging
from wordpix.report.claims import CLAIMS, D0, I0, TRANSLATION
from wordpix.report.verdicts import verdict, verdicts
from wordpix.study.methods import RULES
from wordpix.study.papers import paper_table
from wordpix.study.samples import Protocol
from wordpix.study.tables import headline_metrics

SPLITS = ["train", "heldout", "novel"]
METHODS = [*paper_table(1).method.unique(), *(f"binary-{c}-1-{rule}" for c in "ID" for rule in RULES)]
CURVES = [I0, "binary-I-2-region-only", D0, "linear-C-0-region-only"]


def table(value, **axes):
    rows = pd.DataFrame(product(range(10), *axes.values()), columns=["sample", *axes])
    noise = np.random.default_rng(0).normal(0, 1e-4, len(rows))
    return rows.assign(value=[value(*row[1:]) for row in rows.to_numpy()] + noise)


def annotation(value):
    return table(value, method=METHODS, split=SPLITS, measure=["PR", "NS", "KL"])


def iterations(value):
    return table(value, method=CURVES, split=SPLITS, measure=["KL"], iteration=[5, 10, 20, 30])


def made_up(agrees):
    """Results that bear out every claim or, with `agrees` false, none."""
    sign = 1 if agrees else -1

    def on_pictures(method, split, measure):
        if method == "MoM-LDA":
            return 0.05 * sign + 0.3 * (split == "train" and not agrees)
        if method == TRANSLATION and split == "train" and not agrees:
            return -0.1
        tree = {"train": 0.025, "heldout": -0.005, "novel": -0.03}[split] * method.startswith("binary")
        ones = 0.05 * ("-1-" in method and not agrees)
        return 0.1 + 0.05 * (split == "train") + sign * (tree + 0.02 * (method == D0)) + ones

    def on_regions(method, *_):
        trees = 0.05 * (method.startswith("binary") and not agrees)
        lead = 0.02 * ("-C-" in method) - 0.02 * (method == TRANSLATION)
        return 0.1 + sign * lead + (0.06 if agrees else -0.001) * ("linear-D" in method) - trees

    def curve(method, split, measure, n):
        peak = {"heldout": 10 if agrees else 20, "novel": 5 if agrees else 30}.get(split)
        peak = peak or (10 if ("I-0" in method) == agrees else 30)
        return 1 - abs(n - peak) / 15

    def refusal(method, split, measure, level):
        return (
            0.4 - abs(level - 20) / 100
            if method == "prior"
            else 0.1 * sign + 0.3 * (level == 30 and not agrees)
        )

    def bits(words, name):
        return 1 + sign * 0.5 * (name == "V") + sign * 2 * (name == "III" and words == "real")

    information = table(bits, words=["real", "shuffled"], table=["I", "III", "IV", "V"])
    entropy = np.arange(30.0)[::sign]
    return {
        "annotation": annotation(on_pictures),
        "correspondence": table(on_regions, method=paper_table(4).method, split=["heldout"], measure=["PR"]),
        "iterations": iterations(curve),
        "refusal": table(refusal, method=["prior", D0], split=SPLITS, measure=["NS"], level=[10, 20, 30]),
        "information_samples": information.assign(
            information=information.value,
            conditional_entropy=information.value,
            weighted_entropy=5,
            weighted_conditional_entropy=information.value + (not agrees),
        ),
        "visualness": pd.DataFrame(
            {"word": ["dark", "yellow", *map(str, range(28))], "entropy": entropy, "z": entropy - 20}
        ).assign(low=entropy - 1, high=entropy + 1),
    }


def outcomes(tables, **settings):
    return verdicts(tables, Protocol(), **settings).set_index("claim").verdict


@pytest.mark.parametrize(("agrees", "outcome"), [(True, "holds"), (False, "fails")])
def test_every_claim_can_go_either_way(agrees, outcome):
    assert outcomes(made_up(agrees)).to_dict() == dict.fromkeys(CLAIMS, outcome)


def test_each_test_finds_its_claim_in_the_papers_own_tables():
    found = verdicts({}, Protocol())
    assert found.paper.value_counts().to_dict() == {"holds": 16, "not applicable": 11}
    assert (found[["section", "scope", "test"]].map(len) > 0).all(axis=None)


def test_the_paper_column_is_computed_from_its_tables(monkeypatch):
    monkeypatch.setattr(judging, "paper_table", lambda n: paper_table(n).assign(value=lambda t: -t.value))
    found = judging.paper_verdicts.__wrapped__()
    assert found["Linear-D-0 is the best overall choice"] == found["Linear-D-0 names regions best"] == "fails"


def test_claims_without_their_results_do_not_apply():
    assert set(outcomes({})) == {"not applicable"}
    scores = made_up(True)["annotation"].query("split != 'novel' and method != 'MoM-LDA'")
    found = outcomes({"annotation": scores})
    assert found["Clustering hurts on novel pictures"] == found["MoM-LDA overfits least"] == "not applicable"
    assert found["Linear-D-0 beats discrete translation"] == "holds"


def test_on_tokens_only_translation_is_comparable():
    found = outcomes({"annotation": made_up(True)["annotation"]}, lacks=["features"])
    assert found.pop("Discrete translation beats the prior") == "holds"
    assert set(found) == {"not comparable", "not applicable"}


def test_no_model_or_measure_is_hidden_by_the_others():
    def gain(method, split, measure):
        tree = 0.05 * method.startswith("binary-I") - 0.01 * method.startswith("binary-D")
        return 0.1 + tree + 0.02 * (method == D0) + 0.05 * (method == TRANSLATION and measure == "KL")

    def curve(method, split, measure, n):
        return 1 - (n if "I-2" in method else -n) / 100

    found = verdicts({"annotation": annotation(gain), "iterations": iterations(curve)}, Protocol()).set_index(
        "claim"
    )
    tallies = found[["verdict", "above", "below"]].apply(list, axis=1)
    assert tallies["Clustering helps on training pictures"] == ["fails", 1, 1]
    assert tallies["Linear-D-0 beats discrete translation"] == ["fails", 2, 1]
    assert tallies["The other models' training KL does not fall"] == ["fails", 2, 1]


def test_most_of_the_gain_is_over_half():
    for share, outcome in ((0.55, "holds"), (0.45, "fails")):
        curves = iterations(lambda method, split, measure, n, share=share: share if n <= 10 else 1)
        assert outcomes({"iterations": curves})["Ten iterations bring most of the gain"] == outcome


def test_the_interval_is_students_widened_for_overlap():
    # Mean 2, variance 1, and t = 4.303 at two degrees of freedom.
    lead = pd.DataFrame({"lead": [1.0, 2.0, 3.0]})
    for ratio, half in ((0, 4.303 * (1 / 3) ** 0.5), (1 / 3, 4.303 * (2 / 3) ** 0.5)):
        found = verdict(lead, ratio)
        assert (found["low"], found["high"]) == pytest.approx((2 - half, 2 + half), abs=1e-3)


def test_novel_pictures_overlap_by_groups():
    tables = {"annotation": made_up(True)["annotation"]}
    usual, halved = (verdicts(tables, Protocol(seen_groups=share)).set_index("claim") for share in (0.8, 0.5))
    widening = (halved.high - halved["mean"]) / (usual.high - usual["mean"])
    assert widening["Linear-D-0 beats discrete translation"] == pytest.approx(1)
    assert widening["Linear-D-0 beats discrete translation on novel pictures"] == pytest.approx(
        ((0.1 + 1) / (0.1 + 1 / 3)) ** 0.5
    )


def leads_without_a_difference(random, rivals):
    """Ten 75/25 splits of one collection, on whose pictures each lead is noise about a true 0."""
    pictures = random.normal(size=(400, rivals))
    return pd.DataFrame([pictures[random.permutation(400)[:100]].mean(axis=0) for _ in range(10)])


@pytest.mark.parametrize("rivals", [1, 24])
def test_noise_on_overlapping_samples_is_seldom_decided(rivals):
    random = np.random.default_rng(0)
    studies = [leads_without_a_difference(random, rivals) for _ in range(300)]
    decided = [verdict(leads, 1 / 3)["verdict"] != "undecided" for leads in studies]
    uncorrected = [verdict(leads)["verdict"] != "undecided" for leads in studies[:50]]
    assert np.mean(decided) < 0.05 + 2 * (0.05 * 0.95 / 300) ** 0.5
    assert np.mean(uncorrected) > 0.2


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


def test_a_verdict_names_the_options_that_reverse_it():
    def option(name, lead):
        return annotation(lambda m, *_: 0.1 + lead * (m == D0)).assign(choice="start", option=name)

    slight = option("slight", -0.001)
    slight.loc[slight.method == D0, "value"] += 0.02 * (-1.0) ** slight["sample"]
    released = option("released", 0.05)
    choices = pd.concat([released, option("same", 0.02), option("other", -0.05), slight])
    found = verdicts({"annotation": released, "choices": choices}, Protocol()).set_index("claim").reversed_by
    assert found["Linear-D-0 beats discrete translation"] == "start: other*; start: slight"
    assert found["Discrete translation beats the prior"] == "none"
    assert found["Novel pictures peak sooner"] == ""
