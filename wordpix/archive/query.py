"""Which keywords a text asks for. `page/search.js` reads a text in the same way, from the same tables."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

# "No", "not" and "without" are missing on purpose: the user must hear that they were not understood.
STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about above across after again against all along also am among an and another any are around as
        at be because been before behind being below beneath beside between beyond both but by could d did do
        does during each every few for from had has have he her here hers him his how i if in into is it its
        just ll m many me more most much my near of off on once only onto or other our ours out over re s she
        should so some such t than that the their theirs them then there these they this those through to too
        toward towards under until up upon us ve very was we were what when where which while who whom whose
        why with within would you your yours""",
    )
)
# Letters whose accent Unicode does not keep apart, and signs that are typed in two ways.
PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "æ": "ae", "œ": "oe", "þ": "th", "’": "'"}
_PLAIN = str.maketrans(PLAIN)
SUGGESTED = 3  # keywords for an unknown word, in a text that has at most so many

# Singular and plural endings, which also serve compounds: fishermen, grandchildren, bookshelves.
_ENDINGS = [
    pair.split(":")
    for pair in re.findall(
        r"\S+",
        """man:men child:children person:people goose:geese foot:feet tooth:teeth mouse:mice louse:lice
        ox:oxen leaf:leaves loaf:loaves sheaf:sheaves hoof:hooves thief:thieves alf:alves elf:elves olf:olves
        arf:arves knife:knives wife:wives life:lives cactus:cacti fungus:fungi opus:opi potamus:potami
        cumulus:cumuli nucleus:nuclei iolus:ioli papyrus:papyri alumnus:alumni oasis:oases crisis:crises
        larva:larvae alga:algae pupa:pupae antenna:antennae nebula:nebulae aurora:aurorae vertebra:vertebrae
        amphora:amphorae formula:formulae arium:aria erium:eria stadium:stadia stratum:strata menon:mena
        eau:eaux ortex:ortices ndex:ndices trix:trices graffito:graffiti cow:cattle penny:pence
        s:ses x:xes z:zes ch:ches sh:shes o:oes y:ies""",
    )
]

Term = tuple[int, ...]  # positions of the keywords that one phrase stands for, the nearest in spelling first


@dataclass(frozen=True)
class Query:
    terms: list[Term]
    unused: list[str]  # the other words of the text

    @property
    def unknown(self) -> list[str]:
        return [word for word in self.unused if word not in STOP_WORDS]


def read_query(text: str, phrases: dict[str, Term]) -> Query:
    """Longest phrases first. A stop word that is also a keyword counts only where it is the whole text."""
    rest, terms, unused = tokens(text), dict[frozenset[int], Term](), []
    alone, longest = len(rest) == 1, max((phrase.count(" ") + 1 for phrase in phrases), default=1)
    while rest:
        length = next((n for n in range(longest, 1, -1) if " ".join(rest[:n]) in phrases), 1)
        phrase, rest = " ".join(rest[:length]), rest[length:]
        if phrase in phrases and (alone or phrase not in STOP_WORDS):
            terms.setdefault(frozenset(phrases[phrase]), phrases[phrase])
        elif _in_word(phrase[0]):
            unused.append(phrase)
    return Query(list(terms.values()), list(dict.fromkeys(unused)))


def phrase_table(words: Sequence[str]) -> dict[str, Term]:
    """The keywords under their plain spellings, and under their English plurals and singulars."""
    spelt = [" ".join(tokens(word)) for word in words]
    table = defaultdict(list)
    for position, spelling in enumerate(spelt):
        table[spelling].append(position)
    for position, spelling in enumerate(spelt):
        for form in sorted(_other_numbers(spelling) - STOP_WORDS):
            table[form].append(position)
    return {phrase: tuple(positions) for phrase, positions in table.items() if phrase}


def spellings(words: Sequence[str]) -> list[tuple[str, str]]:
    """What may have been meant by a slip, each with its word: any of its forms, or one word of a phrase."""
    found = []
    for word in words:
        parts = tokens(word)
        whole = " ".join(parts)
        forms = {whole, *_other_numbers(whole), *parts} - STOP_WORDS
        found += [(form, word) for form in sorted(forms)]
    return found


def near_words(unknown: str, words: Sequence[str]) -> list[str]:
    """Those that are the fewest slips away, at most one in three letters; then those that start so."""
    allowed = min(3, len(unknown) // 3) if len(unknown) > 3 else 0
    slipped, started = defaultdict(list), []
    for spelling, word in spellings(words):
        if abs(len(spelling) - len(unknown)) <= allowed:
            slipped[_slips(unknown, spelling)].append(word)
        if len(unknown) > 2 and spelling.startswith(unknown):
            started.append(word)
    fewest = min([allowed, *slipped])
    return list(dict.fromkeys(slipped[fewest] + started))[:SUGGESTED]


def named_files(text: str, names: Sequence[str], partly: bool) -> tuple[list[int], list[int]]:
    """The files that `text` names, with or without folders and suffix; and, `partly`, others that hold it.

    A name with its suffix means that file alone.
    """
    wanted = "/" + plain(text).strip().replace("\\", "/")
    paths = ["/" + plain(name) for name in names]

    def where(test: Callable[[str], bool]) -> list[int]:
        return [position for position, path in enumerate(paths) if test(path)]

    def is_named(path: str) -> bool:
        return re.sub(r"\.\w+$", "", path).endswith(wanted)

    longest = max(filter(wanted.endswith, paths), key=len, default="")  # of a path that starts further up
    if whole := where(lambda path: path.endswith(wanted)) or where(lambda path: path == longest):
        return whole, []
    return where(is_named), where(lambda path: partly and wanted[1:] in path and not is_named(path))


def plain(text: str) -> str:
    """Without case and accents. The way through capitals makes ß ss, as a browser can too."""
    lower = unicodedata.normalize("NFKD", text).lower().upper().lower()
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", lower).translate(_PLAIN))


def tokens(text: str) -> list[str]:
    """Words and single signs, so that "c++" can be a keyword. Hyphens only part words."""
    return "".join(c if _in_word(c) else " " if c in "-_" else f" {c} " for c in plain(text)).split()


def _in_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"


def _other_numbers(phrase: str) -> set[str]:
    forms = {phrase + "s"} if len(phrase) > 2 else set()
    if re.search(r"\w\w[^s]s$", phrase):
        forms.add(phrase[:-1])
    for pair in _ENDINGS:
        forms |= {phrase.removesuffix(old) + new for old, new in (pair, pair[::-1]) if phrase.endswith(old)}
    return forms


def _slips(typed: str, meant: str) -> int:
    """How many letters must be added, dropped, changed or swapped."""
    rows = [list(range(len(meant) + 1))]
    for i, letter in enumerate(typed):
        row = [i + 1]
        for j, other in enumerate(meant):
            row.append(min(row[j] + 1, rows[i][j + 1] + 1, rows[i][j] + (letter != other)))
            if i and j and letter == meant[j - 1] and typed[i - 1] == other:
                row[-1] = min(row[-1], rows[i - 1][j - 1] + 1)
        rows.append(row)
    return rows[-1][-1]
