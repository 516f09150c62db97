"""Picture files as upright sRGB pixels, however they were saved."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageFile, TiffImagePlugin

from wordpix.errors import InputError

SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".jif", ".mpo", ".png", ".tif", ".tiff", ".webp", ".avif"),
    *(".heic", ".heif", ".hif", ".bmp", ".gif", ".jp2", ".ppm", ".pgm", ".pnm"),
)
MAX_PIXELS = 120_000_000
MOST_MISSING = 0.05  # of a damaged picture's rows
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF", "BMP", "GIF", "JPEG2000", "PPM")
_PROFILE_MODES = {("CMYK", "CMYK"): "CMYK", ("GRAY", "L"): "L", ("GRAY", "LA"): "L"} | {
    ("RGB", mode): "RGB" for mode in ("RGB", "RGBA", "P", "PA", "L", "LA")
}
_TAGS, _TURN = ExifTags.Base, Image.Transpose
_TURNS = {
    2: _TURN.FLIP_LEFT_RIGHT,
    3: _TURN.ROTATE_180,
    4: _TURN.FLIP_TOP_BOTTOM,
    5: _TURN.TRANSPOSE,
    6: _TURN.ROTATE_270,
    7: _TURN.TRANSVERSE,
    8: _TURN.ROTATE_90,
}

pillow_heif.register_heif_opener()
# Pillow knows 16-bit white-is-zero TIFF in one byte order only.
TiffImagePlugin.OPEN_INFO.setdefault((b"MM", 0, (1,), 1, (16,), ()), ("I;16B", "I;16B"))


def read_picture(path: str | Path, side: int | None = None) -> np.ndarray:
    """(height, width, 3) uint8, upright and in sRGB. What is transparent is shown over white.

    With `side`, a large picture is reduced by a whole factor that leaves its longer side at least so long.
    """
    try:
        with open_picture(path) as image:
            return _pixels(image, side)
    except InputError as fault:
        # Viewers show a picture that lacks its last bytes, or has a damaged block after its pixels.
        with suppress(InputError), _lenient(), open_picture(path) as image:
            if image.format in ("JPEG", "MPO", "PNG", "GIF", "BMP"):
                pixels = _pixels(image, side)
                if _missing(image, "truncated" in str(fault.__context__)) <= MOST_MISSING:
                    return pixels
        raise


@contextmanager
def open_picture(path: str | Path) -> Iterator[Image.Image]:
    """The picture, not yet decoded. Whatever goes wrong in the block becomes an error that names it."""
    try:
        # Given a name, Pillow maps plain TIFFs into memory, and then scrambles those stored sideways.
        with warnings.catch_warnings(action="ignore"), open(path, "rb") as file:
            image = _open(file)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except (InputError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise InputError(f"{path} is past the limit of {MAX_PIXELS:,} pixels: save a smaller copy") from None
    except FileNotFoundError:
        raise InputError(f"{path} is missing") from None
    except Image.UnidentifiedImageError:
        raise InputError(f"{path} is damaged, or is none of {', '.join(_FORMATS)}") from None
    except Exception as error:  # on a damaged file Pillow raises errors of any type
        raise InputError(f"{path} cannot be read: {str(error).strip() or 'it is damaged'}") from None


def exif_of(image: Image.Image) -> dict[int, Any]:
    """The main EXIF tags, as far as they can be read."""
    tags = {}
    with suppress(Exception):
        for tag in list(exif := image.getexif()):
            with suppress(Exception):
                tags[tag] = exif[tag]
    return tags


def orientation(image: Image.Image) -> int:
    """The EXIF tag, from 1 (upright) to 8."""
    value = exif_of(image).get(_TAGS.Orientation)
    return int(value) if value in range(1, 9) else 1  # type: ignore[arg-type]


def _open(file: BinaryIO) -> Image.Image:
    try:
        return Image.open(file, formats=_FORMATS)
    except (Image.UnidentifiedImageError, OSError, ValueError, TypeError):
        file.seek(0)
        is_jpeg = file.read(2) == b"\xff\xd8"
        with _lenient():  # about a PNG's metadata
            return Image.open(_without_bad_segments(file.read()) if is_jpeg else file, formats=_FORMATS)


def _without_bad_segments(jpeg: bytes) -> io.BytesIO:
    """From what follows a JPEG's first two bytes, the file without the metadata that Pillow stumbles on."""
    segments: list[bytes] = []
    at = 0
    while b"\xff\xe0" <= jpeg[at : at + 2] <= b"\xff\xef" and len(segments) < 100:
        segments.append(jpeg[at : (at := at + 2 + int.from_bytes(jpeg[at + 2 : at + 4]))])
    kept = b"\xff\xd8"
    for segment in segments:
        with suppress(Exception):
            Image.open(io.BytesIO(kept + segment + jpeg[at:]), formats=["JPEG"])
            kept += segment
    return io.BytesIO(kept + jpeg[at:])


@contextmanager
def _lenient() -> Iterator[None]:
    before, ImageFile.LOAD_TRUNCATED_IMAGES = ImageFile.LOAD_TRUNCATED_IMAGES, True
    try:
        yield
    finally:
        ImageFile.LOAD_TRUNCATED_IMAGES = before


def _missing(image: Image.Image, cut_short: bool) -> float:
    """The share of rows that the decoder left blank: grey in a JPEG that is cut short, otherwise zero."""
    rows = np.asarray(image).reshape(image.height, -1)
    blank = (127, 128) if cut_short and image.format in ("JPEG", "MPO") else (0, 127, 128)
    return float(np.mean(np.isin(rows.min(axis=1), blank) & np.isin(rows.max(axis=1), blank)))


def _pixels(image: Image.Image, side: int | None) -> np.ndarray:
    if side and (factor := max(image.size) // side) > 1:
        image.draft(None, (max(1, image.width // factor), max(1, image.height // factor)))
    if image.format == "TIFF":  # its decoder would read these, and fail with them
        for tag in (ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo, ExifTags.IFD.Interop):
            with suppress(KeyError):
                del image.getexif()[tag]
    image.load()
    # Not ImageOps.exif_transpose, which fails on any tag that it cannot write back.
    turn, profile = _TURNS.get(orientation(image)), image.info.get("icc_profile")
    image = _eight_bits(image) if image.mode[0] in "IF" else image
    factor = max(image.size) // side if side else 1
    if factor > 1 and image.mode in ("RGB", "CMYK", "L") and not image.has_transparency_data:
        image, factor = _reduced(image, factor), 1  # before the colour profile, which is slow
    image = _reduced(_srgb(image, profile), factor)
    return np.array(image if turn is None else image.transpose(turn))


def _reduced(image: Image.Image, factor: int) -> Image.Image:
    return image.reduce(factor) if factor > 1 else image


def _eight_bits(image: Image.Image) -> Image.Image:
    """Pillow's own conversion would clip at 255, and at these depths it ignores white-is-zero."""
    values, tags = np.nan_to_num(np.asarray(image, np.float32)), getattr(image, "tag_v2", {})
    bits = tags.get(_TAGS.BitsPerSample, (16,))[0]
    if image.mode == "I" and bits == 32 and tags.get(_TAGS.SampleFormat, (1,))[0] == 1:
        values = np.asarray(image).view(np.uint32).astype(np.float32)
    # Floats and 32-bit integers do not say what white is. A few highlights may lie above it.
    whites = [1, 255, 65535] if image.mode == "F" else [255, 65535] if bits == 32 else [2**bits - 1]
    bright = np.quantile(values.ravel()[:: values.size // 10_000 | 1], 0.9)
    values /= next((white for white in whites if bright <= 2 * white), 2**32)
    levels = np.rint(values.clip(0, 1) * 255).astype(np.uint8)
    return Image.fromarray(255 - levels if tags.get(_TAGS.PhotometricInterpretation) == 0 else levels)


def _srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    if profile:
        with suppress(OSError, ValueError, TypeError, ImageCms.PyCMSError):  # viewers ignore a corrupt one
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            mode = _PROFILE_MODES.get((source.profile.xcolor_space.strip(), image.mode))
            if mode:  # a conversion may leave behind the profile of another colour space
                transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
                image = transform.apply(image.convert(mode))
    image = image.convert("RGB")
    return image if alpha is None else Image.composite(image, Image.new("RGB", image.size, "white"), alpha)
