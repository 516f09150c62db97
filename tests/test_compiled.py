"""numba's cache, where there is nowhere usual to keep it."""

import os
import subprocess
import sys

import pytest

KERNEL = """
import sys
from wordpix.compiled import compiled

@compiled
def double(x):
    return 2 * x

assert "numba" not in sys.modules
print(double(21), len(double._dispatcher.stats.cache_hits))
"""


@pytest.mark.skipif(not hasattr(os, "getuid"), reason="needs POSIX owners")
def test_without_a_home_the_cache_is_a_private_temporary_folder(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    # A file in a folder's place stops root too, which permissions do not.
    (blocked := tmp_path / "__pycache__").touch()
    places = {"HOME": blocked, "XDG_CACHE_HOME": blocked, "NUMBA_CACHE_DIR": "", "TMPDIR": tmp_path}

    def run():
        environment = os.environ | {name: str(place) for name, place in places.items()}
        return subprocess.check_output([sys.executable, tmp_path / "kernel.py"], env=environment).split()

    assert [run(), run()] == [[b"42", b"0"], [b"42", b"1"]]
    (tmp_path / f"wordpix-numba-{os.getuid()}").chmod(0o777)
    assert run() == [b"42", b"0"]
