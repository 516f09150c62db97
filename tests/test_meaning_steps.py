"""The steps behind notebooks 06 to 08, on a few scenes."""

import numpy as np
import pandas as pd
import pytest

from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.measures.annotation import prediction_score
from wordpix.measures.correspondence import true_words
from wordpix.readers.scenes import HIERARCHY
from wordpix.study.figures_meaning import Gallery
from wordpix.study.hierarchies import hierarchy_of
from wordpix.study.naming import score_naming
from wordpix.study.steps import context, corpus, fit, information, visualness
from wordpix.study.workspace import Study

PARAMS = """
format: 1
collections:
  few: {reader: scenes, pictures: 90}
protocol: {samples: 1, min_word_count: 3}
models: {nodes: 30, levels: 4, tokens: 30}
fit: {models: [linear-D-0, binary-C-2, discrete-translation]}
visualness: {components: 30, pictures: 6, draws: 4, null_draws: 20, kept_shares: [0.5]}
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    root = tmp_path_factory.mktemp("meaning")
    (root / "params.yaml").write_text(PARAMS)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        study = Study("few")
        corpus.run(study)
        yield study


def test_table_4_holds_gains_over_an_absolute_prior(study):
    fit.run(study)
    scores = score_naming(study, HIERARCHY).set_index(["split", "measure", "method"]).value.sort_index()
    pr, sample = scores["heldout", "PR"], study.samples[0]
    binary = {"binary-C-2-region-only", "binary-C-2-region-cluster"}
    assert set(pr.index) == {"prior", "linear-D-0-region-only", "discrete-translation"} | binary
    regions = study.model(sample, "binary-C-2").predict_regions(sample.heldout, "region-cluster")
    absolute = prediction_score(regions, true_words(sample.heldout))
    assert pr["prior"] + pr["binary-C-2-region-cluster"] == pytest.approx(absolute)
    assert scores["heldout", "related", "linear-D-0-region-only"] > 1


def test_information_is_measured_on_sixteen_regions_with_context(study):
    context.run(study)
    assert Corpus.load(study.made_by("context", "corpus.npz")).blobs.shape == (90 * 16, 52)
    information.run(study)
    rows = pd.read_csv(study.made_by("information", "samples.csv"), index_col=["words", "table"])
    assert list(rows.loc["real"].index) == ["I", "II", "III", "IV", "V"]
    assert rows.likelihood_gain["real", "III"] > rows.likelihood_gain["shuffled", "III"]
    assert rows.information["real", "V"] == rows.information["shuffled", "V"]


def test_the_visualness_step_finds_the_small_crimson_thing(study):
    visualness.run(study)
    ranking, colours, chosen = (
        pd.read_csv(study.made_by("visualness", f"{name}.csv")) for name in ("ranking", "colours", "chosen")
    )
    assert list(ranking.columns[:4]) == ["word", "pictures", "entropy", "z"]
    assert ranking.z.is_monotonic_increasing
    crimson = colours.set_index("word").loc["crimson"]
    assert crimson["last"] > crimson["first"] > crimson["random"]
    np.testing.assert_allclose(chosen.groupby(["word", "picture"])[["first", "last"]].sum(), 1, rtol=1e-4)


def test_words_are_not_drawn_on_regions_that_have_changed(study):
    changed = Study("few")
    changed.params = study.params.model_copy(update={"regions": study.params.regions_of("few", parts=4)})
    with pytest.raises(InputError, match="regions have changed"):
        Gallery(changed).named_regions(study.corpus, np.zeros(len(study.corpus.blobs), int), {"one": [0]}, "")


def test_a_collections_own_table_of_senses_comes_first(study):
    assert hierarchy_of(study)[0] == HIERARCHY
    (study.root / "data" / "tables").mkdir()
    (study.root / "data" / "tables" / "few_senses.csv").write_text(
        "word,sense,ancestors\ncow,cow.n.01,x.n.01\n"
    )
    assert hierarchy_of(study)[0] == {"cow": ("x.n.01",)}
