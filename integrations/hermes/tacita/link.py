"""The way to Tacita: its program, and its daemon's socket."""

import json
import os
import shutil
import socket
import subprocess
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

from .host import Host

# Later versions of Hermes give up on a hook after 30 s.
DEADLINE = 25.0

# All that the program gets of Hermes's environment, which holds provider keys.
INHERITED = (
    "DBUS_SESSION_BUS_ADDRESS",
    "HOME",
    "LANG",
    "PATH",
    "TACITA_SOCKET",
    "TACITA_UNLOCK_FILE",
    "TMPDIR",
    "USER",
    "XDG_DATA_HOME",
    "XDG_RUNTIME_DIR",
)
# How a PKCS#11 module finds the token that guards the home.
MODULE_VARIABLES = (
    "OPENSC_CONF",
    "P11_KIT_SERVER_ADDRESS",
    "PCSCLITE_CSOCK_NAME",
    "SOFTHSM2_CONF",
    "TPM2_PKCS11_BACKEND",
    "TPM2_PKCS11_STORE",
    "TPM2_PKCS11_TCTI",
    "YUBIHSM_PKCS11_CONF",
)
JOURNAL = "tacita-install.json"
SEE_DOCTOR = "The owner can run `tacita doctor` to find the fix."


class TacitaError(Exception):
    """A cause and its remedy, fit for a model to read."""


class _NoHome(TacitaError):
    """`tacita init` has not been run, so there is no daemon."""


def explain(error: Exception) -> str:
    """Only Tacita's own errors are quoted: another's message may hold the text being scrubbed."""
    if isinstance(error, TacitaError):
        return str(error)
    return f"its Hermes plugin failed with {type(error).__name__}. {SEE_DOCTOR}"


def withheld(error: Exception) -> str:
    """What stands in for text that could not be scrubbed."""
    return f"[Tacita withheld this text: {explain(error)}]"


class Link:
    """Safe to share between threads: each exchange has a connection to itself."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._idle: deque[socket.socket] = deque()
        self._socket_path = ""
        self._binary = ""
        self._installed = _installed()

    def send(
        self, event: str, fields: dict[str, Any], folder: str = "/", seconds: float = DEADLINE
    ) -> Any:
        """Tacita's answer to an event."""
        deadline = time.monotonic() + seconds
        request = {"agent": self._host.agent(), "folder": folder, "op": {"hermes": {event: fields}}}
        try:
            reply = self._ask_daemon(_encode(request), deadline)
        except _NoHome:
            alone = {"folder": folder, "event": {event: fields}}
            return self.delegate("answer", alone, deadline - time.monotonic())
        except OSError as error:
            cause = error.strerror or error
            raise TacitaError(f"its daemon did not answer ({cause}). {SEE_DOCTOR}") from None
        return checked(reply)["ok"]

    def has_chain(self) -> bool:
        """Whether the tools that come with a chain are on. In doubt they stay out of sight."""
        with suppress(Exception):
            request = {"agent": self._host.agent(), "op": {"list_tools": None}}
            reply = self._ask_daemon(_encode(request), time.monotonic() + 5)
            return "tacita_chain_sync" in checked(reply)["ok"]
        return False

    def wake(self, **_: Any) -> None:
        """Starts the daemon if Hermes's model URLs lead to it.

        Hermes makes some model calls that no plugin sees, and when one of those cannot connect
        it tries other providers directly. A failure here is reported by the next scrub.
        """
        with suppress(Exception):
            journal = json.loads((self._host.home() / JOURNAL).read_bytes())
            if journal["routed"]["routes"]:
                hello = {"agent": self._host.agent(), "op": {"hello": None}}
                self._ask_daemon(_encode(hello), time.monotonic() + DEADLINE)

    def delegate(self, work: str, given: Any, seconds: float, folder: str = "/") -> Any:
        """The answer of a process of its own, for work that is not the daemon's."""
        arguments = ["--agent", self._host.agent(), "--json", "hermes-plugin", work]
        return checked(self.run(arguments, seconds, given, folder).stdout)

    def run(
        self, arguments: list[str], seconds: float, given: Any = None, folder: str = "/"
    ) -> subprocess.CompletedProcess[bytes]:
        """Runs the program to its end, with `given` as JSON on its standard input."""
        try:
            return subprocess.run(
                [self.binary(), *arguments],
                input=b"" if given is None else _encode(given),
                capture_output=True,
                cwd=folder,
                env=self.environment(),
                start_new_session=True,  # without a terminal it never prompts
                timeout=seconds,
            )
        except subprocess.TimeoutExpired:
            raise TacitaError(f"`tacita` gave no answer in {seconds:.0f} s. {SEE_DOCTOR}") from None
        except OSError as error:
            raise TacitaError(f"`tacita` did not start ({error}). {SEE_DOCTOR}") from None

    def environment(self) -> dict[str, str]:
        """The program's variables."""
        names = INHERITED + MODULE_VARIABLES
        environment = {name: os.environ[name] for name in names if name in os.environ}
        environment["HERMES_HOME"] = str(self._host.home())
        if home := os.environ.get("TACITA_HOME") or self._installed.get("home"):
            environment["TACITA_HOME"] = str(Path(home).absolute())
        return environment

    def binary(self) -> str:
        """The program's absolute path."""
        if not os.access(self._binary, os.X_OK):
            self._binary = self._find_binary()
        return self._binary

    def fetched_binary(self) -> Path:
        """Where `hermes tacita bootstrap` puts the program."""
        return self._host.home().absolute() / "tacita-bin" / "tacita"

    def _find_binary(self) -> str:
        setting = self._host.setting("binary_path")
        for name in (
            setting,
            os.environ.get("TACITA_BIN"),
            self._installed.get("binary"),
            "tacita",
            self.fetched_binary(),
        ):
            if name and (found := shutil.which(Path(name).expanduser())):
                return str(Path(found).absolute())
        raise TacitaError(
            "the `tacita` program was not found. The owner can install it and run "
            "`tacita hermes install`, name it in TACITA_BIN, or run `hermes tacita bootstrap`."
        )

    def _ask_daemon(self, request: bytes, deadline: float) -> bytes:
        # A daemon that has ended, or is ending, costs an attempt.
        for _ in range(2):
            with suppress(ConnectionError):
                return self._exchange(self._connect(deadline), request, deadline)
            while stale := self._take_idle():
                stale.close()
        return self._exchange(self._connect(deadline), request, deadline)

    def _take_idle(self) -> socket.socket | None:
        with suppress(IndexError):
            return self._idle.pop()
        return None

    def _connect(self, deadline: float) -> socket.socket:
        if idle := self._take_idle():
            return idle
        if self._socket_path:
            with suppress(OSError):
                return _dial(self._socket_path, deadline)
        started = self.run(["daemon", "start", "--json"], deadline - time.monotonic())
        self._socket_path = checked(started.stdout)["socket"]
        return _dial(self._socket_path, deadline)

    def _exchange(self, connection: socket.socket, request: bytes, deadline: float) -> bytes:
        try:
            _limit(connection, deadline)
            connection.sendall(len(request).to_bytes(4, "big") + request)
            length = int.from_bytes(_receive(connection, 4, deadline), "big")
            reply = _receive(connection, length, deadline)
        except BaseException:
            connection.close()  # a late reply must not be taken for the next one
            raise
        self._idle.append(connection)
        return reply


def _installed() -> dict[str, str]:
    """The program and home that ran `tacita hermes install`.

    It writes nothing into a folder that Hermes installed, and then only its journal has them.
    """
    folder = Path(__file__).absolute().parent
    with suppress(OSError, TypeError, ValueError):
        return dict(json.loads((folder / "installed.json").read_bytes()))
    with suppress(LookupError, OSError, TypeError, ValueError):
        return dict(json.loads((folder.parents[1] / JOURNAL).read_bytes())["installed"])
    return {}


def _dial(path: str, deadline: float) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    try:
        _limit(connection, deadline)
        connection.connect(path)
    except OSError:
        connection.close()
        raise
    return connection


def _receive(connection: socket.socket, length: int, deadline: float) -> bytes:
    received = bytearray()
    while len(received) < length:
        _limit(connection, deadline)
        piece = connection.recv(min(length - len(received), 1 << 20))
        if not piece:
            raise ConnectionError("it closed the connection")
        received += piece
    return bytes(received)


def _limit(connection: socket.socket, deadline: float) -> None:
    connection.settimeout(max(deadline - time.monotonic(), 0.001))


def _encode(message: Any) -> bytes:
    return json.dumps(message, ensure_ascii=False, allow_nan=False).encode(errors="replace")


def checked(reply: bytes) -> Any:
    """One JSON answer of Tacita's, unless it is an error."""
    try:
        answer = json.loads(reply)
    except ValueError:
        raise TacitaError(f"`tacita` gave an unreadable answer. {SEE_DOCTOR}") from None
    if isinstance(answer, dict) and (error := answer.get("error")):
        kind = _NoHome if error["kind"] == "no_home" else TacitaError
        raise kind(f"{error['message']}. {error['next_step']}")
    return answer
