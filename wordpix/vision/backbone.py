"""A pretrained network, pinned by revision, run on batches of pictures."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from wordpix.errors import InputError
from wordpix.fingerprint import code_digest, digest
from wordpix.vision.store import read_stored, write_stored

_BATCH_PATCHES = {"cpu": 1100, "cuda": 20_000}  # on a processor, a larger batch falls out of its cache
_IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_KIND = "network's view"


class View(NamedTuple):
    """What the network makes of one picture."""

    whole: np.ndarray  # (features,) the class token, or SigLIP's embedding
    patches: np.ndarray  # (rows, columns, features)


def remembered_views(pictures: Sequence[np.ndarray], backbone: str, side: int, root: Path) -> list[View]:
    """`views`, kept under `root`, so that other regions need no second run."""
    folder = root / digest(backbone, side, code_digest(__name__))
    files = [
        folder / f"{digest(rgb.shape, hashlib.sha256(rgb.tobytes()).hexdigest())}.npz" for rgb in pictures
    ]
    found = list(map(_read_view, files))
    new = [i for i, view in enumerate(found) if view is None]
    for i, view in zip(new, views([pictures[i] for i in new], backbone, side), strict=True):
        found[i] = view
        write_stored(files[i], _KIND, view._asdict())
    return [view for view in found if view]


def views(pictures: Sequence[np.ndarray], backbone: str, side: int) -> list[View]:
    """Each picture is resized to `side` pixels on its long side; for SigLIP, on both."""
    if not pictures:
        return []
    network = load_network(backbone)
    patch, siglip = network.config.patch_size, _is_siglip(network.config)
    shapes = [(1, 1) if siglip else rgb.shape[:2] for rgb in pictures]
    grids = [tuple(-(-(side // patch) * length // max(shape)) for length in shape) for shape in shapes]
    found: dict[int, View] = {}
    for rows, columns in dict.fromkeys(grids):
        alike = [i for i, grid in enumerate(grids) if grid == (rows, columns)]
        size = max(1, _BATCH_PATCHES[network.device.type] // (rows * columns))
        for batch in (alike[start : start + size] for start in range(0, len(alike), size)):
            sized = (columns * patch, rows * patch)
            pixels = [Image.fromarray(pictures[i]).resize(sized, Image.Resampling.BICUBIC) for i in batch]
            for i, whole, tokens in zip(batch, *_run(network, np.array(pixels, np.float32)), strict=True):
                found[i] = View(whole, tokens[-rows * columns :].reshape(rows, columns, -1))
    return [found[i] for i in range(len(pictures))]


@cache
def load_network(backbone: str) -> Any:
    """`backbone` is "name@revision". Of a network with a text part, the part that sees."""
    import torch
    import transformers

    quieten_transformers()
    name, _, revision = backbone.partition("@")
    try:
        network = transformers.AutoModel.from_pretrained(name, revision=revision, dtype=torch.float32)
    except OSError as error:
        raise InputError(f"cannot load {backbone}, which is downloaded on first use: {error}") from None
    network = getattr(network, "vision_model", network)
    if not network.config.model_type.startswith("dinov2") and not _is_siglip(network.config):
        raise InputError(f"{name} is a {network.config.model_type}: a backbone is a DINOv2 or a SigLIP")
    return network.to("cuda" if torch.cuda.is_available() else "cpu").eval()


def quieten_transformers() -> None:
    import transformers

    transformers.logging.disable_progress_bar()
    # Loading any SigLIP warns of the library's own default token numbers, which that network never uses.
    transformers.logging.get_logger("transformers.configuration_utils").setLevel("ERROR")


def _run(network: Any, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From (pictures, height, width, 3) levels, (pictures, features) and (pictures, tokens, features)."""
    import torch

    siglip = _is_siglip(network.config)
    mean, deviation = np.array((0.5, 0.5) if siglip else _IMAGENET, np.float32)
    batch = torch.from_numpy((pixels / 255 - mean) / deviation).permute(0, 3, 1, 2)
    options = {"interpolate_pos_encoding": True} if siglip else {}
    with torch.inference_mode():
        output = network(batch.to(network.device), **options)
    return output.pooler_output.cpu().numpy(), output.last_hidden_state.cpu().numpy()


def _is_siglip(config: Any) -> bool:
    return config.model_type == "siglip_vision_model"


def _read_view(file: Path) -> View | None:
    arrays = read_stored(file, _KIND)
    return View(**arrays) if arrays else None
