"""Class lists: the word for each value or colour of a mask."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from wordpix.errors import InputError
from wordpix.readers.keyword_cells import clean_keywords
from wordpix.readers.text import read_text

Colour = tuple[int, int, int]
FILE_NAMES = (
    *("words.txt", "labelmap.txt", "class_names.txt", "classes.txt", "labels.txt", "class_dict.csv"),
    *("_classes.csv", "id2label.json", "classes.json"),
)
VERBATIM = "# Below: the words of the values 1, 2, 3 and so on, exactly as written"
_VOC_WORDS = """background aeroplane bicycle bird boat bottle bus car cat chair cow diningtable dog horse
    motorbike person pottedplant sheep sofa train tvmonitor"""
VOC_WORDS = tuple(_VOC_WORDS.split())
_NO_WORD = re.compile(r"[\W_]*(back ?ground|bg|void|ignored?|unlabell?ed)[\W_]*")
# Above a plain list: labelme's name for -1, or a column's heading.
_NOT_COUNTED = re.compile(r"__ignore__|((class|label|category)[ _]?)?names?|class(es)?|labels|category", re.I)
_COCO_STUFF_THINGS = (183, "other")  # the class that COCO-Stuff gives the pixels of every thing
# The keys of JSON and YAML: of the list in a larger file, and of one class's word and value.
_LIST_KEYS = ("id2label", "label2id", "names", "classes", "categories", "labels")
_WORD_KEYS, _VALUE_KEYS = ("name", "label", "title", "class"), ("id", "value", "index", "trainId", "train_id")
_MARKS = " \t,;:=|\"'()[]"
_GAP = f"[{re.escape(_MARKS)}]"
_RGB = rf"(\d{{1,3}}){_GAP}+(\d{{1,3}}){_GAP}+(\d{{1,3}})"
# At the end of a line, or before its word.
_COLOUR = re.compile(rf"(?<={_GAP}){_RGB}(?={_GAP}*$)|(?<![\w.-]){_RGB}(?={_GAP}+[^\W\d][^,;\t]*{_GAP}*$)")
_CELLS = re.compile(r"\d\s*[,;|\t]|[,;|\t]\s*\d|[,;|\t]{2}")


class Classes(NamedTuple):
    """Values and colours lead to word numbers, in which 0 is unlabelled and i is `words[i - 1]`."""

    words: tuple[str, ...]
    values: dict[int, int]
    colours: dict[Colour, int]
    numbered: bool  # the list states the values, and not only their order
    source: str
    start_assumed: bool = False  # nothing in the list says that its first word is 1, and not 0


class _Line(NamedTuple):
    number: int
    text: str
    word: str = ""
    value: int | None = None
    colour: Colour | None = None

    @property
    def stated(self) -> bool:
        return self.value is not None or self.colour is not None

    @property
    def heading(self) -> bool:
        return not self.stated and bool(re.search(r"\w\W+\w", self.word))

    @property
    def void(self) -> bool:
        return is_unlabelled(self.word, self.value)


def is_unlabelled(word: str, value: object = None) -> bool:
    return bool(_NO_WORD.fullmatch(word.lower())) or (value, word.lower()) == _COCO_STUFF_THINGS


def class_lists(masks: Path) -> list[Path]:
    """Best first: in the folder of masks, or beside it, where CVAT and labelme write theirs."""
    files = (folder / name for folder in (masks, masks.absolute().parent) for name in FILE_NAMES)
    return list(filter(Path.is_file, files)) or sorted(masks.glob("*/_classes.csv"))  # Roboflow's, one a part


def find_classes(masks: Path, encoding: str, void: Sequence[int] = ()) -> Classes:
    if not (files := class_lists(masks)):
        raise InputError(
            f"{masks / 'words.txt'} is missing: write in it the word of each mask value, one a line"
        )
    classes = read_classes(files[0], encoding, void)
    for other in files[1:]:
        if other.parent.parent == masks and read_classes(other, encoding, void) != classes:
            raise InputError(f"{files[0]} and {other} differ: one class list must hold for all the masks")
    return classes


def read_classes(file: Path, encoding: str, void: Sequence[int] = ()) -> Classes:
    """Lines of text, JSON or YAML."""
    text = read_text(file, encoding)
    bracketed = re.fullmatch(r"\s*(\{.*\}|\[[^\]]*\]|\[\s*[\[{].*\])\s*", text, re.DOTALL)
    if not (bracketed or file.suffix.lower() in (".json", ".yaml", ".yml")):
        return parse_classes(text.split("\n"), str(file), void)
    from ruamel.yaml import YAML, YAMLError  # the commands start without it

    try:
        # JSON is YAML but for tabs. This loader leaves every value text, and refuses a repeated key.
        content = YAML(typ="base", pure=True).load(text.expandtabs())
    except YAMLError as error:
        raise InputError(f"{file} is not valid JSON or YAML: {error}") from None
    return _classes(_entries(content, str(file)), str(file), void)


def voc_classes() -> list[str]:
    """PASCAL VOC's list. Its palette deals the bits of a value out to red, green and blue, from the top."""
    lines = []
    for value, word in [*enumerate(VOC_WORDS), (255, "void")]:
        colour = [sum((value >> (3 * i + c) & 1) << (7 - i) for i in range(3)) for c in range(3)]
        lines.append(f"{value} {word} {colour}")
    return lines


def parse_classes(texts: Sequence[str], source: str, void: Sequence[int] = ()) -> Classes:
    """A line is a word; or in every line there is a value or a colour, or both, beside the word."""
    if VERBATIM in texts[:1]:
        listed = ["", *(" ".join(clean_keywords([text])) for text in texts[1:])]
        numbers = {word: i for i, word in enumerate(dict.fromkeys(listed))}
        values = {value: numbers[word] for value, word in enumerate(listed) if word}
        return Classes(tuple(numbers)[1:], values | dict.fromkeys(void, 0), {}, False, Path(source).name)
    lines = [_parse(number, text) for number, text in enumerate(texts, 1) if not text.startswith("# ")]
    classes = _classes(lines, source, void)
    _check_columns([line for line in lines if line.word], source)
    return classes


def _check_columns(lines: list[_Line], source: str) -> None:
    """A further column would become part of each word. Without the words' column, values would be words."""
    first, *rest = lines
    if rest and all(re.search(r"\w(,(?! )|\t)\W*[^\W\d]", line.word) for line in rest):
        raise InputError(
            f"{source}, line {rest[0].number}: expected a word with at most a value and a colour, "
            "not more columns"
        )
    if rest and first.heading and all(line.word.isdecimal() for line in rest):
        raise InputError(f"{source} has values, but no words beside them")


def _classes(lines: list[_Line], source: str, void: Sequence[int]) -> Classes:
    while lines and not lines[-1].word:
        lines.pop()
    named = [line for line in lines if line.word and not line.void]
    if not named:
        raise InputError(f"{source} names no class")
    stated = 2 * sum(line.stated for line in named) > len(named) - named[0].heading
    lines = (_stated if stated else _in_order)(lines, source)
    words = tuple(dict.fromkeys(line.word for line in lines if line.word))
    numbers = {word: i for i, word in enumerate(("", *words))}
    values = {line.value: numbers[line.word] for line in lines if line.value is not None}
    colours = {line.colour: numbers[line.word] for line in lines if line.colour}
    numbered = stated and any(line.value is not None for line in named)
    if not values:  # colours alone: a mask of numbers counts them in order
        values = {i: numbers[line.word] for i, line in enumerate(lines, 1 if lines[0].word else 0)}
    values |= dict.fromkeys(void, 0)
    start_assumed = not numbered and 0 not in values and any(values.values())
    return Classes(words, values, colours, numbered, Path(source).name, start_assumed)


def _entries(content: Any, source: str) -> list[_Line]:
    """Of a list, of a mapping either way between words and values or colours, or of a file that holds one."""
    if isinstance(content, dict):
        content = next((content[k] for k in _LIST_KEYS if isinstance(content.get(k), list | dict)), content)
    if not isinstance(content, list | dict):
        raise InputError(f"{source} holds no list of classes")
    pairs = content.items() if isinstance(content, dict) else (("", entry) for entry in content)
    return [_entry(number, key, entry, source) for number, (key, entry) in enumerate(pairs, 1)]


def _entry(number: int, key: str, entry: Any, source: str) -> _Line:
    text = f"{key}: {entry}" if key else str(entry)
    if isinstance(entry, str) and not key:
        return _Line(number, text, entry)
    words, values, colours = [], [], []
    if isinstance(entry, dict):
        words = [entry[name] for name in _WORD_KEYS if name in entry][:1]
        values = [entry[name] for name in _VALUE_KEYS if name in entry]
        parts = [entry.get("color") or entry.get("colour"), None if words and values else key]
    else:
        parts = [key, *entry] if isinstance(entry, list) and not _colour(entry) else [key, entry]
    for part in filter(None, parts):
        if colour := _colour(part):
            colours.append(colour)
        elif re.fullmatch(r"-?\d+", str(part)) and not values:
            values.append(part)
        else:
            words.append(part)
    clear = len(words) == 1 and isinstance(words[0], str) and len(set(map(str, values))) <= 1
    if not clear or not all(re.fullmatch(r"-?\d+", str(value)) for value in values):
        raise InputError(
            f"{source}, class {number}: expected a word with one value or colour, not {text[:60]}"
        )
    return _Line(number, text, words[0], int(values[0]) if values else None, colours[0] if colours else None)


def _colour(written: Any) -> Colour | None:
    text = " ".join(map(str, written)) if isinstance(written, list) else str(written)
    line = _parse(0, f"word {text}")
    return line.colour if line.word == "word" and line.value is None else None


def _parse(number: int, text: str) -> _Line:
    rest = re.sub(r"#([0-9a-fA-F]{6})\b", lambda code: " {} {} {} ".format(*bytes.fromhex(code[1])), text)
    colour, rest = None, re.sub(r"(?<=\d)\.0+\b", "", rest)
    if found := _COLOUR.search(rest):
        red, green, blue = map(int, filter(None, found.groups()))
        colour, rest = (red, green, blue), rest[: found.start()] + rest[found.end() :]
    rest = rest.strip(_MARKS.removesuffix("()[]") if colour is None else _MARKS)
    value_first = re.fullmatch(rf"(?P<value>-?\d+)\.?{_GAP}+(?P<word>.+)", rest)
    value_last = re.fullmatch(rf"(?P<word>.+?)[\"' ]*[,;:=|\t]{_GAP}*(?P<value>-?\d+)", rest)
    if found := value_first or value_last:
        return _Line(number, text, found["word"], int(found["value"]), colour)
    return _Line(number, text, rest if colour else text.strip(_MARKS.removesuffix("()[]")), None, colour)


def _stated(lines: list[_Line], source: str) -> list[_Line]:
    """Lines with a value or a colour each, below any headings. Several may share a word."""
    lines = [line for line in lines if line.word or line.stated]
    while lines[0].heading:
        if re.search(r"\b(b|blue)\W+(g|green)\b|\b(g|green)\W+(r|red)\b", lines.pop(0).word.lower()):
            raise InputError(f"{source}: put the colour's columns in the order red, green, blue")
    for i, line in enumerate(lines):
        if not line.stated:
            raise InputError(
                f"{source}, line {line.number}: give {line.word!r} a value or colour, like the rest"
            )
        for other in lines[:i]:
            if line.value == other.value is not None or line.colour == other.colour is not None:
                raise InputError(
                    f"{source}, line {line.number}: line {other.number} has that value or colour"
                )
    return [line._replace(word="" if line.void else _word(line.word, line, source)) for line in lines]


def _in_order(lines: list[_Line], source: str) -> list[_Line]:
    """Counted from 1, or from 0 if the first is the background. A line such as `254 void` is not counted."""
    declared = [line._replace(word="") for line in lines if line.void and line.stated]
    lines = [line for line in lines if not (line.void and line.stated)]
    if len(lines) > 1 and _NOT_COUNTED.fullmatch(lines[0].word):
        lines.pop(0)
    numbered_last = {found[1] for line in lines if (found := re.fullmatch(r"(.+) \d+", line.word))}
    if len(numbered_last) == len(lines) > 1:  # not "class 1" and "class 2"
        raise InputError(f"{source}, line {lines[0].number}: put each value before its word, as in `1 sky`")
    from_zero, counted = lines[0].void, list[_Line]()
    for value, line in enumerate(lines, 0 if from_zero else 1):
        word = "" if from_zero and line.void else _word(line.text if line.stated else line.word, line, source)
        if (value, word) == _COCO_STUFF_THINGS:
            word = ""
        if word and word in (other.word for other in counted):
            raise InputError(f"{source}, line {line.number}: give each label one word of its own")
        counted.append(_Line(line.number, line.text, word, value))
    return counted + declared


def _word(text: str, line: _Line, source: str) -> str:
    if _CELLS.search(text):
        raise InputError(
            f"{source}, line {line.number}: expected a word with at most a value and a colour, as in "
            f"`1 sky 0 0 255`, not {line.text[:60]!r}"
        )
    if len(words := clean_keywords([text])) != 1:
        raise InputError(f"{source}, line {line.number}: give each label one word of its own")
    return words[0]
