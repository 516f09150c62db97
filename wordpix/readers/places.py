"""Which keywords a photograph has, given those inside it and in the sidecars beside it."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from wordpix.errors import InputError
from wordpix.readers.embedded import Source, read_metadata
from wordpix.readers.keyword_cells import clean_keywords, joined_lists, spaced_list
from wordpix.readers.walk import RAW_SUFFIXES, Report, counted, note
from wordpix.readers.xmp import COPIED, OWNER, Xmp
from wordpix.vision.pictures import SUFFIXES


class Keywords(NamedTuple):
    own: list[str]  # as written
    guesses: list[str]
    dispute: str | None  # which two places disagree


class Places:
    """Lists each folder once, so it is for one pass over an archive. `encoding` is that of IPTC and EXIF."""

    def __init__(self, encoding: str, report: Report) -> None:
        self.encoding = encoding
        self.report = report
        self._listed: dict[Path, dict[str, set[str]]] = {}

    def keywords(self, picture: Path, without: Path | None = None) -> Keywords:
        """Those of the most trusted place, with any changes that were made in a sidecar of wordpix's."""
        beside: list[Source] = []
        shared: list[Source] = []
        ours: list[tuple[Source, list[str]]] = []
        for file, xmp in self._read_sidecars(picture):
            if file == without:
                continue
            source = Source(file.name, xmp.keywords(), xmp.date(), xmp.guesses())
            if xmp.has(COPIED):
                ours.append((source, xmp.values(COPIED)))
            else:
                (beside if self._is_only_for(picture, file, xmp) else shared).append(source)
        sources = beside + read_metadata(picture, self.encoding).sources(self.report) + shared
        own, dispute = _believed([source for source in sources if source.keywords is not None])
        for source, copied in reversed(ours):
            removed = set(clean_keywords(copied)) - set(clean_keywords(source.keywords or []))
            own = lacking([*own, *lacking(source.keywords or [], copied)], list(removed))
            sources.append(source)
        return Keywords(own, [word for source in sources for word in source.guesses], dispute)

    def raw_suffixes(self, picture: Path) -> list[str]:
        """Of the raw files that it may have been made from."""
        return sorted(suffix for suffix in self._namesakes(picture) if suffix.lower() in RAW_SUFFIXES)

    def is_another_pictures(self, picture: Path, sidecar: Path, xmp: Xmp) -> bool:
        """As when a.xmp says that it describes the a.jpg beside it, and `picture` is a.png."""
        others = {suffix.lower() for suffix in self._namesakes(picture)} - {picture.suffix.lower()}
        return sidecar.stem == picture.stem and _owner(xmp) in others.intersection(SUFFIXES)

    def _read_sidecars(self, picture: Path) -> Iterator[tuple[Path, Xmp]]:
        of_raws = [file for raw in self.raw_suffixes(picture) for file in sidecars(picture.with_suffix(raw))]
        for file in dict.fromkeys(sidecars(picture) + of_raws):
            try:
                xmp = Xmp(file.read_bytes(), file)
                xmp.keywords()  # they may be what is damaged
            except (InputError, OSError) as error:
                self.report(str(error))
                continue
            if not self.is_another_pictures(picture, file, xmp):
                yield file, xmp

    def _is_only_for(self, picture: Path, file: Path, xmp: Xmp) -> bool:
        if file.stem != picture.stem:
            return file.stem == picture.name
        if xmp.values(OWNER):
            return _owner(xmp) == picture.suffix.lower()
        return sum(suffix.lower() in SUFFIXES for suffix in self._namesakes(picture)) < 2

    def _namesakes(self, picture: Path) -> set[str]:
        """The suffixes of the files that share its stem. A sidecar stands for its file, which may be gone."""
        if picture.parent not in self._listed:
            self._listed[picture.parent] = defaultdict(set)
            with suppress(OSError):
                for name in os.listdir(picture.parent):
                    stem, suffix = os.path.splitext(name[:-4] if name.lower().endswith(".xmp") else name)
                    self._listed[picture.parent][stem].add(suffix)
        return self._listed[picture.parent][picture.stem]


def keywords_in_files(
    files: Mapping[str, Path], encoding: str, report: Report, guesses: bool = False
) -> dict[str, list[str]]:
    """By the pictures' names. With `guesses`, also those that `wordpix annotate` recorded."""
    places = Places(encoding, report)
    found = {name: places.keywords(file) for name, file in files.items()}
    if disputes := [f"for {name}, {read.dispute}" for name, read in found.items() if read.dispute]:
        note(f"the keywords of {counted(len(disputes), 'picture')} disagree between places: {disputes[0]}")
    lists = joined_lists({name: read.own for name, read in found.items()})
    if lists:
        note(f"split {counted(len(lists), 'list')} stored as one keyword, such as {min(lists)[:60]!r}")
    if spaced := spaced_list((";".join(read.own) for read in found.values() if read.own), least=10):
        name = next(name for name, read in found.items() if read.own == [spaced])
        raise InputError(
            f"{files[name]}: {spaced[:60]!r} could be one keyword or several, as on most pictures. "
            "Store the keywords one by one, or give them in a table with --keywords"
        )
    words = {name: [part for w in read.own for part in lists.get(w, [w])] for name, read in found.items()}
    return {name: words[name] + read.guesses for name, read in found.items()} if guesses else words


def sidecars(picture: Path) -> list[Path]:
    """Those that exist: as darktable and digiKam name it, then as Lightroom does."""
    stems = (str(picture), os.path.splitext(picture)[0])
    names = (stem + suffix for stem in stems for suffix in (".xmp", ".XMP"))
    return [Path(name) for name in names if os.path.isfile(name)]  # false, too, of a name that is too long


def lacking(words: Sequence[str], known: Sequence[str]) -> list[str]:
    """Those of `words` that are not `known` in any spelling, each once."""
    seen, new = set(clean_keywords(known)), []
    for word in words:
        if not seen.issuperset(clean_keywords([word])):
            seen.update(clean_keywords([word]))
            new.append(word)
    return new


def _owner(xmp: Xmp) -> str:
    return "." + "".join(xmp.values(OWNER)).lower()


def _believed(sources: list[Source]) -> tuple[list[str], str | None]:
    if not sources:
        return [], None
    best = sources[0]
    # Only the dates that programs wrote count: copying a folder changes the files' own.
    if best.date:
        best = max((source for source in sources if source.date), key=lambda source: source.date or 0)
    words = best.keywords or []
    others = [source for source in sources if clean_keywords(source.keywords or []) != clean_keywords(words)]
    return words, f"{best.name} is read and {others[0].name} is not" if others else None
