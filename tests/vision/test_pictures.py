import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageFile, PngImagePlugin
from skimage import data

from wordpix import InputError, describe, read_picture
from wordpix.readers.masks import read_mask
from wordpix.vision.pictures import MAX_PIXELS

RGB = np.array(Image.fromarray(data.chelsea()).resize((96, 64)))
GREY = np.array(Image.fromarray(RGB).convert("L"))
QUARTERS = np.add.outer(np.arange(64) // 32 * 2, np.arange(96) // 48).astype(np.uint8)
# How a camera stores the upright picture under each EXIF orientation.
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.swapaxes(0, 1),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}


def saved(path, pixels, mode=None, orientation=None, **options):
    image = Image.fromarray(pixels)
    if orientation:
        exif = Image.Exif()
        exif[0x0112] = orientation
        options["exif"] = exif.tobytes()
    if mode == "P":
        image = image.quantize()
    (image.convert(mode) if mode else image).save(path, **options)
    return path


def distance(first, second):
    assert first.shape == second.shape
    return np.abs(first.astype(float) - second).mean()


def feature_error(rgb):
    """Over all features, each as a share of its size in the original."""
    original = describe(RGB, QUARTERS)
    return np.mean(np.abs(describe(rgb, QUARTERS) - original) / np.abs(original).mean(axis=0))


def swapped_profile():
    """sRGB with its red and blue primaries exchanged."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")


@pytest.mark.parametrize(
    "name, mode, options",
    [
        ("côte d'azur.JPG", None, {"quality": 95}),
        ("cmyk.jpg", "CMYK", {"quality": 95}),
        ("cmyk.tif", "CMYK", {}),
        ("lab.tif", "LAB", {}),
        ("lzw.tiff", None, {"compression": "tiff_lzw"}),
        ("palette.png", "P", {}),
        ("palette.gif", "P", {}),
        ("alpha.png", "RGBA", {}),
        ("plain.bmp", None, {}),
        ("lossy.webp", None, {"quality": 95}),
        ("phone.heic", None, {"quality": 95}),
        ("web.avif", None, {"quality": 95}),
        ("saved.jfif", None, {"quality": 95}),
        ("scan.jp2", None, {}),
        ("plain.ppm", None, {}),
    ],
)
def test_a_format_gives_nearly_the_features_of_the_plain_copy(tmp_path, name, mode, options):
    rgb = read_picture(saved(tmp_path / name, RGB, mode, **options))
    assert rgb.dtype == np.uint8 and distance(rgb, RGB) < 3
    assert feature_error(rgb) < 0.05 < feature_error(RGB[..., ::-1]) / 2


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize("pixels", [GREY, GREY.astype(np.uint16) * 257], ids=["8 bits", "16 bits"])
def test_grey(tmp_path, suffix, pixels):
    assert distance(read_picture(saved(tmp_path / f"grey.{suffix}", pixels)), np.dstack([GREY] * 3)) == 0


@pytest.mark.parametrize("order", "<>")
def test_deep_tiffs(tmp_path, order):
    for pixels in (RGB.astype(np.uint16) * 257, GREY.astype(np.uint16) * 257, GREY / np.float32(255)):
        tifffile.imwrite(tmp_path / "deep.tif", pixels, byteorder=order)
        expected = RGB if pixels.ndim == 3 else np.dstack([GREY] * 3)
        assert distance(read_picture(tmp_path / "deep.tif"), expected) == 0


def test_what_is_transparent_is_white(tmp_path):
    alpha = np.where(QUARTERS == 0, 0, 255).astype(np.uint8)
    rgb = read_picture(saved(tmp_path / "cutout.png", np.dstack([RGB, alpha])))
    assert distance(rgb, np.where(alpha[..., None], RGB, 255)) == 0


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "heic"])
def test_a_colour_profile_is_applied(tmp_path, suffix):
    file = saved(tmp_path / f"a.{suffix}", RGB[..., ::-1], icc_profile=swapped_profile())
    assert distance(read_picture(file), RGB) < 5 < distance(RGB[..., ::-1], RGB) / 5


def test_the_profile_of_another_colour_space_is_passed_over(tmp_path):
    assert (
        distance(read_picture(saved(tmp_path / "a.tif", RGB, "CMYK", icc_profile=swapped_profile())), RGB)
        == 0
    )


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "heic", "avif"])
@pytest.mark.parametrize("orientation", STORED)
def test_picture_and_mask_are_turned_upright(tmp_path, suffix, orientation):
    store = STORED[orientation]
    file = saved(tmp_path / f"a.{suffix}", store(RGB), orientation=orientation)
    assert distance(read_picture(file), RGB) < 5
    for own in (None, orientation):
        mask = saved(tmp_path / "mask.png", store(QUARTERS), orientation=own)
        assert distance(read_mask(mask, file, None if own else "stored"), QUARTERS) == 0


@pytest.mark.parametrize("pixels", [GREY, GREY.astype(np.uint16) * 257], ids=["8 bits", "16 bits"])
def test_a_grey_tiff_is_turned_upright(tmp_path, pixels):
    assert (
        distance(read_picture(saved(tmp_path / "a.tif", STORED[6](pixels), orientation=6))[..., 0], GREY) == 0
    )


def test_a_mask_drawn_on_the_upright_picture_is_left_so(tmp_path):
    file = saved(tmp_path / "a.jpg", STORED[6](RGB), orientation=6)
    assert distance(read_mask(saved(tmp_path / "mask.png", QUARTERS), file), QUARTERS) == 0


@pytest.mark.parametrize("pixels, cause", [(QUARTERS[:10], "96 x 10 pixels"), (RGB, "in colour")])
def test_an_unfit_mask_is_named(tmp_path, pixels, cause):
    with pytest.raises(InputError, match=f"mask.png.*{cause}"):
        read_mask(saved(tmp_path / "mask.png", pixels), saved(tmp_path / "a.png", RGB))


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "heic", "gif", "bmp"])
@pytest.mark.parametrize("share", [0, 0.02, 0.6])
def test_a_truncated_picture_is_named(tmp_path, suffix, share):
    file = saved(tmp_path / f"cut.{suffix}", RGB)
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    with pytest.raises(InputError, match=file.name):
        read_picture(file)


def test_a_missing_picture_is_named(tmp_path):
    with pytest.raises(InputError, match="gone.jpg is missing"):
        read_picture(tmp_path / "gone.jpg")


@pytest.mark.parametrize("side", [int(MAX_PIXELS**0.5) + 1, 60_000])
def test_a_huge_picture_is_refused_from_its_header(tmp_path, side):
    file = saved(tmp_path / "huge.bmp", RGB)
    file.write_bytes(file.read_bytes()[:18] + struct.pack("<ii", side, side) + file.read_bytes()[26:])
    with pytest.raises(InputError, match=f"huge.bmp is past the limit of {MAX_PIXELS:,}"):
        read_picture(file)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("kind, white", [(np.uint8, 255), (np.uint16, 65535), (np.float32, 1)])
def test_white_may_be_zero(tmp_path, order, kind, white):
    negative = ((255 - GREY) * (white / 255)).astype(kind)
    tifffile.imwrite(tmp_path / "scan.tif", negative, byteorder=order, photometric="miniswhite")
    assert distance(read_picture(tmp_path / "scan.tif")[..., 0], GREY) == 0


@pytest.mark.parametrize(
    "kind, step", [(np.float32, 1), (np.float32, 257), (np.int32, 1), (np.uint32, 0x1010101)]
)
def test_a_tiff_that_does_not_say_what_white_is(tmp_path, kind, step):
    tifffile.imwrite(tmp_path / "a.tif", GREY.astype(kind) * kind(step))
    assert distance(read_picture(tmp_path / "a.tif")[..., 0], GREY) == 0


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("profile", [b"no profile" * 20, swapped_profile()[:200]], ids=["junk", "cut"])
def test_a_corrupt_colour_profile_is_passed_over(tmp_path, suffix, profile):
    assert distance(read_picture(saved(tmp_path / f"a.{suffix}", RGB, icc_profile=profile)), RGB) < 5


def sideways_exif(gps_entry):
    entries = struct.pack("<HHHIIHHIII", 2, 0x0112, 3, 1, 6, 0x8825, 4, 1, 38, 0)
    return b"Exif\0\0II*\0\x08\0\0\0" + entries + b"\1\0" + gps_entry + bytes(4)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
@pytest.mark.parametrize(
    "entry", [struct.pack("<HHI4s", 6, 2, 4, b"n/a"), struct.pack("<HHIf", 5, 11, 1, 2.2), b"\xff" * 12]
)
def test_a_faulty_gps_field_leaves_the_picture_upright(tmp_path, suffix, entry):
    file = saved(tmp_path / f"a.{suffix}", STORED[6](RGB), exif=sideways_exif(entry))
    assert distance(read_picture(file), RGB) < 5


def jpeg_segment(marker, content):
    return bytes([255, marker]) + (len(content) + 2).to_bytes(2) + content


def png_chunk(kind, content):
    return len(content).to_bytes(4) + kind + content + zlib.crc32(kind + content).to_bytes(4)


LONG_TEXT = png_chunk(b"zTXt", b"History\0\0" + zlib.compress(b"a" * 2 * PngImagePlugin.MAX_TEXT_CHUNK))
FLAWS = {
    "no end.jpg": lambda file: file[:-2],
    "last bytes lost.jpg": lambda file: file[:-8],
    "video after the end.jpg": lambda file: file + b"ftypmp42" * 100,
    "short JFIF.jpg": lambda file: file[:2] + jpeg_segment(0xE0, b"JFIF\0") + file[2:],
    "short profile.jpg": lambda file: file[:2] + jpeg_segment(0xE2, b"ICC_PROFILE\0") + file[2:],
    "short resource.jpg": lambda f: f[:2] + jpeg_segment(0xED, b"Photoshop 3.0\x008BIM\4\4") + f[2:],
    "no end.png": lambda file: file[:-12],
    "wrong checksum.png": lambda file: file[:33] + png_chunk(b"tEXt", b"a\0b")[:-4] + b"oops" + file[33:],
    "long text first.png": lambda file: file[:33] + LONG_TEXT + file[33:],
    "long text last.png": lambda file: file[:-12] + LONG_TEXT + file[-12:],
    "junk for EXIF.png": lambda file: file[:33] + png_chunk(b"eXIf", b"not a TIFF header") + file[33:],
    "no end.gif": lambda file: file[:-2],
}


@pytest.mark.parametrize("name", FLAWS)
def test_a_flaw_that_viewers_forgive(tmp_path, name):
    file = saved(tmp_path / name, RGB, quality=95)
    file.write_bytes(FLAWS[name](file.read_bytes()))
    assert distance(read_picture(file), RGB) < 3 and not ImageFile.LOAD_TRUNCATED_IMAGES


@pytest.mark.parametrize("suffix, mode", [("jpg", None), ("jpg", "CMYK"), ("png", "P"), ("tif", None)])
def test_a_large_picture_is_reduced_only_on_request(tmp_path, suffix, mode):
    large = RGB.repeat(8, axis=0).repeat(8, axis=1)
    file = saved(tmp_path / f"a.{suffix}", STORED[6](large), mode, orientation=6)
    assert distance(read_picture(file, side=90), RGB) < 4
    assert read_picture(file).shape == read_picture(file, side=385).shape == large.shape
