"""Tables and figures as a paper takes them."""

import re
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import TypeAlias

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from wordpix.errors import InputError
from wordpix.storage import whole_file

Table: TypeAlias = pd.DataFrame | pd.Series
FIGURE_SUFFIXES, TABLE_SUFFIXES = (".pdf", ".png", ".svg"), (".tex", ".md")
_SPELT = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater", "|": "bar"}
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"\\text{name}{{}}" for sign, name in _SPELT.items()}
    | {sign: f"{{{sign}}}" for sign in "[*"}  # or the \\ before them would take them as its options
    | {"−": "$-$"}
)
_MARKDOWN = str.maketrans({sign: f"\\{sign}" for sign in "\\`*_[]<>|&$~"})


def export(what: Table | Figure | None, file: str | Path, digits: int = 3) -> None:
    """Write a table as .tex or .md, or a figure as .pdf, .png or .svg, in place of any file of that name.

    None, which the plot functions return, stands for the figure just drawn: `export(plot_sweep(...), file)`.
    """
    file, is_table = Path(file).expanduser(), isinstance(what, Table)
    if not (is_table or what is None or isinstance(what, Figure)):
        raise InputError(f"export takes a pandas table or a matplotlib figure, not a {type(what).__name__}")
    kind, suffixes = ("table", TABLE_SUFFIXES) if is_table else ("figure", FIGURE_SUFFIXES)
    if (suffix := file.suffix.lower()) not in suffixes:
        raise InputError(f"{file.name}: a {kind}'s file ends in {' or '.join(suffixes)}")
    if what is None and not plt.get_fignums():
        raise InputError("no figure is open: in a notebook, export it in the cell that draws it")
    try:
        with whole_file(file) as draft:
            if isinstance(what, Table):
                draft.write_text((to_latex if suffix == ".tex" else to_markdown)(what, digits), "utf-8")
            else:
                with plt.rc_context({"pdf.fonttype": 42}):  # publishers refuse Type 3 fonts
                    (what or plt.gcf()).savefig(draft, dpi=200, bbox_inches="tight")
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}") from None


def to_latex(table: Table, digits: int = 3) -> str:
    """A `tabular` that needs the package booktabs."""
    heads, rows, right = _cells(table, digits, _as_latex)
    lines = [f"\\begin{{tabular}}{{{''.join('lr'[flag] for flag in right)}}}", r"\toprule"]
    for level in range(1, len(heads)):
        cells, rules, start = [], "", 1
        for (*_, name), columns in groupby(zip(*heads[:level], strict=True)):
            span = len(list(columns))
            cells.append(f"\\multicolumn{{{span}}}{{c}}{{{name}}}")
            rules += f"\\cmidrule(lr){{{start}-{start + span - 1}}}" * bool(name)
            start += span
        lines += [" & ".join(cells) + r" \\", rules]
    head, *body = (" & ".join(row) + r" \\" for row in (heads[-1], *rows))
    return "\n".join([*lines, head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}", ""])


def to_markdown(table: Table, digits: int = 3) -> str:
    heads, rows, right = _cells(table, digits, lambda text: text.translate(_MARKDOWN))
    head = [" ".join(filter(None, names)) for names in zip(*heads, strict=True)]
    rule = ["--:" if flag else "---" for flag in right]
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, rule, *rows))


def _as_latex(text: str) -> str:
    return re.sub(r"(?<![^\s(])-(?=\d)", "−", text).translate(_LATEX)


def _cells(
    table: Table, digits: int, escape: Callable[[str], str]
) -> tuple[list[list[str]], list[list[str]], list[bool]]:
    """The rows of headings and of the body, and which columns hold figures. Bare row numbers are left out."""

    def text(value: object, form: str = "g") -> str:
        if pd.isna(value) is True:
            return ""
        return escape(" ".join(format(value, form if pd.api.types.is_float(value) else "").split()))

    table = table.to_frame(table.name or "") if isinstance(table, pd.Series) else table
    numbered = table.index.name is None and pd.api.types.is_integer_dtype(table.index.dtype)
    labels = [] if numbered else [table.index.get_level_values(i) for i in range(table.index.nlevels)]
    columns = [[text(value) for value in level] for level in labels]
    columns += [[text(value, f"z.{digits}f") for value in values] for _, values in table.items()]
    heads = [
        [""] * len(labels) + [text(name) for name in table.columns.get_level_values(i)]
        for i in range(table.columns.nlevels)
    ]
    heads[-1][: len(labels)] = [text(level.name) for level in labels]
    right = [all(re.fullmatch(r"([-+±$%\\\d.,() ]|to)*", cell) for cell in column) for column in columns]
    return heads, [list(row) for row in zip(*columns, strict=True)], right
