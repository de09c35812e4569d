"""Opens Tacita's own pages in this machine's browser. Their link never passes through Hermes."""

import os
import select
import subprocess
import threading

from .link import DEADLINE, SEE_DOCTOR, Link, TacitaError, checked

# How a browser is found and shown.
DESKTOP = ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_CURRENT_DESKTOP")


class FullApp:
    """A link works once, so each opening starts `tacita ui` anew and ends the one before."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._lock = threading.Lock()
        self._serving: subprocess.Popen[bytes] | None = None

    def open(self, section: str) -> None:
        desktop = {name: os.environ[name] for name in DESKTOP if name in os.environ}
        with self._lock:
            self._close()
            self._serving = subprocess.Popen(
                [self._link.binary(), "--json", "ui", "--browser-only", "--section", section],
                stdin=subprocess.PIPE,  # it ends when this closes, however Hermes ends
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=self._link.environment() | desktop,
            )
            said = self._serving.stdout
            if not said or not select.select([said], [], [], DEADLINE)[0]:
                raise TacitaError(f"`tacita ui` did not start. {SEE_DOCTOR}")
            checked(said.readline())

    def _close(self) -> None:
        if self._serving:
            with self._serving:
                self._serving.terminate()
            self._serving = None
