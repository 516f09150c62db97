"""Every claim can hold, fail and be inapplicable; its test finds it in the paper, and seldom in noise."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from projects import ROOT

from wordpix.measures.intervals import Estimate, paired_estimate
from wordpix.report import evidence as reading
from wordpix.report.claims import C0, CLAIMS, D0, I0, MOM_LDA, TABULATED, TRANSLATION
from wordpix.report.evidence import Evidence, lacks_of
from wordpix.report.verdicts import decide, estimates_of, margin_of, samples_needed, standing, verdicts
from wordpix.study.papers import paper_table
from wordpix.study.parameters import load_parameters
from wordpix.study.samples import Protocol
from wordpix.study.tables import headline_metrics

SPLITS = ["train", "heldout", "novel"]
METHODS = [*TABULATED, "binary-I-1-doc-vert", "binary-D-1-doc-vert"]
LEAD = "Linear-D-0 beats discrete translation"
SURER = "Given the words, the model is surer of a region than the truth is"


def table(value, **axes):
    rows = pd.DataFrame(product(range(6), *axes.values()), columns=["sample", *axes])
    noise = np.random.default_rng(0).normal(0, 1e-4, len(rows))
    return rows.assign(value=[value(*row[1:]) for row in rows.to_numpy()] + noise)


def annotation(value, methods=METHODS):
    return table(value, method=methods, split=SPLITS, measure=["PR", "NS", "KL"])


def iterations(value):
    return table(value, method=[I0, D0, C0], split=SPLITS, measure=["KL"], iteration=[5, 10, 20, 30])


def made_up(agrees):
    """Tables that bear out every claim or, with `agrees` false, none."""
    sign = 1 if agrees else -1

    def on_pictures(method, split, measure):
        if method == MOM_LDA:
            return 0.05 * sign + 0.3 * (split == "train" and not agrees)
        if method == TRANSLATION and split == "novel" and not agrees:
            return -0.1
        if method == D0 and split == "novel" and not agrees:
            return -0.2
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
        if method == "prior":
            return 0.4 - abs(level - 20) / 100
        return 0.1 * sign + 0.3 * (level == 30 and not agrees)

    def bits(name, split, measure):
        conditional = 2 + sign * 0.5 * (name == "V")
        return {
            "information": 1 + sign * 2 * (name == "III"),
            "weighted_entropy": 5,
            "conditional_entropy": conditional,
            "weighted_conditional_entropy": conditional + (not agrees),
        }[measure]

    measures = ["information", "weighted_entropy", "conditional_entropy", "weighted_conditional_entropy"]
    information = table(bits, method=["I", "III", "IV", "V"], split=["heldout"], measure=measures)
    entropy = np.arange(30.0)[::sign]
    ranking = pd.DataFrame({"word": ["dark", "yellow", *map(str, range(28))], "entropy": entropy})
    ranking = ranking.assign(z=entropy - 20, high=entropy + 1, pictures=100, adjective=True)
    return {
        "annotation": annotation(on_pictures),
        "correspondence": table(on_regions, method=paper_table(4).method, split=["heldout"], measure=["PR"]),
        "iterations": iterations(curve),
        "refusal": table(refusal, method=["prior", D0], split=SPLITS, measure=["NS"], level=[10, 20, 30]),
        "information": information,
        "chance": information.assign(value=0.5),
        "visualness": ranking,
        "ranking": ranking,
    }


def as_file(tables, **columns):
    """As notebook 17 saves them."""
    rows = [rows.assign(table=name) for name, rows in tables.items() if name != "chance" and "value" in rows]
    return pd.concat(rows).assign(**{"stopping": "curve", "words": "real", "start": 0} | columns)


def judged(files, protocol=None, lacks=()):
    found = verdicts({"toy": Evidence.of(files, protocol or Protocol(), set(lacks))})
    return found.set_index(["stopping", "claim"]).sort_index()


def lead_of(size, **columns):
    scores = annotation(lambda method, *_: 0.1 + size * (method == D0), [D0, TRANSLATION])
    return as_file({"annotation": scores}, **columns)


@pytest.mark.parametrize(("agrees", "outcome"), [(True, "holds"), (False, "fails")])
def test_every_claim_can_go_either_way(agrees, outcome):
    tables = made_up(agrees)
    found = {
        name: decide(estimates_of(claim(tables), 1 / 3), tests=4).verdict for name, claim in CLAIMS.items()
    }
    assert found == dict.fromkeys(CLAIMS, outcome)


def test_each_test_finds_its_claim_in_the_papers_own_tables():
    found = judged({}).loc["fixed"]
    assert found.paper.value_counts().to_dict() == {"holds": 15, "not applicable": 11}
    assert (found[["section", "scope", "test"]].map(len) > 0).all(axis=None)
    assert set(found.verdict) == {"not applicable"}


def test_the_papers_side_is_computed_from_its_tables(monkeypatch):
    by_hand = np.mean([1 - 0.073 / 0.102, 1 - 0.111 / 0.167, 1 - 0.433 / 0.714])
    assert margin_of(LEAD) == pytest.approx(by_hand)
    assert margin_of("Clustering slightly hurts on held-out pictures") == 0.1
    monkeypatch.setattr(reading, "paper_table", lambda n: paper_table(n).assign(value=lambda t: -t.value))
    assert CLAIMS["Linear-D-0 names regions best"](reading.papers_tables()).min(axis=None) < 0


def test_each_stop_and_the_shuffled_keywords_get_their_own_verdict():
    fits = [lead_of(0.03, stopping="fixed"), lead_of(-0.03, stopping="validation")]
    fits.append(lead_of(0, stopping="fixed", words="shuffled").assign(value=-0.01))
    found = judged({"claims": pd.concat(fits)})
    rows = found.xs(LEAD, level="claim")
    assert rows.corrected.tolist() == ["holds", "fails"] and set(rows.tests) == {2}
    assert standing(rows) == "depends on the stop"
    learns = found.xs("Discrete translation beats the prior", level="claim")
    assert learns.shuffled.tolist() == ["fails", "not applicable"] and set(rows.shuffled) == {""}


def test_a_regions_lead_that_shuffled_keywords_also_give_does_not_hold():
    information = {"information": made_up(True)["information"]}
    fits = [as_file(information, words=words) for words in ("real", "shuffled", "reshuffled")]
    name = "fixed", "A region tells much more than a picture"
    assert judged({"claims": pd.concat(fits)}).verdict[name] == "fails"
    fits[0] = fits[0].assign(value=2 * fits[0].value)
    assert judged({"claims": pd.concat(fits)}).loc[name][["verdict", "shuffled"]].tolist() == [
        "holds",
        "fails",
    ]


def test_starts_are_averaged_and_their_share_is_shown():
    def start(number, by_sample):
        rows = lead_of(0.03, start=number)
        return rows.assign(value=rows.value + (rows.method == TRANSLATION) * by_sample[rows["sample"]])

    random = np.random.default_rng(0)
    of_samples = random.normal(0, 0.01, 6)
    steady = judged({"claims": pd.concat(start(n, of_samples) for n in range(3))}).loc["fixed", LEAD]
    noisy = [start(n, random.normal(0, 0.01, 6)) for n in range(3)]
    unsteady = judged({"claims": pd.concat(noisy)}).loc["fixed", LEAD]
    assert steady.start_share < 0.01 and unsteady.start_share > 0.5
    each = [CLAIMS[LEAD]({"annotation": rows}).mean(axis=None) for rows in noisy]
    assert unsteady["mean"] == pytest.approx(np.mean(each))


@pytest.mark.parametrize(
    ("mean", "error", "outcome"),
    [(3, 1, "holds"), (-3, 1, "fails"), (0.1, 0.4, "equal within a margin"), (0.1, 0.5, "undecided")],
)
def test_an_interval_gives_its_verdict(mean, error, outcome):
    assert decide({"lead": Estimate(mean, error, np.inf)}, margin=1).verdict == outcome


def test_success_and_failure_are_corrected_alike():
    for tests, outcomes in (1, ["holds", "fails"]), (4, ["undecided"] * 2):
        assert [
            decide({"lead": Estimate(mean, 1, np.inf)}, tests=tests).verdict for mean in (2.2, -2.2)
        ] == outcomes


def test_the_interval_is_students_widened_for_overlap():
    # Mean 2, variance 1, and t = 4.303 at two degrees of freedom.
    for ratio, half in (0, 4.303 * (1 / 3) ** 0.5), (1 / 3, 4.303 * (2 / 3) ** 0.5):
        assert decide({"lead": paired_estimate([1, 2, 3], ratio)})[1:] == pytest.approx(
            (2 - half, 2 + half), abs=1e-3
        )


def test_novel_pictures_overlap_by_groups_and_disjoint_samples_not_at_all():
    def widths(**keys):
        found = judged({"claims": lead_of(0.03)}, Protocol(**keys)).loc["fixed"]
        return (found.high - found["mean"])[[LEAD, f"{LEAD} on novel pictures"]].to_numpy()

    assert widths(seen_groups=0.5) / widths(disjoint=True) == pytest.approx([3**0.5, 7**0.5], rel=1e-3)


def standing_of(*rows):
    columns = ["collection", "corrected", "corrected_low", "corrected_high"]
    return standing(pd.DataFrame(rows, columns=columns).assign(margin=1))


def test_a_claim_stands_by_the_rows_that_decide():
    holds, fails, open_ = ("holds", 1, 3), ("fails", -3, -1), ("undecided", -1, 3)
    assert standing_of(("a", *holds), ("b", *open_)) == "replicates"
    assert standing_of(("a", *fails), ("b", *open_)) == "fails"
    assert standing_of(("a", *holds), ("b", *fails)) == "depends on the collection"
    assert standing_of(("a", "holds", 0.1, 0.5), ("a", "fails", -0.5, -0.1)) == "equal within a margin"
    assert standing_of(("a", *open_)) == "undecided"
    assert standing_of(("a", "not comparable", np.nan, np.nan)) == "not comparable"


def study_without_a_difference(random, rivals, tests):
    """One collection of six overlapping samples and one of four disjoint ones, each at two stops.

    Each lead is the noise of the pictures and of three starts. Only the first is truly 0; the others are
    too if `rivals` is positive, and far ahead if it is negative, which is the worst case for holding.
    """
    count, rows = abs(rivals), []
    truth = np.where(np.arange(count) > 0, 10.0 * (rivals < 0), 0)
    for collection, _ in product(("overlapping", "disjoint"), ("fixed", "validation")):
        pictures = random.normal(size=(400, count))
        if collection == "disjoint":
            leads, ratio = pictures.reshape(4, 100, count).mean(axis=1), 0
        else:
            leads, ratio = (
                np.array([pictures[random.permutation(400)[:100]].mean(axis=0) for _ in range(6)]),
                1 / 3,
            )
        leads = truth + leads + random.normal(0, 0.1, (3, *leads.shape)).mean(axis=0)
        rows.append((collection, *decide(estimates_of(pd.DataFrame(leads), ratio), tests=tests)))
    return standing_of(*rows)


@pytest.mark.parametrize("rivals", [1, 6, -6])
def test_with_no_difference_the_whole_procedure_names_a_winner_at_most_one_time_in_twenty(rivals):
    random = np.random.default_rng(0)
    decided = [study_without_a_difference(random, rivals, tests=4) != "undecided" for _ in range(500)]
    assert np.mean(decided) <= 0.05


def test_without_the_correction_it_names_far_more():
    random = np.random.default_rng(0)
    assert np.mean([study_without_a_difference(random, 1, tests=1) != "undecided" for _ in range(200)]) > 0.08


def test_an_undecided_claim_says_how_many_pictures_it_needs():
    # By Student's table: 2.447 / √7 is below 1, and 2.571 / √6 is not.
    assert samples_needed(Estimate(1, 1, 3), deviation=1, margin=0, tests=1) == 7
    assert samples_needed(Estimate(0.5, 1, 3), deviation=1, margin=1.5, tests=1) == 7
    rows = lead_of(0)
    rows.loc[rows.method == TRANSLATION, "value"] += 0.05 * (-1.0) ** rows["sample"]
    sizes = as_file({"pictures": pd.DataFrame({"value": [1000.0]})})
    row = judged({"claims": pd.concat([rows, sizes])}, Protocol(disjoint=True)).loc["fixed", LEAD]
    assert row.corrected == "undecided" and 6000 < row.pictures_needed < 30_000


def test_what_each_collection_lacks():
    params = load_parameters(ROOT)
    lacks = {name: lacks_of(one, params.regions_of(name)) for name, one in params.collections.items()}
    assert lacks["corel5k"] == lacks["mirflickr"] == lacks["mirflickr-tags"] == set()
    assert lacks["corel16k"] == lacks["corel5k-deep"] == {"features"}
    assert lacks["siftflow"] == lacks["flickr8k"] == {"keywords"} and lacks["saiapr"] == {"cuts", "keywords"}
    found = judged({"claims": lead_of(0.03)}, lacks=["features"]).loc["fixed"].verdict
    assert found.pop("Discrete translation beats the prior") == "holds" and set(found) == {"not comparable"}


def test_a_truth_far_purer_than_the_papers_is_not_comparable():
    rows = as_file({"information": made_up(True)["information"]})
    assert judged({"claims": rows}).verdict["fixed", SURER] == "holds"
    assert judged({"claims": rows.assign(value=rows.value / 4)}).verdict["fixed", SURER] == "not comparable"


def test_a_verdict_names_the_reading_of_ours_that_reverses_it():
    for lead, named in (-0.03, "our start"), (0.02, "none"):
        found = judged({"claims": lead_of(0.03), "annotation": lead_of(lead)}).loc["fixed"].reversed_by
        assert found[LEAD] == named and found["Novel pictures peak sooner"] == ""


def test_most_of_the_gain_is_over_half():
    for share, outcome in (0.55, "holds"), (0.45, "fails"):
        curves = iterations(lambda method, split, measure, n, share=share: share if n <= 10 else 1)
        quantities = CLAIMS["Ten iterations bring most of the gain"]({"iterations": curves})
        assert decide(estimates_of(quantities, 0)).verdict == outcome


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
