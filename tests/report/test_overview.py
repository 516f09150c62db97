"""The overview as the pipeline exports it: from the published results, from changed ones, and from few."""

import re
import shutil

import nbformat
import pandas as pd
import pytest
from projects import ROOT, run_notebook

from wordpix.pipeline.overview import publish_overview
from wordpix.report import article
from wordpix.report.results import Results

OVERVIEW = ROOT / "overview"


@pytest.fixture
def copy(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "results", tmp_path / "results", ignore=shutil.ignore_patterns("*.ipynb"))
    shutil.copy(ROOT / "params.yaml", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def written(monkeypatch):
    """The notebook's article, and its prose."""
    shown = []
    monkeypatch.setattr(article, "display", lambda output, **_: shown.append(output.data))
    page = run_notebook("00", collection=None)["page"]
    return page, "\n".join(text for text in shown if isinstance(text, str))


def keep_only(copy, *names):
    for folder in (copy / "results").iterdir():
        if folder.is_dir() and folder.name not in names:
            shutil.rmtree(folder)


def test_the_published_page_is_whole_short_and_not_overturned():
    text = (OVERVIEW / "README.md").read_text(encoding="utf-8")
    assert "~~" not in text and "Left out" not in text
    prose = re.sub(r"(?m)^\|.*|\]\([^)]*\)", "", text)
    assert 1000 < len(prose.split()) <= 5000
    assert {f"figures/{file.name}" for file in (OVERVIEW / "figures").iterdir()} == set(
        re.findall(r"figures/[^)]+", text)
    )


def test_the_published_pages_say_what_the_saved_notebook_does():
    pages = "".join((OVERVIEW / name).read_text(encoding="utf-8") for name in ("README.md", "appendix.md"))
    cells = nbformat.read(ROOT / "notebooks/00_overview.ipynb", 4).cells
    texts = [cell.source for cell in cells if cell.cell_type == "markdown"]
    texts += [output.data.get("text/markdown", "") for cell in cells for output in cell.get("outputs", ())]
    without_links = re.compile(r"\]\([^)]*\)").sub
    assert [t for t in texts if without_links("", t.strip()) not in without_links("", pages)] == []


def test_the_results_are_under_25_megabytes():
    assert sum(file.stat().st_size for file in (ROOT / "results").rglob("*") if file.is_file()) < 25e6


def test_a_rerun_that_overturns_a_finding_says_so(copy, monkeypatch):
    file = copy / "results/corel16k/annotation.csv"
    table = pd.read_csv(file)
    table.assign(value=table.value / 2).to_csv(file, index=False)
    with pytest.warns(UserWarning, match="overturn.*\n- .*we get its score"):
        page, text = written(monkeypatch)
    assert re.search(r"~~\*\*1\. [^~]*~~ \*\*\[not so", text) and "finds 3.7 more" in text
    assert sum(not holds for holds in page.claims.values()) == 2 and not page.left_out


@pytest.mark.filterwarnings("ignore:these results overturn")
@pytest.mark.parametrize("names", [(), ("scenes",), ("saiapr",), ("corel16k", "voc-deep")], ids="+".join)
def test_a_few_collections_still_give_a_page(copy, monkeypatch, names):
    keep_only(copy, *names)
    page, text = written(monkeypatch)
    assert "the finding on modern features" in page.left_out and "`make study`" in text
    assert not re.search(r"\bnan\b", text)
    assert all(f"../results/{name}/" in text for name in names)


def test_the_pipeline_exports_pages_and_figures(copy):
    keep_only(copy, "saiapr")
    (copy / "data").mkdir()
    (copy / "notebooks").mkdir()
    shutil.copy(ROOT / "notebooks/00_overview.ipynb", copy / "notebooks")
    shutil.copy(ROOT / "README.md", copy)
    publish_overview(copy)
    assert "Left out" in (copy / "README.md").read_text(encoding="utf-8")
    text = (copy / "overview/README.md").read_text(encoding="utf-8")
    assert "](../notebooks/11_models.ipynb)" in text and "](appendix.md)" in text and "import " not in text
    assert all((copy / "overview" / name).stat().st_size for name in re.findall(r"figures/[^)]+", text))
    assert "Table 4: PR on regions" in (copy / "overview/appendix.md").read_text(encoding="utf-8")


def test_the_published_page_names_exactly_the_stale_collections(monkeypatch):
    monkeypatch.chdir(ROOT)
    notice = "".join(
        re.findall(r"(?m)^> .*are stale.*", (OVERVIEW / "README.md").read_text(encoding="utf-8"))
    )
    stale = [name for name, editions in Results().stale.items() if editions]
    assert re.findall("`(.*?)`", notice) == stale, "run `dvc repro --single-item sources overview`"
