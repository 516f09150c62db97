"""Which keywords a text asks for. `page/search.js` reads a text in the same way, from the same tables."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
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
    spellings, table = [" ".join(tokens(word)) for word in words], defaultdict(list)
    for position, spelling in enumerate(spellings):
        table[spelling].append(position)
    for position, spelling in enumerate(spellings):
        for form in sorted(_other_numbers(spelling) - STOP_WORDS):
            table[form].append(position)
    return {phrase: tuple(positions) for phrase, positions in table.items() if phrase}


def near_words(unknown: str, words: Sequence[str]) -> list[str]:
    """Keywords that are a slip or two away, or that have a word which starts so. The nearest come first."""
    allowed, near = (len(unknown) > 3) + (len(unknown) > 7), []
    for position, word in enumerate(words):
        spelling = " ".join(tokens(word))
        if abs(len(spelling) - len(unknown)) <= allowed and (slips := _slips(unknown, spelling)) <= allowed:
            near.append((slips, position))
        elif len(unknown) > 2 and f" {unknown}" in f" {spelling}":
            near.append((allowed + 1, position))
    return [words[position] for _, position in sorted(near)[:SUGGESTED]]


def named_files(text: str, names: Sequence[str], partly: bool) -> list[int]:
    """The files that `text` names, with or without folders and suffix; then, `partly`, those that hold it."""
    wanted, whole, parts = "/" + plain(text).strip().replace("\\", "/"), [], []
    for position, name in enumerate(names):
        path = "/" + plain(name)
        if wanted.endswith(path) or path.endswith(wanted) or re.sub(r"\.\w+$", "", path).endswith(wanted):
            whole.append(position)
        elif partly and wanted[1:] in path:
            parts.append(position)
    return whole + parts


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
