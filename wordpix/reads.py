"""Which files a user's code has read in this process, as Python's audit hook reports them.

A read stays with every function that was running, as one may keep what it read and not open the file again.
"""

import os
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache
from types import CodeType, FrameType
from typing import Any, TypeVar

from wordpix.fingerprint import PACKAGE, is_installed, stamp

Result = TypeVar("Result")
Read = tuple[str, str]  # a path as it was opened, and its stamp at that time
Owner = CodeType | str  # a function's code, or a whole module or package by its top name
UNSEEN: Read = "", "unseen"  # stands for what cannot be looked at again, such as a server's answer

_FILE_EVENTS = {"open", "os.listdir", "os.scandir", "sqlite3.connect"}
_PROGRAM_EVENTS = {"subprocess.Popen", "os.system"}
_EVENTS = _FILE_EVENTS | _PROGRAM_EVENTS | {"socket.connect"}
_NO_INPUTS = ("/proc/", "/sys/", "/dev/", f"{PACKAGE}{os.sep}")
# What these read is code, or is in a key already.
_ACCOUNTED = (
    *("importlib._bootstrap", "importlib.metadata", "zipimport", "linecache", "numba"),
    *("wordpix.cache", "wordpix.fingerprint", "wordpix.own_code"),
    *("wordpix.study.corpora", "wordpix.vision.backbone", "wordpix.beyond.zero_shot"),
)
_reads: dict[tuple[str, CodeType | None], dict[str, str]] = defaultdict(dict)


@cache
def observe() -> None:
    """From now on, as a hook cannot be taken away."""
    sys.addaudithook(_on_event)


def observed(work: Callable[..., Result], *arguments: object) -> tuple[Result, set[Read]]:
    """The result, and what was read to get it."""
    observe()
    seen: set[Read] = set()  # `_note` finds this on the stack
    return work(*arguments), seen


def reads_of(owners: Collection[Owner]) -> set[Read]:
    known = _reads.copy().items() if owners else ()
    owned = (reads for (top, code), reads in known if top in owners or code in owners)
    return {read for reads in owned for read in reads.copy().items()}


def depend_on(reads: Iterable[Read]) -> None:
    """As if the callers had read these files themselves."""
    callers = _callers(sys._getframe(1))
    for read in reads:
        _note(read, callers)


def adopt(top: str, reads: Iterable[Read]) -> None:
    """What a module's code read in other processes."""
    _reads[top, None].update(sorted(reads, key=is_outdated))  # if they disagree, the outdated one stays


def forget_reads(top: str) -> None:
    """For a module that is imported anew."""
    for owner in [owner for owner in _reads.copy() if owner[0] == top]:
        _reads.pop(owner, None)


def is_outdated(read: Read) -> bool:
    path, then = read
    return stamp(path) != then


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS:
        return
    if event in _FILE_EVENTS and not _is_input(event, arguments):
        return
    callers = []
    for frame in _callers(sys._getframe().f_back):
        if _module(frame).startswith(_ACCOUNTED):
            break
        callers.append(frame)
    if not callers:
        return
    if event in _FILE_EVENTS:
        path = os.fsdecode(arguments[0] or ".")
        _note((path, stamp(path)), callers)
    # Libraries start programs to learn about the machine.
    elif event not in _PROGRAM_EVENTS or not is_installed(callers[0].f_code.co_filename):
        _note(UNSEEN, callers)


def _is_input(event: str, arguments: tuple[Any, ...]) -> bool:
    if isinstance(arguments[0], int):  # a file that is open already
        return False
    if event == "open" and arguments[2] & (os.O_WRONLY | os.O_TRUNC):
        return False
    path = os.fsdecode(arguments[0] or ".")
    return not path.startswith(_NO_INPUTS) and not is_installed(path)


def _callers(frame: FrameType | None) -> list[FrameType]:
    """Innermost first, without the standard library's."""
    found = []
    while frame:
        module = _module(frame)
        if module.partition(".")[0] not in sys.stdlib_module_names or module.startswith(_ACCOUNTED):
            found.append(frame)
        frame = frame.f_back
    return found


def _note(read: Read, callers: list[FrameType]) -> None:
    path, then = read
    for frame in callers:
        top = _module(frame).partition(".")[0]
        if frame.f_code is observed.__code__:
            frame.f_locals["seen"].add(read)
        elif top != "wordpix":
            _reads[top, frame.f_code][path] = then


def _module(frame: FrameType) -> str:
    return frame.f_globals.get("__name__") or ""
