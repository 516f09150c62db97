"""Picture files as upright sRGB pixels, however they were saved."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps

from wordpix.errors import InputError

pillow_heif.register_heif_opener()

SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".heic", ".heif", ".bmp", ".gif")
MAX_PIXELS = 120_000_000
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "HEIF", "BMP", "GIF")
_PROFILE_MODES = {("CMYK", "CMYK"): "CMYK", ("GRAY", "L"): "L", ("GRAY", "LA"): "L"} | {
    ("RGB", mode): "RGB" for mode in ("RGB", "RGBA", "P", "PA", "L", "LA")
}


def read_picture(path: str | Path) -> np.ndarray:
    """(height, width, 3) uint8, upright and in sRGB. What is transparent is shown over white."""
    with open_picture(path) as image:
        ImageOps.exif_transpose(image, in_place=True)
        return np.array(_srgb(image))


@contextmanager
def open_picture(path: str | Path) -> Iterator[Image.Image]:
    """The picture, not yet decoded. Whatever goes wrong in the block becomes an error that names it."""
    try:
        # Given a name, Pillow maps plain TIFFs into memory, and then scrambles those stored sideways.
        with warnings.catch_warnings(action="ignore"), open(path, "rb") as file:
            image = Image.open(file, formats=_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(f"{path} is past the limit of {MAX_PIXELS:,} pixels: save a smaller copy") from None
    except FileNotFoundError:
        raise InputError(f"{path} is missing") from None
    except Image.UnidentifiedImageError:
        raise InputError(f"{path} is damaged, or is none of {', '.join(_FORMATS)}") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, ImageCms.PyCMSError) as error:
        raise InputError(f"{path} cannot be read: {str(error).strip()}") from None


def orientation(image: Image.Image) -> int:
    """The EXIF tag, from 1 (upright) to 8."""
    value = image.getexif().get(ExifTags.Base.Orientation)
    return value if isinstance(value, int) and 1 <= value <= 8 else 1


def _srgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode[0] in "IF":  # Pillow's own conversion would clip these at 255
        white = 1 if image.mode == "F" else 65535
        image = Image.fromarray(np.rint(np.clip(np.asarray(image) / white, 0, 1) * 255).astype(np.uint8))
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    if profile:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        mode = _PROFILE_MODES.get((source.profile.xcolor_space.strip(), image.mode))
        if mode:  # a conversion may leave behind the profile of another colour space
            transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
            image = transform.apply(image.convert(mode))
    image = image.convert("RGB")
    return image if alpha is None else Image.composite(image, Image.new("RGB", image.size, "white"), alpha)
