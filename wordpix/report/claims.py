"""The papers' claims, each with its section, its scope, its test and its margin.

A test turns a collection's tables into (samples, quantities), all of which the claim says are positive.
Its docstring is shown in the overview. Where a paper is vague, the bound is ours; "most" is over half.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from wordpix.study.papers import paper_table
from wordpix.study.scoring import absolute_levels

Tables = Mapping[str, pd.DataFrame]  # by name. A missing table, method or split raises KeyError.
D0, I0, C0 = "linear-D-0-doc-vert", "linear-I-0-doc-vert", "linear-C-0-region-only"
TRANSLATION, MOM_LDA = "discrete-translation", "MoM-LDA-shared"
TABULATED = list(paper_table(1).method.replace("MoM-LDA", MOM_LDA).unique())
MEASURES = ("PR", "NS", "KL")
OWN_ERROR = ["mean", "error", "pictures"]  # the rows of a test that has no samples
TENTH = 0.1  # of linear-D-0's gain: in the paper 0.01 PR, a difference that it calls slight

# What a collection must have, if it is to be like the paper's in what a claim is about.
NEEDS = {
    "features": "continuous features of colour, texture and shape",
    "cuts": "machine-cut regions",
    "keywords": "keywords given to the whole picture, not read off its regions or out of sentences",
    "mixed truth": "region truth with at least half the entropy of the paper's",
}


@dataclass(frozen=True)
class Claim:
    section: str  # arabic in the first paper, roman in the second
    scope: str
    test: Callable[[Tables], pd.DataFrame]
    split: str = "heldout"  # whose overlap its interval allows for
    needs: tuple[str, ...] = ("features", "cuts", "keywords")
    # Above 0, the claim's sides may be found equal: within this, or the paper's own difference if larger.
    least_margin: float = 0.0
    is_learning: bool = False  # so it must not hold on shuffled keywords
    has_stop: bool = True  # or else it reads a whole curve, or no EM model

    def __call__(self, tables: Tables) -> pd.DataFrame:
        """Empty where the tables cannot test it."""
        try:
            return self.test(tables).dropna(axis=1, how="all")
        except KeyError:
            return pd.DataFrame()

    @property
    def description(self) -> str:
        return " ".join((getattr(self.test, "func", self.test).__doc__ or "").split())


def _wide(table: pd.DataFrame, split: str, measure: str = "PR", by: str | None = None) -> pd.DataFrame:
    """A row a sample, averaged over its starts; a column a method, or a method and a value of `by`."""
    chosen = table[(table.split == split) & (table.measure == measure)]
    if chosen.empty:
        raise KeyError(split)
    columns = ["method", by] if by else ["method"]
    return chosen.groupby(["sample", *columns]).value.mean().unstack(columns)


def _gains(tables: Tables, split: str, measure: str = "PR") -> pd.DataFrame:
    """Of the methods in Tables 1-3."""
    return _wide(tables["annotation"], split, measure).filter(TABULATED)


def _shares(tables: Tables, split: str) -> pd.DataFrame:
    """Gains as shares of linear-D-0's on held-out pictures, averaged over the three measures."""
    scores = tables["annotation"]
    shares = [_wide(scores, split, m) / abs(_wide(scores, "heldout", m)[D0].mean()) for m in MEASURES]
    return pd.concat(shares).groupby("sample").mean()


def _region_gains(tables: Tables) -> pd.DataFrame:
    """Held-out PR of the methods in Table 4, under the names that Tables 1-3 give them."""
    renamed = {"linear-I-0-region-only": I0, "linear-D-0-region-only": D0}
    return _wide(tables["correspondence"], "heldout").filter(paper_table(4).method).rename(columns=renamed)


def _curves(table: pd.DataFrame, split: str, measure: str, along: str) -> dict[str, pd.DataFrame]:
    """For each of the paper's methods, (samples, values of `along`)."""
    wide = _wide(table, split, measure, along)
    return {method: wide[method] for method in wide.columns.unique(0) if method in TABULATED}


def _lead(gains: pd.DataFrame, method: str) -> pd.DataFrame:
    return gains.drop(columns=method).rsub(gains[method], axis=0)


def _beats_prior(split: str, tables: Tables) -> pd.DataFrame:
    """Each method's gain over the prior."""
    return _gains(tables, split).add_prefix("PR gain of ")


def _translation_beats_prior(tables: Tables) -> pd.DataFrame:
    """Its gain over the prior on held-out pictures, and on novel ones if there are any."""
    splits = [split for split in tables["annotation"].split.unique() if split != "train"]
    return pd.DataFrame({f"PR gain, {split}": _gains(tables, split)[TRANSLATION] for split in splits})


def _beats_translation(split: str, tables: Tables) -> pd.DataFrame:
    """Its lead, as a share of its held-out gain, over the three measures."""
    return _lead(_shares(tables, split), D0)[TRANSLATION].to_frame("lead, in shares")


def _best_overall(tables: Tables) -> pd.DataFrame:
    """Its mean lead over each other method, every column of the tables being scaled to the same spread."""
    contests = [_gains(tables, s, m) for s in tables["annotation"].split.unique() for m in MEASURES]
    if "correspondence" in tables:
        contests.append(_region_gains(tables))
    leads = pd.concat(_lead(gains / gains.mean().std(), D0) for gains in contests)
    return leads.groupby("sample").mean().add_prefix("mean lead in spreads over ")


def _clustering(split: str, tables: Tables) -> pd.DataFrame:
    """Trees against lines, as a share of linear-D-0's held-out gain, over I-0, D-0 and the three measures."""
    shares = _shares(tables, split)
    trees = shares[["binary-I-0-doc-vert", "binary-D-0-doc-vert"]].mean(axis=1)
    lines = shares[[I0, D0]].mean(axis=1)
    if split == "train":
        return (trees - lines).to_frame("the trees' lead, in shares")
    return (lines - trees).to_frame("the trees' loss, in shares")


def _ten_suffice(tables: Tables) -> pd.DataFrame:
    """Each model's gain after ten iterations, less half of its peak."""
    curves = _curves(tables["iterations"], "heldout", "KL", "iteration")
    return pd.DataFrame({f"bits, {m}": c[10] - c.max(axis=1) / 2 for m, c in curves.items()})


def _novel_peaks_sooner(tables: Tables) -> pd.DataFrame:
    """The iterations from the novel peak to the held-out one, as a mean over the models."""
    peaks = {}
    for split in "heldout", "novel":
        curves = _curves(tables["iterations"], split, "KL", "iteration")
        peaks[split] = pd.DataFrame({method: curve.idxmax(axis=1) for method, curve in curves.items()})
    return (peaks["heldout"] - peaks["novel"]).mean(axis=1).to_frame("iterations")


def _training_falls(tables: Tables) -> pd.DataFrame:
    curves = _curves(tables["iterations"], "train", "KL", "iteration")
    return pd.DataFrame({m: c[c.iloc[:, :-1].mean().idxmax()] - c.iloc[:, -1] for m, c in curves.items()})


def _i0_falls(tables: Tables) -> pd.DataFrame:
    """The fall from the mean curve's best earlier iteration to its last, less 0.01 bits, which is no fall."""
    return (_training_falls(tables).filter(like="I-0").mean(axis=1) - 0.01).to_frame("bits")


def _others_do_not_fall(tables: Tables) -> pd.DataFrame:
    """0.01 bits, less the fall from the mean curve's best earlier iteration to its last."""
    return (0.01 - _training_falls(tables).filter([D0, C0])).add_prefix("bits, ")


def _within(margin: float, differences: dict[str, pd.Series]) -> pd.DataFrame:
    """The two one-sided tests of equivalence."""
    table = pd.DataFrame(differences).add_suffix(")")
    sides = (margin + table).add_prefix(f"{margin} + ("), (margin - table).add_prefix(f"{margin} - (")
    return pd.concat(sides, axis=1)


def _ones_resemble_zeros(tables: Tables) -> pd.DataFrame:
    """From one start, each differs by less than a tenth of linear-D-0's gain, over the three measures."""
    scores = tables["annotation"]
    shares = _shares({"annotation": scores[scores.start == 0] if "start" in scores else scores}, "heldout")
    changes = {
        f"{c}-1 less {c}-0": shares[f"binary-{c}-1-doc-vert"] - shares[f"binary-{c}-0-doc-vert"] for c in "ID"
    }
    return _within(TENTH, changes)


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
    levels = prior.columns[(prior > 1e-9).all()]
    return pd.DataFrame({f"NS gain of {m} at level {x:g}": c[x] for m, c in curves for x in levels})


def _mom_lda_overfits_least(tables: Tables) -> pd.DataFrame:
    """Each other method's drop from training to held-out pictures, less that of MoM-LDA with shared factors,
    as a share of linear-D-0's held-out gain, over the three measures."""
    changes = (_shares(tables, "heldout") - _shares(tables, "train")).filter(TABULATED)
    return _lead(changes, MOM_LDA).add_prefix("excess drop, in shares, of ")


def _region_shares(tables: Tables) -> pd.DataFrame:
    gains = _region_gains(tables)
    return gains / abs(gains[D0].mean())


def _c_suits_regions(tables: Tables) -> pd.DataFrame:
    """The paper's own comparison: linear-C-0's lead over linear-I-0 on regions, less that on pictures."""
    regions = _lead(_region_gains(tables), C0)[I0]
    pictures = _lead(_gains(tables, "heldout"), C0)[I0]
    return (regions - pictures).to_frame("PR")


def _proxy(tables: Tables) -> pd.DataFrame:
    """The correlation, over the methods, of the gain on pictures with that on regions."""
    return _region_gains(tables).corrwith(_gains(tables, "heldout"), axis=1).to_frame("correlation")


def _best_on_regions(tables: Tables) -> pd.DataFrame:
    """Its lead over each other method, as a share of its gain."""
    return _lead(_region_shares(tables), D0).add_prefix("lead, in shares, over ")


def _worst_on_regions(tables: Tables) -> pd.DataFrame:
    """Each other method's lead over it, as a share of linear-D-0's gain."""
    return -_lead(_region_shares(tables), TRANSLATION).add_prefix("lead, in shares, of ")


def _regions_tell_more(tables: Tables) -> pd.DataFrame:
    """Table III's information less twice Table I's, each counted from what shuffled keywords give;
    less 0.05 bits, which is not much."""
    found, by_chance = (_wide(tables[name], "heldout", "information") for name in ("information", "chance"))
    excess = found - by_chance
    return (excess["III"] - 2 * excess["I"] - 0.05).to_frame("bits")


def _surer_than_truth(tables: Tables) -> pd.DataFrame:
    """H(W|B) as a share of H(W), in Table V less in Table IV, since the two range over different words."""
    conditional = _wide(tables["information"], "heldout", "weighted_conditional_entropy")
    left = conditional / _wide(tables["information"], "heldout", "weighted_entropy")
    return (left["V"] - left["IV"]).to_frame("share of H(W)")


def _averages_agree(tables: Tables) -> pd.DataFrame:
    """H(W|B) differs by less than 0.25 bits."""
    weighted = _wide(tables["information"], "heldout", "weighted_conditional_entropy")
    plain = _wide(tables["information"], "heldout", "conditional_entropy")
    return _within(0.25, {f"weighted less plain in {t}": weighted[t] - plain[t] for t in ("IV", "V")})


def _entropy_below(bound: float, word: str, tables: Tables) -> pd.DataFrame:
    row = tables["visualness"].set_index("word").loc[word]
    error = (row.high - row.entropy) / 1.96
    return pd.DataFrame({"bits": [bound - row.entropy, error, row.pictures]}, OWN_ERROR)


def _yellow_is_visual(tables: Tables) -> pd.DataFrame:
    """The mean entropy of random sets of pictures, less the word's."""
    ranking = tables["ranking"]
    if len(ranking) < 2:
        raise KeyError("yellow")
    return _entropy_below(np.polyfit(ranking.z, ranking.entropy, 1)[1], "yellow", tables)  # where z is 0


def _dark_leads(tables: Tables) -> pd.DataFrame:
    """The entropy that bounds the lowest tenth of the adjectives, as in Table VI, less the word's."""
    ranking = tables["ranking"]
    return _entropy_below(ranking.entropy[ranking["adjective"]].quantile(0.1), "dark", tables)


_TREES = "I-0 and D-0 under doc-vert; PR, NS and KL"
_CURVE = partial(Claim, "7.1.1, Figure 3", has_stop=False)
_REGIONS = partial(Claim, needs=("features", "cuts"))
_TABLE_4 = "Table 4's 12 methods; held-out PR"
_WORD = partial(Claim, is_learning=True, has_stop=False)
CLAIMS = {
    "Discrete translation beats the prior": Claim(
        "7.1.3, Table 1", "PR", _translation_beats_prior, "novel", ("keywords",), is_learning=True
    ),
    "Every tabulated method beats the prior on held-out pictures": Claim(
        "7.1.3, Table 1", "25 methods; PR", partial(_beats_prior, "heldout"), is_learning=True
    ),
    "Every tabulated method beats the prior on novel pictures": Claim(
        "7.1.3, Table 1", "25 methods; PR", partial(_beats_prior, "novel"), "novel", is_learning=True
    ),
    "Linear-D-0 beats discrete translation": Claim(
        "7.1.3", "held-out PR, NS and KL", partial(_beats_translation, "heldout"), least_margin=TENTH
    ),
    "Linear-D-0 beats discrete translation on novel pictures": Claim(
        "7.1.3", "PR, NS and KL", partial(_beats_translation, "novel"), "novel", least_margin=TENTH
    ),
    "Linear-D-0 is the best overall choice": Claim(
        "7.2",
        "25 methods; every measure and split, and Table 4 where there is one",
        _best_overall,
        "novel",
        least_margin=0.5,
    ),
    "Clustering helps on training pictures": Claim(
        "7.1.3", _TREES, partial(_clustering, "train"), least_margin=TENTH
    ),
    "Clustering slightly hurts on held-out pictures": Claim(
        "7.1.3", _TREES, partial(_clustering, "heldout"), least_margin=TENTH
    ),
    "Clustering hurts on novel pictures": Claim(
        "7.1.3", _TREES, partial(_clustering, "novel"), "novel", least_margin=TENTH
    ),
    "I-1 and D-1 resemble I-0 and D-0": Claim(
        "7.1.3", "trees under doc-vert; held out", _ones_resemble_zeros
    ),
    "MoM-LDA overfits least": Claim(
        "7.1.3", "25 methods; PR, NS and KL", _mom_lda_overfits_least, least_margin=TENTH
    ),
    "Ten iterations bring most of the gain": _CURVE("held-out KL", _ten_suffice),
    "Novel pictures peak sooner": _CURVE("KL", _novel_peaks_sooner, "novel", least_margin=5),  # the paper's
    "I-0's training KL peaks and falls": _CURVE("the line and the tree together", _i0_falls),
    "D-0's and C-0's training KL does not fall": _CURVE("lines", _others_do_not_fall),
    "The prior's refusal level suits the other models": Claim("6.1.2, Figure 4", "held-out NS", _level_suits),
    "The models beat the prior at every refusal level": Claim(
        "7.1.2, Figure 4", "held-out NS", _above_prior_throughout, is_learning=True
    ),
    "Annotation is a proxy for correspondence": _REGIONS("6.2", _TABLE_4, _proxy),
    "C models do relatively better at correspondence": _REGIONS(
        "7.2", "lines; held-out PR", _c_suits_regions, least_margin=0.01
    ),
    "Linear-D-0 names regions best": _REGIONS("7.2, Table 4", _TABLE_4, _best_on_regions, least_margin=TENTH),
    "Discrete translation names regions worst": _REGIONS(
        "7.2, Table 4", _TABLE_4, _worst_on_regions, least_margin=TENTH
    ),
    "A region tells much more than a picture": _REGIONS(
        "IV", "Tables I and III", _regions_tell_more, is_learning=True
    ),
    # The paper puts the truth's entropy down to errors of segmentation.
    "Given the words, the model is surer of a region than the truth is": Claim(
        "IV", "Tables IV and V, weighted", _surer_than_truth, needs=("features", "cuts", "mixed truth")
    ),
    "Weighted and plain averages agree": _REGIONS("II-A", "Tables IV and V", _averages_agree),
    "Yellow is a visual word": _WORD("V-A, Figure 2", "sets of pictures of equal size", _yellow_is_visual),
    "Dark is among the most visual adjectives": _WORD("V-A, Table VI", "the ranked adjectives", _dark_leads),
}
