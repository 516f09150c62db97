"""Keywords in one cell, as people type them and as programs print their lists."""

import ast
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

_FORMULA = r"(?='*[-=+@\t\r])"
_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_NOTHING = r"nan|NaN|None|null|NULL|NA"
_ITEM = rf"(?:np\.str_\({_QUOTED}\)|[ub]?{_QUOTED}|{_NOTHING})"
# Python's lists, tuples and sets, NumPy's arrays, JSON, and R's vectors.
_PRINTED = re.compile(
    rf"(?:(?:array|list|frozenset)\()?(?:[\[({{]|c\()(?P<items>(?:\s*{_ITEM}\s*+,?)*)\s*[\])}}]"
    rf"(?:,\s*dtype=\S+)?\)?|set\(\)|character\(0\)|(?P<bare>{_QUOTED}(?:\s*,\s*{_QUOTED})+)"
)
_BRACKETED = re.compile(r"\[[^\[\]]*\]|\{[^{}]*\}")  # Spark and PostgreSQL leave out the quotes
_UNKNOWN_LIST = re.compile(r"""[\[{][\s\[{(]*["'].*""", re.S)
_SPACED = re.compile(r'(?=.*")(?=.*\s)(?:"[^"]+"\s*|[^\s"]++\s*)+')  # as on Flickr: sky "polar bear"
_HASHTAGS = re.compile(r"(?:#[^\s#,;]++[\s,;]*)+")
_NO_VALUE = ("<NA>", "#N/A", "\\N")
MAYBE_EMPTY = ("nan", "NaN", "NULL", "NA", "None")  # as programs print an empty cell, but also words
SEPARATORS = r"[;|\n]"  # unlike a comma, these are never part of a keyword


def clean_keywords(keywords: Iterable[str]) -> tuple[str, ...]:
    """Sorted and distinct, in lower case, with composed accents and single spaces."""
    parts = (part for keyword in keywords for part in re.split(SEPARATORS, narrow(keyword)))
    visible = (re.sub(r"[\x00-\x1f\x7f-\x9f\u200b\ufeff\ufffe\uffff]", " ", part) for part in parts)
    return tuple(sorted({" ".join(unicodedata.normalize("NFC", w.lower()).split()) for w in visible} - {""}))


def text_cell(text: str) -> str:
    """With an apostrophe in front where a spreadsheet would see a formula. Reading takes it off."""
    return re.sub(f"^{_FORMULA}", "'", text)


def keywords_cell(keywords: Sequence[str]) -> str:
    """One cell that reads back as these keywords. One that ends in a semicolon is never taken otherwise."""
    cell = ";".join(map(text_cell, keywords))
    unclear = any(form.fullmatch(cell) for form in (_PRINTED, _BRACKETED, _UNKNOWN_LIST, _SPACED, _HASHTAGS))
    return cell + ";" if unclear or cell in MAYBE_EMPTY or ("," in cell and ";" not in cell) else cell


def plain(cell: str) -> str:
    """Without what keeps it text in a spreadsheet."""
    cell = cell.strip()
    return cell[2:-1] if re.fullmatch(r'="[^"]*"', cell) else re.sub(f"^'{_FORMULA}", "", cell)


def narrow(text: str) -> str:
    """Full-width letters and punctuation, as East Asian keyboards type them, become the usual ones."""
    return re.sub(r"[\uff01-\uffee]+", lambda wide: unicodedata.normalize("NFKC", wide[0]), text)


def typed_list(cell: str, separators: str = SEPARATORS) -> list[str]:
    """Split at semicolons or, if it has no `separators`, at commas outside quotation marks."""
    if re.search(separators, cell):  # the others are left to clean_keywords, since | may mark a tag's levels
        return [plain(word) for word in cell.split(";")]
    items = re.findall(r'\s*+"([^"]*)"\s*(?:,|$)|([^,]+)', cell) if "," in cell else [("", cell)]
    return [plain(quoted or bare) for quoted, bare in items]


def printed_lists(cells: Iterable[str]) -> dict[str, list[str] | None]:
    """The keywords of each of a table's cells that a program printed; None if its form is not known.

    Brackets, quotation marks and # may be part of a keyword, so the other cells must bear a form out.
    """
    every = set(cells)
    found: dict[str, list[str] | None] = {cell: [] for cell in every.intersection(_NO_VALUE)}
    unsure = {cell for cell in every - set(found) if not cell.endswith(";")}
    nothing = {cell for cell in unsure if re.fullmatch(_NOTHING, cell)}
    printed = {cell: _items(match) for cell in unsure if (match := _PRINTED.fullmatch(cell))}
    bracketed = {cell for cell in unsure if _BRACKETED.fullmatch(cell)}
    others = every - set(found) - nothing
    if printed or (bracketed and bracketed == others):
        found |= {cell: typed_list(cell[1:-1]) for cell in bracketed} | dict.fromkeys(nothing, [])
    elif others and all(cell in unsure and _HASHTAGS.fullmatch(cell) for cell in others):
        found |= {cell: re.findall(r"[^\s#,;]+", cell) for cell in others}
    elif not any(re.search(r"[,;|\n]", re.sub('"[^"]*"', "", cell)) for cell in every) and any(
        _SPACED.fullmatch(cell) for cell in unsure
    ):
        found |= {cell: [w.strip('"') for w in re.findall(r'"[^"]*"|\S+', cell)] for cell in others}
    mixed = {cell for cell in bracketed if re.fullmatch(r'\{"[^":]*"(,[^:]*)\}', cell)}  # PostgreSQL's
    return found | {c: None for c in unsure - mixed if _UNKNOWN_LIST.fullmatch(c)} | printed


def spaced_list(cells: Iterable[str], least: int = 2) -> str | None:
    """A cell like "sky sea", if most, and at `least` so many, look like lists with only spaces in them.

    The words of a list come in any order, whereas those of "polar bear" and "brown bear" keep their places.
    """
    split = {cell: cell.lower().split() for cell in cells}
    if any(re.search(r"[,;|\n]", cell) for cell in split):
        return None
    first = {words[0] for words in split.values() if words}
    later = {word for words in split.values() for word in words[1:]}
    moving = first & later
    lists = [cell for cell, words in split.items() if len(words) > 1 and moving.intersection(words)]
    return lists[0] if len(lists) >= least and len(lists) > len(split) / 2 else None


def joined_lists(pictures: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Those of an archive's keywords that are whole lists, each with its words.

    A list is stored as its picture's only keyword, whereas "Paris, France" also stands beside others.
    """
    cells = {";".join(words) for words in pictures.values() if words}
    alone = {words[0] for words in pictures.values() if len(words) == 1}
    printed = {cell: words for cell, words in printed_lists(cells).items() if cell in alone and words}
    keywords = {word for words in pictures.values() for word in words} - set(printed)
    beside = {word for words in pictures.values() if len(words) > 1 for word in words}
    parts = {word: set(clean_keywords(typed_list(narrow(word)))) for word in keywords}
    uses = Counter(part for found in parts.values() for part in found)
    commas = {word for word in keywords if "," in narrow(word) and not re.search(SEPARATORS, narrow(word))}
    # Two parts that occur nowhere else are more likely a name than a list.
    lists = {w for w in commas - beside if len(parts[w]) != 2 or any(uses[part] > 1 for part in parts[w])}
    listed = {part for word in lists for part in parts[word]}
    lists |= {word for word in commas if parts[word] <= listed}  # its picture got a further keyword later
    return printed | {word: sorted(parts[word]) for word in lists}


def _items(match: re.Match[str]) -> list[str] | None:
    try:
        return [_unquoted(item) for item in re.findall(_QUOTED, match["items"] or match["bare"] or "")]
    except (SyntaxError, ValueError):
        return None


def _unquoted(item: str) -> str:
    if "\\" not in item:
        return item[1:-1]
    return json.loads(item) if item[0] == '"' and "\\x" not in item else ast.literal_eval(item)
