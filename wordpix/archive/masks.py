"""A folder of guessed masks and their words.txt, as the folder reader takes them."""

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from wordpix.archive.areas import spread
from wordpix.archive.cache import FeatureCache
from wordpix.archive.seals import in_the_way, seal
from wordpix.errors import InputError
from wordpix.readers.classes import VERBATIM, parse_classes
from wordpix.readers.folder import reduced
from wordpix.readers.keyword_cells import clean_keywords
from wordpix.readers.mask_files import SUFFIXES, path_key
from wordpix.readers.masks import turn_and_shape
from wordpix.readers.walk import MASK_MARK, MASK_PALETTE, Report, refuse
from wordpix.storage import whole_file
from wordpix.vision import pictures as picture_files
from wordpix.vision.album import Picture


class MaskFolder:
    """For the pictures at `paths`. Its words.txt is never replaced, so no mask's meaning can change."""

    def __init__(self, folder: Path, vocabulary: Sequence[str], paths: Sequence[Path]) -> None:
        self.folder, self._listing = folder, class_list(vocabulary).encode()
        self._numbers = {word: number for number, word in enumerate(("", *vocabulary))}
        self._held = {path_key(str(file.relative_to(folder))): file for file in folder.rglob("[!.]*")}
        # As the reader names pictures: from the folder that was given, even if all lie in one subfolder.
        places = {path if os.path.isdir(path) else path.parent for path in paths if os.path.exists(path)}
        self._top = os.path.commonpath([os.path.abspath(place) for place in places]) if places else ""
        self._claims, self._done = cache(_claims), set[tuple[str, ...]]()
        self._check(places)

    def write(
        self,
        features: FeatureCache,
        pictures: Sequence[Picture],
        names: dict[str, list[str]],
        report: Report = refuse,
    ) -> None:
        """For pictures named by their paths. Only an unedited mask of the same photograph is replaced."""
        if not (listed := self.folder / "words.txt").exists():
            with whole_file(listed) as draft:
                draft.write_bytes(self._listing)
        for picture in (picture for picture in pictures if picture.name in names):
            try:
                file = self._file_of(Path(picture.name))
                numbers = np.array([self._numbers[word] for word in names[picture.name]])
                self._save(file, spread(features.labels(picture), numbers), picture)
            except InputError as error:
                report(str(error))

    def _check(self, places: set[Path]) -> None:
        folder, listed, advice = self.folder, self.folder / "words.txt", "give --masks a new folder"
        if os.path.lexists(folder) and not folder.is_dir():
            raise InputError(f"{folder} is not a folder and is left as it is: {advice}")
        if any(place.resolve().is_relative_to(folder.resolve()) for place in places):
            raise InputError(f"{folder} holds the photographs, which would be taken for masks: {advice}")
        if os.path.lexists(listed):
            if not listed.is_file() or listed.read_bytes() != self._listing:
                raise InputError(f"{listed} is not this model's list of words and is left as it is: {advice}")
        elif any(file.suffix.lower() in (*SUFFIXES, *picture_files.SUFFIXES) for file in self._held.values()):
            raise InputError(f"{folder} holds pictures or masks that this model's words do not fit: {advice}")

    def _file_of(self, picture: Path) -> Path:
        """a.png for a.jpg; but a.jpg.png where the reader would give a.png to another picture too."""
        name = Path(os.path.relpath(picture, self._top))
        if (key := path_key(str(name))) in self._done:
            raise InputError(f"{picture} gets no mask: another picture's name differs only in case or form")
        self._done.add(key)
        shared = self._claims(picture.parent)[path_key(picture.stem)] > 1
        stems = [name] if shared else [name, name.with_suffix("")]
        found = (self._held.get(path_key(f"{stem}{suffix}")) for suffix in SUFFIXES for stem in stems)
        return next(filter(None, found), self.folder / f"{stems[-1]}.png")

    def _save(self, file: Path, numbers: np.ndarray, picture: Picture) -> None:
        small = len(self._numbers) <= 256
        mask = Image.fromarray(numbers.astype(np.uint8 if small else np.uint16))
        _, (height, width) = turn_and_shape(Path(picture.name))
        mask = mask.resize((width, height), Image.Resampling.NEAREST)
        rgb = reduced(picture).load()
        text = PngInfo()
        text.add_text(MASK_MARK, self._seal(mask, rgb))
        if small:
            mask.putpalette(MASK_PALETTE)
        try:
            with whole_file(file) as draft:
                mask.save(draft, "PNG", pnginfo=text)
                if os.path.lexists(file) and not self._is_ours(file, rgb):
                    raise in_the_way(file, picture, "--masks")
        except OSError as error:
            raise InputError(f"{file} cannot be written: {error.strerror or error}") from None

    def _seal(self, mask: Image.Image, rgb: np.ndarray) -> str:
        return seal(self._listing + mask.tobytes(), rgb)

    def _is_ours(self, file: Path, rgb: np.ndarray) -> bool:
        if file.is_file() and not file.is_symlink():
            with suppress(InputError), picture_files.open_picture(file) as mask:
                return mask.info.get(MASK_MARK) == self._seal(mask, rgb)
        return False


def class_list(vocabulary: Sequence[str]) -> str:
    """A word a line, below a heading if the reader would take one for a value, a colour or no word."""
    words = tuple(" ".join(clean_keywords([word])) for word in vocabulary)
    text = "".join(f"{word}\n" for word in words)
    with suppress(InputError):
        if parse_classes(text.split("\n"), "words.txt").words == words:
            return text
    return f"{VERBATIM}\n{text}"


def _claims(folder: Path) -> Counter[tuple[str, ...]]:
    """How many of the folder's pictures, annotated now or not, the reader would look for under each name."""
    files = (file for file in folder.iterdir() if file.suffix.lower() in picture_files.SUFFIXES)
    return Counter(path_key(name) for file in files for name in (file.name, file.stem))
