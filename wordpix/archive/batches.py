"""Any number of photographs, a few at a time."""

from collections.abc import Iterator, Sequence

from joblib import cpu_count
from tqdm import tqdm

from wordpix.archive.cache import FeatureCache
from wordpix.corpus import Corpus
from wordpix.errors import InputError
from wordpix.readers.walk import Report
from wordpix.vision.album import Picture

BATCH = 512


def read_in_batches(
    cache: FeatureCache, pictures: Sequence[Picture], report: Report, label: str | None = None
) -> Iterator[tuple[Sequence[Picture], Corpus]]:
    """Some pictures, and the corpus of those among them that can be read. The others are reported."""
    size, read = max(BATCH, 32 * cpu_count()), 0
    several = len(pictures) > size
    with tqdm(desc=label, total=len(pictures), disable=not (label and several)) as progress:
        for start in range(0, len(pictures), size):
            batch = pictures[start : start + size]
            faults: list[str] = []
            try:
                corpus = cache.corpus(batch, faults.append, None if several else label)
            except InputError:
                if len(faults) < len(batch):
                    raise
            for fault in faults:
                report(fault)
            progress.update(len(batch))
            if len(faults) < len(batch):
                read += len(corpus)
                yield batch, corpus
    if not read:
        raise InputError("no picture could be read")
