"""The colour photographs that scikit-image and scikit-learn ship with a licence. We may show these."""

from functools import partial
from importlib.resources import files

import numpy as np
from PIL import Image, ImageOps

from wordpix.vision.album import Album, Picture

SIZE = 480, 320
_SKLEARN, _SKIMAGE = "sklearn.datasets.images", "skimage.data"
_CC_BY = "[CC BY 2.0](https://creativecommons.org/licenses/by/2.0/)"
_PHOTOGRAPHS = {
    "china": (_SKLEARN, "china.jpg", f"danielbuechele on Flickr, {_CC_BY}"),
    "flower": (_SKLEARN, "flower.jpg", f"vultilion on Flickr, {_CC_BY}"),
    "rocket": (_SKIMAGE, "rocket.jpg", "SpaceX, public domain"),
    "cat": (_SKIMAGE, "chelsea.png", "Stefan van der Walt, CC0"),
    "coffee": (_SKIMAGE, "coffee.png", "Rachel Michetti, CC0"),
    "astronaut": (_SKIMAGE, "astronaut.png", "NASA, public domain"),
}
CREDITS = {name: credit for name, (*_, credit) in _PHOTOGRAPHS.items()}


def sample_photograph(name: str) -> np.ndarray:
    """Scaled and cropped to `SIZE`."""
    package, file, _ = _PHOTOGRAPHS[name]
    with files(package).joinpath(file).open("rb") as stream:
        return np.asarray(ImageOps.fit(Image.open(stream).convert("RGB"), SIZE, centering=(0.5, 0)))


def sample_album() -> Album:
    return Album(tuple(Picture(name, (), partial(sample_photograph, name)) for name in _PHOTOGRAPHS))
