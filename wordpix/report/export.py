"""Tables and figures as a paper takes them.

A table of `compare` or `sweep` says in its `attrs` what it is: the `headings` of its columns, its `verdicts`
in words, the `notes` to stand under it, and the `command` that makes it again. Their figures say so in
their labels.
"""

import re
import shlex
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from textwrap import wrap
from typing import TypeAlias

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from wordpix import __version__
from wordpix.errors import InputError
from wordpix.storage import whole_file
from wordpix.study.revisions import present_commit

Table: TypeAlias = pd.DataFrame | pd.Series
FIGURE_SUFFIXES, TABLE_SUFFIXES = (".pdf", ".png", ".svg"), (".tex", ".md")
_MARK = "Made with wordpix"
_NOTE_WIDTH = 80  # in small type, as wide as an article's text
_SPELT = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater", "|": "bar"}
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"\\text{name}{{}}" for sign, name in _SPELT.items()}
    | {sign: f"{{{sign}}}" for sign in "[*"}  # or the \\ before them would take them as its options
    | {"−": "$-$"}
)
_MARKDOWN = str.maketrans({sign: f"\\{sign}" for sign in "\\`*_[]<>|&$~"})


def export(what: Table | Figure | None, file: str | Path, digits: int = 3) -> None:
    """Write a table as .tex or .md, or a figure as .pdf, .png or .svg. Only an earlier export is replaced.

    None, which the plot functions return, stands for the figure just drawn: `export(plot_sweep(...), file)`.
    """
    file, is_table = Path(file).expanduser(), isinstance(what, Table)
    if not (is_table or what is None or isinstance(what, Figure)):
        raise InputError(f"export takes a pandas table or a matplotlib figure, not a {type(what).__name__}")
    kind, suffixes = ("table", TABLE_SUFFIXES) if is_table else ("figure", FIGURE_SUFFIXES)
    if file.suffix.lower() not in suffixes:
        raise InputError(f"{file.name}: a {kind}'s file ends in {' or '.join(suffixes)}")
    if what is None and not plt.get_fignums():
        raise InputError("no figure is open: in a notebook, export it in the cell that draws it")
    try:
        check_replaceable(file)
        with whole_file(file) as draft:
            if isinstance(what, Table):
                draft.write_text(_as_file(what, file, digits), "utf-8")
            else:
                _save_figure(what or plt.gcf(), file, draft)
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}") from None


def check_replaceable(file: Path) -> None:
    """A paper may hold a pasted export, so that of a table must open the file."""
    file = file.expanduser()
    content = file.read_bytes() if file.is_file() else b""
    if file.suffix.lower() in TABLE_SUFFIXES:
        content = content[: len(f"<!-- {_MARK}")]
    if content and _MARK.encode() not in content:
        raise InputError(f"{file} exists, and is no export of wordpix's: remove it, or choose another name")


def to_latex(table: Table, digits: int = 3) -> str:
    """A `tabular` that needs the package booktabs."""
    table, notes = _in_words(table, digits)
    heads, rows, right = _cells(table, digits, _as_latex)
    lines = [f"\\begin{{tabular}}{{{''.join('lr'[flag] for flag in right)}}}", r"\toprule"]
    for level in range(1, len(heads)):
        cells, rules, start = [], "", 1
        for (*_, name), columns in groupby(zip(*heads[:level], strict=True)):
            span = len(list(columns))
            cells.append(f"\\multicolumn{{{span}}}{{c}}{{{name}}}")
            if name:
                rules += f"\\cmidrule(lr){{{start}-{start + span - 1}}}"
            start += span
        lines += [" & ".join(cells) + r" \\", rules]
    head, *body = (" & ".join(row) + r" \\" for row in (heads[-1], *rows))
    folded = wrap(" ".join(notes), _NOTE_WIDTH, break_on_hyphens=False)
    foot = [rf"\multicolumn{{{len(right)}}}{{l}}{{\footnotesize {_as_latex(line)}}} \\" for line in folded]
    return "\n".join([*lines, head, r"\midrule", *body, r"\bottomrule", *foot, r"\end{tabular}", ""])


def to_markdown(table: Table, digits: int = 3) -> str:
    table, notes = _in_words(table, digits)
    heads, rows, right = _cells(table, digits, lambda text: text.translate(_MARKDOWN))
    head = [" ".join(filter(None, names)) for names in zip(*heads, strict=True)]
    rule = ["--:" if flag else "---" for flag in right]
    text = "".join(f"| {' | '.join(row)} |\n" for row in (head, rule, *rows))
    return f"{text}\n{_one_line(' '.join(notes)).translate(_MARKDOWN)}\n" if notes else text


def _as_file(table: Table, file: Path, digits: int) -> str:
    lines = [_made_with()]
    if "command" in table.attrs:
        lines.append(_again(table.attrs["command"], file))
    lines = [_one_line(line) for line in lines]
    if file.suffix.lower() == ".tex":
        lines.append(r"It needs \usepackage{booktabs}.")
        return "".join(f"% {line}\n" for line in lines) + to_latex(table, digits)
    comment = re.sub("(?<=[-!])>", "&gt;", "\n".join(lines))
    return f"<!-- {comment} -->\n\n{to_markdown(table, digits)}"


def _save_figure(figure: Figure, file: Path, draft: Path) -> None:
    about = _again(str(figure.get_label()), file)
    metadata = {
        ".pdf": {"Creator": _made_with(), "Subject": about, "CreationDate": None},
        ".png": {"Software": _made_with(), "Description": about},
        ".svg": {"Creator": _made_with(), "Description": about, "Date": None},
    }[file.suffix.lower()]
    with plt.rc_context({"pdf.fonttype": 42}):  # publishers refuse Type 3 fonts
        figure.savefig(draft, dpi=200, bbox_inches="tight", metadata=metadata)


def _made_with() -> str:
    commit = present_commit()
    return f"{_MARK} {__version__}, at commit {commit}" if commit else f"{_MARK} {__version__}"


def _again(text: str, file: Path) -> str:
    """If its last line is a `make` command, that names the file."""
    is_make = text.rpartition("\n")[2].startswith("make ")
    return f"{text} {shlex.quote(f'SAVE={file.name}')}" if is_make else text


def _in_words(table: Table, digits: int) -> tuple[Table, list[str]]:
    """A table of `compare` or `sweep`, or any part of one, as a reader needs it; and its notes."""
    if isinstance(table, pd.Series) or "headings" not in table.attrs:
        return table, []
    about, notes, table = table.attrs, table.attrs["notes"], table.copy()
    if "method" in table and table.method.nunique() == 1:
        notes = [f"{table.pop('method').iloc[0]}.", *notes]
    if {"low", "high"} <= set(table):
        ends = zip(table.low, table.pop("high"), strict=True)
        table["low"] = [
            "" if pd.isna(low) else f"{low:+z.{digits}f} to {high:+z.{digits}f}" for low, high in ends
        ]
        table = table.rename(columns={"low": "95% interval"})
    if "verdict" in table:
        table["verdict"] = table.verdict.replace(about["verdicts"])
    if {"A", "B"} <= set(table):  # a row reads "B vs A", and the difference is B - A
        table = table[[{"A": "B", "B": "A"}.get(name, name) for name in table]]
    return table.rename(columns=about["headings"]), notes


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _as_latex(text: str) -> str:
    return re.sub(r"(?<![^\s(])-(?=\d)", "−", text).translate(_LATEX)


def _cells(
    table: Table, digits: int, escape: Callable[[str], str]
) -> tuple[list[list[str]], list[list[str]], list[bool]]:
    """The rows of headings and of the body, and which columns hold figures. Bare row numbers are left out."""

    def text(value: object, form: str = "g") -> str:
        if pd.isna(value) is True:
            return ""
        return escape(_one_line(format(value, form if pd.api.types.is_float(value) else "")))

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
