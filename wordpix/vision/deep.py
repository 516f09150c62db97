"""DINOv2-small's patch vectors (Oquab et al., 2023), averaged over regions."""

from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np
from PIL import Image

from wordpix.errors import InputError

NETWORK = "facebook/dinov2-small"
PATCH = 14  # pixels
LONG_SIDE = 16  # patches
_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


def require_deep() -> None:
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError("the deep features need torch and transformers: pip install '.[deep]'")


def describe_deep(rgb: np.ndarray, labels: np.ndarray, keep: int) -> tuple[np.ndarray, np.ndarray]:
    """(regions, 384) for the labels below `keep`, and (768,): the class token, then the mean patch."""
    whole, patches = _run_network(rgb)
    return pool(patches, labels, keep), np.concatenate([whole, patches.mean(axis=(0, 1))])


def pool(patches: np.ndarray, labels: np.ndarray, keep: int) -> np.ndarray:
    """Each region's mean, over its pixels, of `patches` (rows, columns, features) stretched over `labels`."""
    rows, columns, features = patches.shape
    down, across = _overlaps(rows, labels.shape[0]), _overlaps(columns, labels.shape[1])
    regions = range(min(keep, int(labels.max()) + 1))
    shares = np.array([(down @ (labels == region) @ across.T).ravel() for region in regions])
    return (shares / shares.sum(axis=1, keepdims=True)) @ patches.reshape(-1, features)


def _overlaps(patches: int, pixels: int) -> np.ndarray:
    """(patches, pixels) how much of each pixel lies in each patch, along one side."""
    edges = np.linspace(0, pixels, patches + 1, dtype=np.float32)[:, None]
    return np.diff(np.clip(edges - np.arange(pixels, dtype=np.float32), 0, 1), axis=0)


def _run_network(rgb: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The class token (384,) and the patches (rows, columns, 384)."""
    network = _network()
    import torch

    rows, columns = (-(-LONG_SIDE * side // max(rgb.shape[:2])) for side in rgb.shape[:2])
    resized = Image.fromarray(rgb).resize((columns * PATCH, rows * PATCH), Image.Resampling.BICUBIC)
    pixels = torch.from_numpy((np.asarray(resized, np.float32) / 255 - _MEAN) / _DEVIATION)
    with torch.inference_mode():
        output = network(pixels.permute(2, 0, 1)[None].to(network.device, network.dtype))
    tokens = output.last_hidden_state[0].float().cpu().numpy()
    return tokens[0], tokens[1:].reshape(rows, columns, -1)


@cache
def _network() -> Any:
    require_deep()
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    gpu = torch.cuda.is_available()
    # bfloat16 is quicker where the processor has it, and far slower where it is emulated.
    halved = not gpu and torch.cpu.get_capabilities().get("avx512_bf16", False)
    try:
        network = transformers.AutoModel.from_pretrained(NETWORK, attn_implementation="eager")
    except OSError as error:
        raise InputError(f"cannot load {NETWORK}, which is downloaded on first use: {error}") from None
    return network.to("cuda" if gpu else "cpu", torch.bfloat16 if halved else torch.float32).eval()
