"""The papers' claims, tested on one collection's results.

A claim says that some quantities are all positive. Each is a paired difference, with one value a sample.
"""

from collections.abc import Callable, Mapping
from functools import partial

import pandas as pd
from scipy import stats

from wordpix.study.papers import paper_table
from wordpix.study.scoring import absolute_levels

Tables = Mapping[str, pd.DataFrame]  # by file stem. A missing table, method or split raises KeyError.
D0 = "linear-D-0-doc-vert"


def verdicts(tables: Tables) -> pd.DataFrame:
    return pd.DataFrame([{"claim": claim} | _judge(test, tables) for claim, test in CLAIMS.items()])


def verdict(quantities: pd.DataFrame) -> dict[str, object]:
    """From (samples, quantities): it holds if every 95% interval is above 0, and fails if one is below.

    The quantity shown is the one that decides.
    """
    if len(quantities) < 2:
        return {"verdict": "undecided"}
    mean, half = quantities.mean(), quantities.sem() * stats.t.ppf(0.975, quantities.count() - 1)
    low, high = mean - half, mean + half
    outcome = "fails" if (high < 0).any() else "holds" if (low > 0).all() else "undecided"
    name = (high if outcome == "fails" else low).idxmin()
    return {"verdict": outcome, "quantity": name, "mean": mean[name], "low": low[name], "high": high[name]}


def _judge(test: Callable[[Tables], pd.DataFrame], tables: Tables) -> dict[str, object]:
    try:
        quantities = test(tables).dropna(axis=1, how="all")
    except KeyError:
        quantities = pd.DataFrame()
    return {"verdict": "not applicable"} if quantities.empty else verdict(quantities)


def _wide(table: pd.DataFrame, split: str, measure: str = "PR", by: str | None = None) -> pd.DataFrame:
    """A row a sample; a column a method, or a method and a value of `by`."""
    chosen = table[(table.split == split) & (table.measure == measure)]
    if chosen.empty:
        raise KeyError(split)
    return chosen.pivot(index="sample", columns=["method", by] if by else "method", values="value")


def _tabulated(scores: pd.DataFrame) -> pd.DataFrame:
    return scores.loc[:, scores.columns.isin(paper_table(1).method)]


def _region_scores(tables: Tables) -> pd.DataFrame:
    """Held-out correspondence, under the names that Tables 1-3 give the same methods."""
    renamed = {f"linear-{model}-region-only": f"linear-{model}-doc-vert" for model in ("I-0", "D-0")}
    return _wide(tables["correspondence"], "heldout").rename(columns=renamed)


def _beats_prior(split: str, tables: Tables) -> pd.DataFrame:
    return _tabulated(_wide(tables["annotation"], split)).add_prefix("PR gain of ")


def _beats_translation(tables: Tables) -> pd.DataFrame:
    scores = _wide(tables["annotation"], "heldout")
    return (scores[D0] - scores["discrete-translation"]).to_frame("lead in held-out PR")


def _best_rank(tables: Tables) -> pd.DataFrame:
    annotation = tables["annotation"]
    contests = [_wide(annotation, *key) for key, _ in annotation.groupby(["split", "measure"])]
    if "correspondence" in tables:
        contests.append(_region_scores(tables))
    ranks = (
        pd.concat(_tabulated(scores).rank(axis=1, pct=True) for scores in contests).groupby("sample").mean()
    )
    return ranks.drop(columns=D0).rsub(ranks[D0], axis=0).add_prefix("lead in mean rank (0 to 1) over ")


def _clustering(split: str, tables: Tables) -> pd.DataFrame:
    scores = _wide(tables["annotation"], split)
    tree, line = (
        (scores[f"{t}-I-0-doc-vert"] + scores[f"{t}-D-0-doc-vert"]) / 2 for t in ("binary", "linear")
    )
    if split == "train":
        return (tree - line).to_frame("PR of trees less lines")
    slight = (
        {"a fifth of lines' PR gain, less that loss": line / 5 - (line - tree)} if split == "heldout" else {}
    )
    return pd.DataFrame({"PR of lines less trees": line - tree} | slight)


def _curves(tables: Tables, split: str) -> dict[str, pd.DataFrame]:
    """By method, KL gains as (samples, iterations)."""
    wide = _wide(tables["iterations"], split, "KL", "iteration")
    return {method: wide[method] for method in wide.columns.unique(0)}


def _ten_suffice(tables: Tables) -> pd.DataFrame:
    curves = _curves(tables, "heldout").items()
    return pd.DataFrame(
        {f"KL gain at 10 less 90% of the peak, {m}": c[10] - 0.9 * c.max(axis=1) for m, c in curves}
    )


def _novel_peaks_sooner(tables: Tables) -> pd.DataFrame:
    heldout, novel = (
        pd.concat([curve.idxmax(axis=1) for curve in _curves(tables, split).values()], axis=1).mean(axis=1)
        for split in ("heldout", "novel")
    )
    return (heldout - novel).to_frame("iterations from the novel peak to the held-out one")


def _training_fall(tables: Tables, *models: str) -> pd.DataFrame:
    """From the best earlier iteration of the mean curve to the last."""
    curves = {m: c for m, c in _curves(tables, "train").items() if any(model in m for model in models)}
    return pd.DataFrame({m: c[c.iloc[:, :-1].mean().idxmax()] - c.iloc[:, -1] for m, c in curves.items()})


def _within(margin: float, differences: dict[str, pd.Series]) -> pd.DataFrame:
    """Equivalence: each difference lies between -margin and +margin."""
    above = {f"{margin} + ({name})": margin + value for name, value in differences.items()}
    return pd.DataFrame(
        above | {f"{margin} - ({name})": margin - value for name, value in differences.items()}
    )


def _ones_resemble_zeros(tables: Tables) -> pd.DataFrame:
    scores = _wide(tables["annotation"], "heldout")
    by_model = scores.T.groupby(scores.columns.str[: len("binary-I-0")]).mean().T
    return _within(
        0.01, {f"PR of {c}-1 less {c}-0": by_model[f"binary-{c}-1"] - by_model[f"binary-{c}-0"] for c in "ID"}
    )


def _level_suits(tables: Tables) -> pd.DataFrame:
    scores = absolute_levels(tables["refusal"])
    level = _wide(scores, "train", "NS", "level")["prior"].mean().idxmax()
    wide = _wide(scores, "heldout", "NS", "level")
    curves = {method: wide[method] for method in wide.columns.unique(0) if method != "prior"}
    return pd.DataFrame(
        {f"NS there less 95% of its best, {m}": c[level] - 0.95 * c.max(axis=1) for m, c in curves.items()}
    )


def _c_suits_regions(tables: Tables) -> pd.DataFrame:
    def lead_of_c(scores: pd.DataFrame) -> pd.Series:
        line = scores["linear-C-0-region-only"] - (scores["linear-I-0-doc-vert"] + scores[D0]) / 2
        i, d, c = (scores[f"binary-{coupling}-0-region-only"] for coupling in "IDC")
        return (line + c - (i + d) / 2) / 2

    change = lead_of_c(_region_scores(tables)) - lead_of_c(_wide(tables["annotation"], "heldout"))
    return change.to_frame("C-0's lead in PR on regions, less its lead on pictures")


def _mom_lda_overfits_least(tables: Tables) -> pd.DataFrame:
    gaps = _tabulated(_wide(tables["annotation"], "train") - _wide(tables["annotation"], "heldout"))
    return (
        gaps.drop(columns="MoM-LDA")
        .sub(gaps["MoM-LDA"], axis=0)
        .add_prefix("excess train-to-held-out PR gap of ")
    )


def _information(tables: Tables, column: str, words: str = "real") -> pd.DataFrame:
    return tables["information_samples"].pivot(index="sample", columns=["words", "table"], values=column)[
        words
    ]


def _regions_tell_more(tables: Tables) -> pd.DataFrame:
    real, shuffled = (_information(tables, "information", words) for words in ("real", "shuffled"))
    lead = real["III"] - real["I"]
    beyond_chance = lead - (shuffled["III"] - shuffled["I"])
    return pd.DataFrame(
        {"bits of III less I": lead, "bits of III less I, less the same shuffled": beyond_chance}
    )


def _surer_than_truth(tables: Tables) -> pd.DataFrame:
    entropies = _information(tables, "weighted_conditional_entropy")
    return (entropies["V"] - entropies["IV"]).to_frame("bits of H(W|B) in V less IV, weighted")


def _averages_agree(tables: Tables) -> pd.DataFrame:
    change = _information(tables, "weighted_conditional_entropy") - _information(
        tables, "conditional_entropy"
    )
    return _within(0.25, {f"weighted less plain H(W|B) in {table}": change[table] for table in ("IV", "V")})


CLAIMS: dict[str, Callable[[Tables], pd.DataFrame]] = {
    "Every tabulated method beats the prior on held-out pictures": partial(_beats_prior, "heldout"),
    "Every tabulated method beats the prior on novel pictures": partial(_beats_prior, "novel"),
    "Linear-D-0 beats discrete translation": _beats_translation,
    "Linear-D-0 has the best mean rank": _best_rank,
    "Clustering helps on training pictures": partial(_clustering, "train"),
    "Clustering slightly hurts on held-out pictures": partial(_clustering, "heldout"),
    "Clustering hurts on novel pictures": partial(_clustering, "novel"),
    "Ten iterations bring most of the gain": _ten_suffice,
    "Novel pictures peak sooner": _novel_peaks_sooner,
    "I-0's training KL peaks and falls": lambda t: _training_fall(t, "I-0").add_prefix("fall in bits, "),
    "D-0's and C-0's do not": lambda t: (0.01 - _training_fall(t, "D-0", "C-0")).add_prefix(
        "0.01 bits less the fall, "
    ),
    "I-1 and D-1 resemble I-0 and D-0": _ones_resemble_zeros,
    "The prior's refusal level suits the other models": _level_suits,
    "C models do relatively better at correspondence": _c_suits_regions,
    "MoM-LDA overfits least": _mom_lda_overfits_least,
    "A region tells more than a picture, beyond chance": _regions_tell_more,
    "Given the words, the model is surer of a region than the truth is": _surer_than_truth,
    "Weighted and plain averages agree": _averages_agree,
}
