import html
import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from wordpix import InputError, export, to_latex, to_markdown

TWO_LEVELS = pd.DataFrame(
    [[0.25, -0.5, 12], [np.nan, -0.0001, 3]],
    pd.Index(["linear-D-0", "my_model"], name="method"),
    pd.MultiIndex.from_tuples([("heldout", "PR"), ("heldout", "KL"), ("novel", "words")]),
)


def test_latex_has_booktabs_rules_and_spans():
    assert to_latex(TWO_LEVELS).splitlines() == [
        r"\begin{tabular}{lrrr}",
        r"\toprule",
        r"\multicolumn{1}{c}{} & \multicolumn{2}{c}{heldout} & \multicolumn{1}{c}{novel} \\",
        r"\cmidrule(lr){2-3}\cmidrule(lr){4-4}",
        r"method & PR & KL & words \\",
        r"\midrule",
        r"linear-D-0 & 0.250 & $-$0.500 & 12 \\",
        r"my\_model &  & 0.000 & 3 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_markdown_joins_the_headings():
    assert to_markdown(TWO_LEVELS, digits=2).splitlines() == [
        "| method | heldout PR | heldout KL | novel words |",
        "| --- | --: | --: | --: |",
        "| linear-D-0 | 0.25 | -0.50 | 12 |",
        r"| my\_model |  | 0.00 | 3 |",
    ]


@pytest.mark.parametrize(
    "word, latex",
    [
        ("50% R&D #1", r"50\% R\&D \#1"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("$a^b$ ~", r"\$a\textasciicircum{}b\$ \textasciitilde{}"),
        ("<b>|</b>", r"\textless{}b\textgreater{}\textbar{}\textless{}/b\textgreater{}"),
        ("[old](x) *café*", "{[}old](x) {*}café{*}"),
    ],
)
def test_a_users_text_stays_text_in_cells_labels_and_headings(word, latex):
    table = pd.DataFrame({word: [word]}, pd.Index([word], name=word))
    assert to_latex(table).splitlines()[2:5:2] == [rf"{latex} & {latex} \\"] * 2
    page = MarkdownIt().enable("table").render(to_markdown(table))
    assert [html.unescape(cell) for cell in re.findall(r"<t[hd]>([^<]*)</t[hd]>", page)] == [word] * 4


def test_row_numbers_are_left_out_and_labels_kept():
    assert to_markdown(pd.DataFrame({"a": ["x\ny"]}, [7])).splitlines() == ["| a |", "| --- |", "| x y |"]
    by_two = pd.Series([0.5], pd.MultiIndex.from_tuples([(0.0001, 20)], names=["ridge", "nodes"]), name="PR")
    assert to_markdown(by_two).splitlines()[::2] == ["| ridge | nodes | PR |", "| 0.0001 | 20 | 0.500 |"]


def test_export_writes_the_one_file_that_is_named(tmp_path):
    figure, _ = plt.subplots()
    export(figure, tmp_path / "given.PDF")
    export(None, tmp_path / "new" / "current.pdf")
    plt.close("all")
    export(TWO_LEVELS, tmp_path / "table.tex")
    assert {file.name for file in tmp_path.rglob("*.*")} == {"given.PDF", "current.pdf", "table.tex"}
    pdf = (tmp_path / "new" / "current.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"/Type3" not in pdf
    text = (tmp_path / "table.tex").read_text()
    assert text.startswith("% Made with wordpix ") and text.endswith(to_latex(TWO_LEVELS))


@pytest.mark.parametrize("name", ["a.tex", "a.md", "a.pdf", "a.png", "a.svg"])
def test_an_export_replaces_an_earlier_one_and_nothing_else(tmp_path, name):
    file, is_table = tmp_path / name, name.endswith((".tex", ".md"))
    what = TWO_LEVELS if is_table else plt.figure(figsize=(1, 1))
    export(what, file)
    export(what, file)
    mine = b"My paper, into which I pasted:\n" + (file.read_bytes() if is_table else b"")
    file.write_bytes(mine)
    with pytest.raises(InputError, match="is no export of wordpix's"):
        export(what, file)
    plt.close("all")
    assert file.read_bytes() == mine


@pytest.mark.parametrize(
    "what, name, message",
    [
        (TWO_LEVELS, "mine.pdf", "ends in .tex or .md"),
        (None, "mine.tex", "ends in .pdf"),
        (None, "mine.pdf", "no figure is open"),
        ("text", "mine.md", "not a str"),
    ],
)
def test_a_mistake_leaves_the_file_alone(tmp_path, what, name, message):
    plt.close("all")
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=message):
        export(what, tmp_path / name)
    assert (tmp_path / name).read_text() == "mine"
