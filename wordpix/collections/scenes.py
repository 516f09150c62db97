"""Synthetic outdoor scenes: the control in which every region's word is known."""

from functools import partial

import numpy as np

from wordpix.collections.record import Record
from wordpix.collections.scenes_drawing import NOUNS, Layer, draw_mask, draw_picture
from wordpix.vision.album import Album, Picture

# What may be overhead, in the distance, underfoot and standing about. Earlier words are likelier.
THEMES = {
    "beach": ("sky clouds", "sea", "sand rock", "boat palm bird person"),
    "harbour": ("clouds sky", "building mountain", "sea", "boat bird tower"),
    "meadow": ("sky clouds", "forest mountain", "grass flowers", "horse tree cow bird"),
    "woodland": ("clouds sky", "forest", "lake grass soil", "bear tree horse person"),
    "alps": ("sky clouds", "mountain ice", "snow rock lake", "tree house person bear"),
    "desert": ("sky", "rock mountain", "sand soil road", "cactus lion car tower"),
    "savanna": ("sky clouds", "forest lake", "wheat soil grass", "lion zebra tree tiger"),
    "farm": ("sky clouds", "wheat forest", "soil grass flowers", "cow house horse car"),
    "town": ("clouds sky", "building", "road grass snow", "car person tower house"),
    "tropics": ("clouds sky", "forest sea", "grass lake sand", "tiger palm bird boat"),
}
# The one choice that each theme makes in a tied scene: three bands, then its things. Every noun has a part.
CASTS = {
    "beach": "sky sea sand palm",
    "harbour": "clouds building sea boat",
    "meadow": "sky mountain flowers horse tree",
    "woodland": "clouds forest lake bear",
    "alps": "clouds ice snow house person",
    "desert": "sky rock soil cactus",
    "savanna": "sky lake wheat lion zebra",
    "farm": "sky wheat grass cow",
    "town": "clouds building road car tower",
    "tropics": "clouds forest grass tiger bird",
}
_KINDS = {
    ("air",): "sky clouds",
    ("water",): "sea lake",
    ("frost", "water"): "snow ice",
    ("land",): "sand rock soil mountain",
    ("plant",): "grass flowers wheat cactus",
    ("woody plant", "plant"): "tree palm forest",
    ("animal",): "bird person bear",
    ("cat", "animal"): "lion tiger",
    ("hoofed animal", "animal"): "horse cow zebra",
    ("structure", "artefact"): "building house tower road",
    ("vehicle", "artefact"): "boat car",
}
HIERARCHY = {
    word: ancestors for ancestors, words in _KINDS.items() for word in words.split()
}  # nearest first

SMALL_ADJECTIVE = "crimson"
# The layer that each repaints: one of the three bands, or the thing in front.
_REPAINTS = {"rosy": 0, "chequered": 1, "purple": 2, SMALL_ADJECTIVE: -1}
VISIBLE_ADJECTIVES = tuple(_REPAINTS)
_VISIBLE_SHARE = 0.11
_RANDOM_SHARES = {"famous": 0.1, "favourite": 0.15, "lovely": 0.3, "usual": 0.6}
RANDOM_ADJECTIVES = tuple(_RANDOM_SHARES)
_MENTIONED = (0.6, 0.85, 0.85, 0.9)  # the chance that a word in each place becomes a keyword


def scene_album(pictures: int, seed: int = 0, togetherness: float = 0.0) -> Album:
    """Scene i does not depend on how many there are. Nothing is drawn until a picture is loaded.

    `togetherness` is the chance that a scene is tied: it shows its theme's cast, so one noun tells the rest.
    """
    return Album(tuple(_scene(seed, number, togetherness) for number in range(pictures)), NOUNS)


def _scene(seed: int, number: int, togetherness: float) -> Picture:
    random = np.random.default_rng([seed, number])
    theme = list(THEMES)[random.integers(len(THEMES))]
    *bands, things = (place.split() for place in THEMES[theme])
    nouns = [_pick(random, words) for words in (*bands, *[things] * random.integers(1, 4))]
    # From a stream of its own, so that the dial changes a scene's nouns and no other draw.
    if np.random.default_rng([seed, number, 3]).random() < togetherness:
        cast = CASTS[theme].split()
        nouns = [*cast[:3], *cast[3:] * 3][: len(nouns)]
    words = {noun for place, noun in enumerate(nouns) if random.random() < _MENTIONED[min(place, 3)]}
    words = words or {nouns[-1]}
    painted = {
        place % len(nouns): word for word, place in _REPAINTS.items() if random.random() < _VISIBLE_SHARE
    }
    words |= {*painted.values(), *(word for word, share in _RANDOM_SHARES.items() if random.random() < share)}
    layers = tuple(Layer(noun, painted.get(place, noun)) for place, noun in enumerate(nouns))
    return Picture(
        name=f"scene-{number:05d}",
        words=tuple(sorted(words)),
        load=partial(draw_picture, layers, seed, number),
        load_mask=partial(draw_mask, layers, seed, number),
        group=theme,
        part="heldout" if number % 10 == 9 else "train",
        stamp=f"{seed} {number} {layers}",  # so that each scene is cut once, wherever the dial stands
    )


def _pick(random: np.random.Generator, words: list[str]) -> str:
    return words[int(len(words) * random.random() ** 1.5)]


RECORD = Record(
    lambda definition: scene_album(definition.pictures, definition.seed, definition.togetherness),
    has_pictures=True,
    options=("pictures", "seed", "togetherness"),
    synthetic=True,
    block={"pictures": 1000, "max_samples": 2},
    benchmark_split=True,
    hierarchy=lambda: (HIERARCHY, "the hierarchy built into the scenes"),
)
