"""Having the backups looked at when Hermes starts, and showing the notice that one has failed."""

import sys
import threading
from contextlib import suppress
from typing import Any

from .link import Link
from .venue import HELPERS


def check_in_background(link: Link) -> None:
    """A failure to ask is reported by the next scrub."""

    def ask() -> None:
        with suppress(Exception):
            link.send("started", {})

    threading.Thread(target=ask, name="tacita-check", daemon=True).start()


def has_reader(platform: Any) -> bool:
    """Whether a person sees this reply. Only its thread tells Hermes's own review apart."""
    return platform not in HELPERS and threading.current_thread().name != "bg-review"


def show(notice: str, reply: str, platform: Any) -> str:
    """The reply to send. A terminal may have streamed it already, and then ignores a change."""
    if platform == "cli":
        print(f"\n{notice}", file=sys.stderr)
        return reply
    return f"{reply}\n\n{notice}"
