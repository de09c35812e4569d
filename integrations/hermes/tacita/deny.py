"""Hermes's `approvals.deny`, for a command that Tacita wraps.

Such a pattern describes a whole command, so Hermes cannot match it to the wrapped one. Hermes also
sees through quoting and `sh -c`, by functions that are not for plugins.
"""

import re
import shlex
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import pairwise

UNSEEN = re.compile(r"\x00|\x1b\[[0-?]*[ -/]*[@-~]|\\\r?\n")
SEPARATOR = re.compile(r"\$\{IFS\b[^}]*\}|\$IFS\b")
QUOTING = re.compile(r"""\$(?=['"])|[\\'"]""")
TAKES_A_COMMAND = re.compile(r"-[a-zA-Z]*c|--command")
DEEPEST = 4


def matching_rule(command: str, rules: list[str], folders: dict[str, str]) -> str | None:
    """`folders` maps a folder's path to how a rule may spell it, such as `~`."""
    spellings = set(_spellings(command, DEEPEST))
    for path, short in folders.items():
        spellings |= {text.replace(f"{path}/", f"{short}/") for text in spellings}
    texts = [text.strip().lower() for text in spellings]
    return next((r for r in rules if any(fnmatchcase(text, r.lower()) for text in texts)), None)


def _spellings(command: str, depth: int) -> Iterator[str]:
    plain = SEPARATOR.sub(" ", unicodedata.normalize("NFKC", UNSEEN.sub("", command)))
    yield from (command, plain, QUOTING.sub("", plain))
    if depth and re.search(r"\s-", plain):
        with suppress(ValueError):
            words = shlex.split(plain)
            for flag, inner in pairwise(words):
                if TAKES_A_COMMAND.fullmatch(flag):
                    yield from _spellings(inner, depth - 1)
