"""`python -m benchmarks.archive [PICTURES...]`: the four commands' time and memory as a folder grows.

The photographs are tiny, so that what grows with their number is not hidden behind their pixels. Each command
is one process with one thread. `fit` finds an empty cache and so cuts the regions, which the others reuse.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

WORDS, SIZE = 2000, (4, 2)
MOST_GB, MOST_GROWTH = 3, 1.1  # the growth of the time a picture
COMMANDS = {
    "fit": "photos --keywords keywords.csv -o m.model",
    "annotate": "m.model photos",
    "search": "m.model photos word1 word150 --keywords keywords.csv",
    "browse": "m.model photos --keywords keywords.csv -o site",
}
ONE_THREAD = dict.fromkeys(("LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


def write_photographs(home: Path, pictures: int, words: int) -> None:
    """Each quarter of a picture has the colour of one of its keywords: two common ones, two of any."""
    random = np.random.default_rng(0)
    colours, lines = random.integers(256, size=(words, 3)), ["file,keywords"]
    for number in range(pictures):
        chosen = random.permutation([*random.integers(words, size=2), *random.zipf(1.3, 2) % words])
        pixels = colours[chosen].reshape(2, 2, 3).repeat(SIZE[1] // 2, 0).repeat(SIZE[0] // 2, 1)
        noisy = np.clip(pixels + random.normal(0, 12, pixels.shape), 0, 255).astype(np.uint8)
        name = f"{number // 1000}/{number}.jpg"
        (home / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(noisy).save(home / "photos" / name, quality=90)
        lines.append(f"{name},{';'.join(f'word{word}' for word in chosen)}")
    (home / "keywords.csv").write_text("\n".join(lines))


def cost(command: str, home: Path) -> tuple[float, float]:
    """Processor seconds, and the peak of resident memory in GB."""
    call = [sys.executable, "-m", "wordpix.archive.cli", command, *COMMANDS[command].split()]
    environment = os.environ | ONE_THREAD | {"XDG_CACHE_HOME": str(home.parent / "cache")}
    process = subprocess.Popen(call, cwd=home, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"wordpix {command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def page_times(page: Path) -> str:
    """Seconds on the clock until the pictures of a view have loaded, each in a new browser tab."""
    times = []
    loaded = "document.querySelector('main img') && [...document.images].slice(0, 12).every(i => i.complete)"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, address in {"first screen": "", "a theme": "#theme=1", "a search": "#search=word1"}.items():
            tab, start = browser.new_page(), time.perf_counter()
            tab.goto(page.as_uri() + address)
            tab.wait_for_function(loaded)
            times.append(f"{name} {time.perf_counter() - start:.2f} s")
            tab.close()
    return ", ".join(times)


def measure(sizes: list[int], scratch: Path) -> None:
    write_photographs(scratch / "warm-up", 100, 10)  # so that no measured run compiles
    for command in COMMANDS:
        cost(command, scratch / "warm-up")
    first: dict[str, float] = {}
    for pictures in sizes:
        write_photographs(home := scratch / str(pictures), pictures, WORDS)
        for command in COMMANDS:
            seconds, peak = cost(command, home)
            ratio = seconds / first.setdefault(command, seconds)
            outcome = "meets" if peak < MOST_GB and ratio <= MOST_GROWTH * pictures / sizes[0] else "MISSES"
            print(
                f"{command}, {pictures:,}: {seconds:.0f} s ({ratio:.1f}x), {peak:.2f} GB, {outcome}",
                flush=True,
            )
        if shutil.which("chromium"):
            print(f"page, {pictures:,}: {page_times(home / 'site' / 'index.html')}", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        measure(list(map(int, sys.argv[1:])) or [10_000, 100_000], Path(folder))
