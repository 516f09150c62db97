"""Drawing a synthetic scene: three bands of landscape, then things in front of them."""

from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import gaussian_filter

HEIGHT, WIDTH = 96, 128
# Nameless clutter. The smallest regions are dropped, and without it those would be the things.
SPECKS = 2
_SPECK_COLOURS = np.array([(250, 240, 20), (20, 245, 225), (20, 20, 235), (60, 250, 30), (250, 40, 250)])
# Colour, the texture's grain (down, across) in pixels, and its contrast. Many colours overlap on purpose.
_LOOKS = {
    "sky": ((120, 165, 215), (12, 20), 4),
    "clouds": ((190, 198, 210), (4, 9), 12),
    "sea": ((70, 120, 170), (0.6, 3), 14),
    "lake": ((90, 135, 170), (1, 7), 7),
    "snow": ((215, 220, 228), (2, 4), 7),
    "ice": ((175, 202, 222), (3, 1.5), 12),
    "sand": ((200, 178, 130), (0.5, 0.5), 7),
    "rock": ((140, 122, 105), (1.5, 1.5), 20),
    "soil": ((130, 102, 72), (0.7, 1.5), 12),
    "mountain": ((118, 120, 135), (3, 2), 15),
    "road": ((118, 116, 116), (0.5, 0.5), 6),
    "building": ((155, 142, 132), (2, 0.6), 22),
    "grass": ((98, 140, 68), (1.2, 0.4), 12),
    "flowers": ((135, 145, 85), (0.8, 0.8), 28),
    "wheat": ((188, 168, 98), (2, 0.4), 13),
    "forest": ((58, 98, 58), (1.2, 1.2), 17),
    "tree": ((62, 108, 52), (1, 1), 19),
    "palm": ((72, 120, 58), (0.6, 1.6), 18),
    "cactus": ((88, 128, 82), (4, 0.5), 13),
    "bird": ((205, 200, 192), (0.7, 2), 12),
    "person": ((165, 118, 108), (3, 3), 20),
    "bear": ((82, 60, 44), (0.6, 0.6), 10),
    "lion": ((185, 142, 82), (0.8, 0.8), 9),
    "tiger": ((185, 120, 55), (5, 0.7), 34),
    "horse": ((118, 76, 48), (3, 3), 9),
    "cow": ((135, 118, 105), (2.5, 2.5), 42),
    "zebra": ((145, 145, 142), (5, 0.7), 52),
    "house": ((175, 128, 102), (0.6, 2.5), 14),
    "tower": ((160, 152, 140), (0.6, 2), 17),
    "boat": ((200, 195, 185), (1, 6), 17),
    "car": ((78, 98, 145), (1.5, 5), 20),
}
NOUNS = tuple(sorted(_LOOKS))
_LOOKS |= {
    "rosy": ((235, 160, 175), (8, 14), 6),
    "chequered": ((135, 135, 135), (0, 0), 60),
    "purple": ((125, 70, 165), (0.8, 0.8), 14),
    "crimson": ((205, 20, 50), (3, 3), 6),
}
# The corners of each outline as pairs of digits, x then y, with its width over its height.
_OUTLINES = {
    "tree palm": ("39 36 05 02 30 60 92 95 66 69", 0.8),
    "cactus person tower": ("19 16 02 22 30 60 72 92 86 89", 0.5),
    "bird": ("01 43 90 75 97 59 26", 1.6),
    "bear lion tiger horse cow zebra": ("09 02 61 70 90 94 84 79 59 57 27 29", 1.4),
    "house": ("09 04 40 50 94 99", 1.1),
    "boat": ("29 05 35 40 75 95 79", 1.4),
    "car": ("09 04 23 30 60 73 94 99", 1.9),
}
_SHAPES = {
    noun: (np.array([divmod(int(xy), 10) for xy in corners.split()]) / 9 - 0.5) * [aspect**0.5, aspect**-0.5]
    for nouns, (corners, aspect) in _OUTLINES.items()
    for noun in nouns.split()
}
_RELIEF = {"mountain": 9, "ice": 6, "rock": 5, "building": 5, "forest": 3, "sea": 0, "lake": 0.5}


class Layer(NamedTuple):
    noun: str
    look: str  # the noun's own, or a visible adjective's


def draw_mask(layers: tuple[Layer, ...], seed: int, number: int) -> np.ndarray:
    """(height, width): i where the pixel shows `NOUNS[i - 1]`, and 0 on a speck."""
    numbers = [NOUNS.index(layer.noun) + 1 for layer in layers] + [0] * SPECKS
    return np.array(numbers)[_layout(layers, seed, number)]


def draw_picture(layers: tuple[Layer, ...], seed: int, number: int) -> np.ndarray:
    random = np.random.default_rng([seed, number, 2])
    layout = _layout(layers, seed, number)
    colours, shade = [], np.zeros((HEIGHT, WIDTH), np.float32)
    for place, layer in enumerate(layers):
        colour, grain, contrast = _LOOKS[layer.look]
        colours.append(np.array(colour) * random.normal(1, 0.09) + random.normal(0, 8, 3))
        texture = _crop(random, grain) * (contrast * random.lognormal(0, 0.3))
        np.copyto(shade, texture, where=layout == place)
    colours.extend(random.permutation(_SPECK_COLOURS)[:SPECKS])
    shade += 7 * _crop(random, (14, 14)) + 2 * _crop(random, (0.3, 0.3))
    light = random.normal(1, 0.08) * random.normal(1, 0.04, 3)
    pixels = (np.array(colours) * light).astype(np.float32).take(layout, axis=0) + shade[..., None]
    return pixels.clip(0, 255).astype(np.uint8)


def _layout(layers: tuple[Layer, ...], seed: int, number: int) -> np.ndarray:
    """(height, width) the layer in front at each pixel."""
    random = np.random.default_rng([seed, number, 1])
    layout = np.zeros((HEIGHT, WIDTH), np.uint8)
    horizon = random.uniform(0.2, 0.4) * HEIGHT
    for place, level in ((1, horizon), (2, horizon + random.uniform(0.2, 0.32) * HEIGHT)):
        noun = layers[place].noun
        bumps = _RELIEF.get(noun, 2) * random.uniform(-1.5, 1.5, 9)
        along = np.linspace(0, 8, WIDTH)
        skyline = np.interp(along.round() if noun == "building" else along, np.arange(9), bumps)
        layout[np.arange(HEIGHT)[:, None] > level + skyline] = place
    image = Image.fromarray(layout)
    # Each thing has its own third of the width, so that none is hidden.
    for (place, layer), third in zip(list(enumerate(layers))[3:], random.permutation(3), strict=False):
        size = random.uniform(26, 30) if layer.look == "crimson" else random.uniform(26, 42)
        x = (third + random.uniform(0.4, 0.6)) * WIDTH / 3
        y = HEIGHT * (random.uniform(0.15, 0.4) if layer.noun == "bird" else random.uniform(0.5, 0.8))
        corners = _SHAPES[layer.noun] * [size * random.choice([-1, 1]), size] + [x, y]
        ImageDraw.Draw(image).polygon(corners.ravel().tolist(), fill=place)
    for speck, half in enumerate(random.permutation(SPECKS)):
        x, y = (half + random.uniform(0.1, 0.9)) * WIDTH / SPECKS, random.uniform(0.07, 0.3) * HEIGHT
        ImageDraw.Draw(image).circle((x, y), 5.5, fill=len(layers) + speck)
    return np.asarray(image)


def _crop(random: np.random.Generator, grain: tuple[float, float]) -> np.ndarray:
    top, left = random.integers(2 * HEIGHT), random.integers(2 * WIDTH)
    return _sheet(grain)[top : top + HEIGHT, left : left + WIDTH]


@cache
def _sheet(grain: tuple[float, float]) -> np.ndarray:
    """A large texture of unit deviation: blurred noise, or without a grain a chessboard."""
    shape = (3 * HEIGHT, 3 * WIDTH)
    if any(grain):
        sheet = gaussian_filter(np.random.default_rng(0).standard_normal(shape), grain, mode="wrap")
    else:
        sheet = (np.indices(shape) // 3).sum(axis=0) % 2
    return ((sheet - sheet.mean()) / sheet.std()).astype(np.float32)
