"""`python -m wordpix.study.headline COLLECTION` prints its held-out scores and where to read more."""

import sys

import pandas as pd

from wordpix.study.style import with_error
from wordpix.study.workspace import Study


def headline(study: Study) -> str:
    scores = pd.read_csv(study.root / "results" / study.collection / "annotation.csv")
    one_rule = ~scores.method.str.startswith("binary") | scores.method.str.endswith("region-cluster")
    scores = scores[(scores.split == "heldout") & (scores.method != "prior") & one_rule]
    table = (
        with_error(scores, ["method", "measure"]).unstack(sort=False).rename_axis(index=None, columns=None)
    )
    return (
        f"\n{study.title}: gain over the word prior on held-out pictures, "
        f"mean (standard error) of {scores['sample'].nunique()} samples\n\n{table.to_string()}\n\n"
        f"Every row and figure:  results/{study.collection}/*.ipynb\n"
        "Real photographs:      notebooks/00_overview.ipynb (open with `make lab`)\n"
        "Change and compare:    docs/comparing.md"
    )


if __name__ == "__main__":
    print(headline(Study(sys.argv[1])))
