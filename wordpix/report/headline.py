"""The README's tables."""

import pandas as pd

from wordpix.report.export import to_markdown
from wordpix.report.results import Results
from wordpix.report.verdicts import standings
from wordpix.study.papers import published_corel5k
from wordpix.study.tables import beside_paper

_STALE = r"\* Stale: made with other code or parameters than these. `make study` and `make extras` renew it."
_CLAIMS = (
    "Every tabulated method beats the prior on held-out pictures",
    "Linear-D-0 beats discrete translation",
    "Linear-D-0 is the best overall choice",
    "Linear-D-0 names regions best",
    "MoM-LDA overfits least",
    "A region tells much more than a picture",
)
_COREL = "Corel5k, standard split: F1 of five words a picture"
_SIFT = "SIFT Flow, standard split: mean IoU, from keywords alone"
_VOC = "VOC 2012's validation pictures, in four folds: the same"
_BENCHMARKS = (
    (_COREL, "corel5k", "benchmark", "CRM", "plain_f1", "CRM"),
    (_COREL, "corel5k-deep", "benchmark", "kernel-annotator", "plain_f1", None),
    (_SIFT, "siftflow-patches", "pixels", "pixel-namer", "mean_iou", None),
    (_VOC, "voc-deep", "pixels", "pixel-namer", "mean_iou", None),
)


def readme_tables(results: Results) -> dict[str, str]:
    """As Markdown, by name. A published figure stands only beside the same model's."""
    tables = {}
    for name, make in ("data", _same_data), ("claims", _same_claims), ("benchmarks", _benchmarks):
        try:
            text = to_markdown(make(results)).strip()
        except LookupError:
            text = "*Left out, as its results are missing.*"
        tables[name] = f"{text}\n\n{_STALE}" if "\\*" in text else text
    return tables


def _same_data(results: Results) -> pd.DataFrame:
    runs = {
        "ours, 50 iterations": ("annotation", {}),
        "ours, 10 iterations": ("claims", {"table": "ten iterations"}),
    }
    cells: dict[str, dict[str, str]] = {}
    for heading, (stem, wanted) in runs.items():
        scores = results.rows("corel16k", stem, method="discrete-translation", **wanted)
        for measure, meaning in ("PR", "share of keywords found"), ("KL", "bits"):
            for split, pictures in ("heldout", "held-out"), ("novel", "novel"):
                both = beside_paper(scores, measure).loc["discrete-translation", split]
                row = cells.setdefault(f"{measure} ({meaning}), {pictures} pictures", {"paper": both.paper})
                row[heading + results.mark("corel16k", stem)] = both.ours
    return pd.DataFrame(cells).T.rename_axis("translation's gain over guessing")


def _same_claims(results: Results) -> pd.DataFrame:
    verdicts = results.verdicts()
    tested = verdicts[verdicts["mean"].notna() & verdicts.claim.isin(_CLAIMS)]
    table = {
        "verdict": standings(tested),
        "tested on": tested.groupby("claim").collection.unique().map(", ".join),
    }
    return pd.DataFrame(table).loc[list(_CLAIMS)].rename_axis("claim")


def _benchmarks(results: Results) -> pd.DataFrame:
    theirs, rows = published_corel5k().set_index("method"), []
    for protocol, collection, stem, method, measure, peer in _BENCHMARKS:
        ours = results.rows(collection, stem, method=method, measure=measure).iloc[0]
        features = "DINOv2" if results.params.regions_of(collection).deep else "classic features"
        figure = f"{ours.value:.3f} ({ours.low:.3f} to {ours.high:.3f})"
        rows.append(
            {
                "benchmark and protocol": protocol,
                "model": f"{method}, {features}",
                "ours": figure + results.mark(collection, stem),
                "published": f"{theirs.f1[peer]:.2f}: {peer}, {theirs.year[peer]}" if peer else "",
            }
        )
    return pd.DataFrame(rows)
