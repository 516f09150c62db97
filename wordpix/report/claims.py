"""The papers' claims, each with its section, its scope and its test.

A test turns a collection's tables into (samples, quantities), all of which the claim says are positive.
Its docstring is shown in the overview. Where a paper is vague, the margin is ours; "most" is over half.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from wordpix.study.papers import paper_table
from wordpix.study.scoring import absolute_levels

Tables = Mapping[str, pd.DataFrame]  # by file stem. A missing table, method or split raises KeyError.
D0, I0, TRANSLATION = "linear-D-0-doc-vert", "linear-I-0-doc-vert", "discrete-translation"
TABULATED = paper_table(1).method.unique()
MEASURES = ("PR", "NS", "KL")
INTERVAL = ["mean", "low", "high"]  # the rows of a test that has no samples, but intervals of its own


@dataclass(frozen=True)
class Claim:
    section: str  # arabic in the first paper, roman in the second
    scope: str
    test: Callable[[Tables], pd.DataFrame]
    split: str = "heldout"  # whose overlap its interval allows for
    needs: tuple[str, ...] = ("features",)  # of a collection, if it is to be like the paper's

    def __call__(self, tables: Tables) -> pd.DataFrame:
        return self.test(tables)

    @property
    def description(self) -> str:
        return " ".join((getattr(self.test, "func", self.test).__doc__ or "").split())


def _wide(table: pd.DataFrame, split: str, measure: str = "PR", by: str | None = None) -> pd.DataFrame:
    """A row a sample; a column a method, or a method and a value of `by`."""
    chosen = table[(table.split == split) & (table.measure == measure)]
    if chosen.empty:
        raise KeyError(split)
    return chosen.pivot(index="sample", columns=["method", by] if by else "method", values="value")


def _gains(tables: Tables, split: str, measure: str = "PR") -> pd.DataFrame:
    """Of the methods in Tables 1-3."""
    return _wide(tables["annotation"], split, measure).filter(TABULATED)


def _region_gains(tables: Tables) -> pd.DataFrame:
    """Held-out PR of the methods in Table 4, under the names that Tables 1-3 give them."""
    renamed = {"linear-I-0-region-only": I0, "linear-D-0-region-only": D0}
    return _wide(tables["correspondence"], "heldout").filter(paper_table(4).method).rename(columns=renamed)


def _curves(table: pd.DataFrame, split: str, measure: str, along: str) -> dict[str, pd.DataFrame]:
    """For each of the paper's methods, (samples, values of `along`)."""
    wide = _wide(table, split, measure, along)
    return {method: wide[method] for method in wide.columns.unique(0) if method in TABULATED}


def _in_spreads(gains: pd.DataFrame) -> pd.DataFrame:
    """So that measures can be averaged. Unlike ranks, this keeps the size of a lead."""
    return gains / gains.mean().std()


def _lead(gains: pd.DataFrame, method: str) -> pd.DataFrame:
    return gains.drop(columns=method).rsub(gains[method], axis=0)


def _beats_prior(split: str, tables: Tables) -> pd.DataFrame:
    """Each method's gain over the prior."""
    return _gains(tables, split).add_prefix("PR gain of ")


def _translation_beats_prior(tables: Tables) -> pd.DataFrame:
    """Its gain over the prior on each split."""
    splits = tables["annotation"].split.unique()
    return pd.DataFrame({f"PR gain, {split}": _gains(tables, split)[TRANSLATION] for split in splits})


def _beats_translation(split: str, tables: Tables) -> pd.DataFrame:
    """Its lead on each measure."""
    return pd.DataFrame({f"lead in {m}": _lead(_gains(tables, split, m), D0)[TRANSLATION] for m in MEASURES})


def _best_overall(tables: Tables) -> pd.DataFrame:
    """Its mean lead over each other method, every column of the tables being scaled to the same spread."""
    contests = [_gains(tables, s, m) for s in tables["annotation"].split.unique() for m in MEASURES]
    contests += [_region_gains(tables)] if "correspondence" in tables else []
    leads = pd.concat(_lead(_in_spreads(gains), D0) for gains in contests)
    return leads.groupby("sample").mean().add_prefix("mean lead in spreads over ")


def _clustering(split: str, tables: Tables) -> pd.DataFrame:
    """Tree against line, for I-0 and for D-0, over the three measures scaled to the same spread.
    Slightly: the tree keeps most of the line's gain."""
    gains = pd.concat(_in_spreads(_gains(tables, split, m)) for m in MEASURES).groupby("sample").mean()
    found, sign = {}, 1 if split == "train" else -1
    for model in ("I-0", "D-0"):
        tree, line = (gains[f"{topology}-{model}-doc-vert"] for topology in ("binary", "linear"))
        found[f"{model}: the tree's {'lead' if sign > 0 else 'loss'} in spreads"] = sign * (tree - line)
        if split == "heldout":
            found[f"{model}: the tree's gain less half the line's, in spreads"] = tree - line / 2
    return pd.DataFrame(found)


def _ten_suffice(tables: Tables) -> pd.DataFrame:
    """Each model's gain after ten iterations, less half of its peak."""
    curves = _curves(tables["iterations"], "heldout", "KL", "iteration")
    return pd.DataFrame({f"bits, {m}": c[10] - c.max(axis=1) / 2 for m, c in curves.items()})


def _novel_peaks_sooner(tables: Tables) -> pd.DataFrame:
    """The iterations from the novel peak to the held-out one, as a mean over the models."""
    heldout, novel = (
        pd.DataFrame({m: c.idxmax(axis=1) for m, c in _curves(tables["iterations"], *key).items()})
        for key in (("heldout", "KL", "iteration"), ("novel", "KL", "iteration"))
    )
    return (heldout - novel).mean(axis=1).to_frame("iterations")


def _training_fall(of_i0: bool, tables: Tables) -> pd.DataFrame:
    """The fall from the mean curve's best earlier iteration to its last. Under 0.01 bits is no fall."""
    curves = _curves(tables["iterations"], "train", "KL", "iteration").items()
    falls = pd.DataFrame(
        {m: c[c.iloc[:, :-1].mean().idxmax()] - c.iloc[:, -1] for m, c in curves if ("I-0" in m) == of_i0}
    )
    return (falls - 0.01).add_prefix("bits over, ") if of_i0 else (0.01 - falls).add_prefix("bits under, ")


def _within(margin: float, differences: dict[str, pd.Series]) -> pd.DataFrame:
    table = pd.DataFrame(differences).add_suffix(")")
    sides = (margin + table).add_prefix(f"{margin} + ("), (margin - table).add_prefix(f"{margin} - (")
    return pd.concat(sides, axis=1)


def _ones_resemble_zeros(tables: Tables) -> pd.DataFrame:
    """Each differs by less than 0.01, as a mean over the inference rules."""
    scores = _wide(tables["annotation"], "heldout")
    models = scores.T.groupby(scores.columns.str[: len("binary-I-0")]).mean().T
    return _within(
        0.01, {f"{c}-1 less {c}-0": models[f"binary-{c}-1"] - models[f"binary-{c}-0"] for c in "ID"}
    )


def _level_suits(tables: Tables) -> pd.DataFrame:
    """NS where the prior's training NS peaks, less 95% of the model's best: the median over the models."""
    scores = absolute_levels(tables["refusal"])
    level = _wide(scores, "train", "NS", "level")["prior"].mean().idxmax()
    curves = _curves(scores, "heldout", "NS", "level")
    spare = pd.DataFrame({m: c[level] - 0.95 * c.max(axis=1) for m, c in curves.items()})
    return spare.median(axis=1).to_frame("NS")


def _above_prior_throughout(tables: Tables) -> pd.DataFrame:
    """Each model's gain at each level where the prior scores above 0, in every sample."""
    prior = _wide(tables["refusal"], "heldout", "NS", "level")["prior"]
    curves = _curves(tables["refusal"], "heldout", "NS", "level").items()
    levels = prior.columns[(prior > 0).all()]
    return pd.DataFrame({f"NS gain of {m} at level {x}": c[x] for m, c in curves for x in levels})


def _mom_lda_overfits_least(tables: Tables) -> pd.DataFrame:
    """Each other method's drop from training to held-out pictures, less MoM-LDA's, on each measure."""
    changes = {m: _gains(tables, "heldout", m) - _gains(tables, "train", m) for m in MEASURES}
    return pd.concat(
        [_lead(c, "MoM-LDA").add_prefix(f"excess {m} drop of ") for m, c in changes.items()], axis=1
    )


def _c_suits_regions(tables: Tables) -> pd.DataFrame:
    """The paper's own comparison: linear-C-0's lead over linear-I-0 on regions, less that on pictures."""
    regions, pictures = (
        _lead(gains, "linear-C-0-region-only")[I0]
        for gains in (_region_gains(tables), _gains(tables, "heldout"))
    )
    return (regions - pictures).to_frame("PR")


def _proxy(tables: Tables) -> pd.DataFrame:
    """The correlation, over the methods, of the gain on pictures with that on regions."""
    return _region_gains(tables).corrwith(_gains(tables, "heldout"), axis=1).to_frame("correlation")


def _best_on_regions(tables: Tables) -> pd.DataFrame:
    """Its lead over each other method."""
    return _lead(_region_gains(tables), D0).add_prefix("lead in PR over ")


def _worst_on_regions(tables: Tables) -> pd.DataFrame:
    """Each other method's lead over it."""
    return -_lead(_region_gains(tables), TRANSLATION).add_prefix("lead in PR of ")


def _information(tables: Tables, column: str, words: str = "real") -> pd.DataFrame:
    samples = tables["information_samples"]
    return samples.pivot(index="sample", columns=["words", "table"], values=column)[words]


def _regions_tell_more(tables: Tables) -> pd.DataFrame:
    """Table III's information less twice Table I's. That it exceeds Table I's is only Jensen's inequality."""
    information = _information(tables, "information")
    return (information["III"] - 2 * information["I"]).to_frame("bits")


def _beyond_chance(tables: Tables) -> pd.DataFrame:
    """Our control: Table III's information less Table I's, less the same with shuffled words."""
    excess = _information(tables, "information") - _information(tables, "information", "shuffled")
    return (excess["III"] - excess["I"]).to_frame("bits")


def _surer_than_truth(tables: Tables) -> pd.DataFrame:
    """H(W|B) as a share of H(W), in Table V less in Table IV, since the two range over different words."""
    left = _information(tables, "weighted_conditional_entropy") / _information(tables, "weighted_entropy")
    return (left["V"] - left["IV"]).to_frame("share of H(W)")


def _averages_agree(tables: Tables) -> pd.DataFrame:
    """H(W|B) differs by less than 0.25 bits."""
    weighted, plain = (_information(tables, f"{kind}conditional_entropy") for kind in ("weighted_", ""))
    return _within(0.25, {f"weighted less plain in {t}": weighted[t] - plain[t] for t in ("IV", "V")})


def _entropy_below(bound: float, word: str, tables: Tables) -> pd.DataFrame:
    row = tables["visualness"].set_index("word").loc[word]
    return pd.DataFrame({"bits": [bound - row.entropy, bound - row.high, bound - row.low]}, INTERVAL)


def _yellow_is_visual(tables: Tables) -> pd.DataFrame:
    """The mean entropy of random sets of pictures, less the word's."""
    ranking = tables["visualness"]
    if len(ranking) < 2:
        raise KeyError("yellow")
    return _entropy_below(np.polyfit(ranking.z, ranking.entropy, 1)[1], "yellow", tables)  # where z is 0


def _dark_leads(tables: Tables) -> pd.DataFrame:
    """The entropy that bounds the lowest tenth of the words, as in Table VI, less the word's."""
    return _entropy_below(tables["visualness"].entropy.quantile(0.1), "dark", tables)


_TREES = "I-0 and D-0 under doc-vert; PR, NS and KL"
_TABLE_4 = "Table 4's 12 methods; held-out PR"
CLAIMS = {
    "Discrete translation beats the prior": Claim(
        "7.1.3, Table 1", "every split; PR", _translation_beats_prior, split="novel", needs=()
    ),
    "Every tabulated method beats the prior on held-out pictures": Claim(
        "7.1.3, Table 1", "25 methods; PR", partial(_beats_prior, "heldout")
    ),
    "Every tabulated method beats the prior on novel pictures": Claim(
        "7.1.3, Table 1", "25 methods; PR", partial(_beats_prior, "novel"), split="novel"
    ),
    "Linear-D-0 beats discrete translation": Claim(
        "7.1.3", "held-out PR, NS and KL", partial(_beats_translation, "heldout")
    ),
    "Linear-D-0 beats discrete translation on novel pictures": Claim(
        "7.1.3", "PR, NS and KL", partial(_beats_translation, "novel"), split="novel"
    ),
    "Linear-D-0 is the best overall choice": Claim(
        "7.2", "25 methods; every measure and split, and Table 4", _best_overall, split="novel"
    ),
    "Clustering helps on training pictures": Claim("7.1.3", _TREES, partial(_clustering, "train")),
    "Clustering slightly hurts on held-out pictures": Claim("7.1.3", _TREES, partial(_clustering, "heldout")),
    "Clustering hurts on novel pictures": Claim(
        "7.1.3", _TREES, partial(_clustering, "novel"), split="novel"
    ),
    "I-1 and D-1 resemble I-0 and D-0": Claim("7.1.3", "trees; held-out PR", _ones_resemble_zeros),
    "MoM-LDA overfits least": Claim("7.1.3", "25 methods; PR, NS and KL", _mom_lda_overfits_least),
    "Ten iterations bring most of the gain": Claim("7.1.1, Figure 3", "held-out KL", _ten_suffice),
    "Novel pictures peak sooner": Claim("7.1.1, Figure 3", "KL", _novel_peaks_sooner, split="novel"),
    "I-0's training KL peaks and falls": Claim("7.1.1, Figure 3", "I-0", partial(_training_fall, True)),
    "The other models' training KL does not fall": Claim(
        "7.1.1, Figure 3", "I-2, D-0 and C-0", partial(_training_fall, False)
    ),
    "The prior's refusal level suits the other models": Claim("6.1.2, Figure 4", "held-out NS", _level_suits),
    "The models beat the prior at every refusal level": Claim(
        "7.1.2, Figure 4", "held-out NS", _above_prior_throughout
    ),
    "Annotation is a proxy for correspondence": Claim("6.2", _TABLE_4, _proxy),
    "C models do relatively better at correspondence": Claim("7.2", "lines; held-out PR", _c_suits_regions),
    "Linear-D-0 names regions best": Claim("7.2, Table 4", _TABLE_4, _best_on_regions),
    "Discrete translation names regions worst": Claim("7.2, Table 4", _TABLE_4, _worst_on_regions),
    "A region tells much more than a picture": Claim("IV", "Tables I and III", _regions_tell_more),
    "A region tells more than a picture, beyond chance": Claim("IV", "Tables I and III", _beyond_chance),
    # The paper puts the truth's entropy down to errors of segmentation, which drawn outlines do not have.
    "Given the words, the model is surer of a region than the truth is": Claim(
        "IV", "Tables IV and V, weighted; machine-cut regions", _surer_than_truth, needs=("features", "cuts")
    ),
    "Weighted and plain averages agree": Claim("II-A", "Tables IV and V", _averages_agree),
    "Yellow is a visual word": Claim("V-A, Figure 2", "sets of pictures of equal size", _yellow_is_visual),
    "Dark is among the most visual words": Claim("V-A, Table VI", "the ranked words", _dark_leads),
}
