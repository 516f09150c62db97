"""Figures for notebook 10."""

import matplotlib.pyplot as plt

from wordpix.vision.album import Picture


def picture_rows(rows: dict[str, list[Picture]], title: str) -> None:
    """A labelled row for each list of synthetic scenes."""
    columns = max(map(len, rows.values()))
    figure, axes = plt.subplots(len(rows), columns, figsize=(6, 0.4 + 0.8 * len(rows)), squeeze=False, dpi=80)
    figure.suptitle(f"{title} (synthetic scenes)")
    for cell in axes.flat:
        cell.set(xticks=[], yticks=[], frame_on=False)
    for cells, (label, pictures) in zip(axes, rows.items(), strict=True):
        cells[0].set_ylabel(label, rotation=0, ha="right", va="center")
        for cell, picture in zip(cells, pictures, strict=False):
            cell.imshow(picture.load())
