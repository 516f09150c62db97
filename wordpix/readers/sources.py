"""Where collections are."""

import os
from pathlib import Path


def locate(name: str) -> Path:
    return Path(os.environ["WORDPIX_DATA"]) / name
