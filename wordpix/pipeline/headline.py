"""The headline figures: a collection's for the terminal, and the README's table."""

from typing import TYPE_CHECKING

import pandas as pd

from wordpix.study.papers import published_corel5k
from wordpix.study.tables import with_error
from wordpix.study.workspace import Study

if TYPE_CHECKING:
    from wordpix.study.overview import Results


def headline(study: Study) -> str:
    scores = pd.read_csv(study.root / "results" / study.collection / "annotation.csv")
    one_rule = ~scores.method.str.startswith("binary") | scores.method.str.endswith("region-cluster")
    scores = scores[(scores.split == "heldout") & (scores.method != "prior") & one_rule]
    table = (
        with_error(scores, ["method", "measure"]).unstack(sort=False).rename_axis(index=None, columns=None)
    )
    return (
        f"\n{study.title}: gain over the word prior on held-out pictures, "
        f"mean (standard error) of {scores['sample'].nunique()} samples\n\n{table.to_string()}"
    )


def readme_table(results: "Results") -> str:
    """The headline figures as Markdown, each beside its published counterpart."""
    rows = [["result", "collection", "ours", "published"], ["---"] * 4]
    for label, collection, stem, method, number in (
        ("Keywords, discrete translation (PR gain)", "corel16k", "annotation", "discrete-translation", 1),
        ("Keywords, discrete translation (PR gain)", "corel5k", "annotation", "discrete-translation", 1),
        ("Keywords, linear-D-0 (PR gain)", "corel5k", "annotation", "linear-D-0-doc-vert", 1),
        ("Regions, discrete translation (PR gain)", "siftflow", "correspondence", "discrete-translation", 4),
        ("Regions, linear-D-0 (PR gain)", "siftflow", "correspondence", "linear-D-0-region-only", 4),
        ("The same with 125 nodes", "siftflow-scaled", "correspondence", "linear-D-0-region-only", 4),
    ):
        cells = results.beside_paper(stem, number, "PR", ["heldout"])["heldout"].loc[method]
        rows.append([label, collection, cells[results.title(collection)], cells["paper"]])
    ours = pd.concat(map(results.stacked, ["benchmark", "pixels"])).set_index(
        ["collection", "method", "measure"]
    )
    theirs = published_corel5k().set_index("method").f1
    for label, collection, method, measure, peer in (
        ("Five keywords, our annotator (F1)", "corel5k", "kernel-annotator", "plain_f1", "CRM"),
        ("Five keywords, our annotator (F1)", "corel5k-deep", "kernel-annotator", "plain_f1", "NSIDML"),
        ("The same, rebalanced", "corel5k-deep", "kernel-annotator", "f1", None),
        ("Pixel accuracy, our region namer", "siftflow-deep", "region-namer", "pixel_accuracy", None),
        ("Mean class accuracy, the same", "siftflow-deep", "region-namer", "class_accuracy", None),
        ("Mean IoU, our pixel namer", "siftflow-patches", "pixel-namer", "mean_iou", None),
        ("Mean IoU, our pixel namer", "voc-deep", "pixel-namer", "mean_iou", None),
    ):
        cell = "{value:.3f} ({low:.3f} to {high:.3f})".format(
            **ours.loc[results.title(collection), method, measure]
        )
        rows.append([label, collection, cell, f"{theirs[peer]:.2f}, {peer}" if peer else ""])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
