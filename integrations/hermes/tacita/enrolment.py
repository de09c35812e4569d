"""`/tacita setup CODE`: joins this machine to an owner, and passes on what `tacita enrol` says.

The approval may take a while, so the program goes on in the background, and a reply has only what
it said first. The code reaches it on its standard input, where no list of processes shows it.
"""

import atexit
import os
import queue
import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress

from .link import DEADLINE, Link, explain

Tell = Callable[[str], None]

# What reaches a remote: a bucket's credentials, a proxy, and a private authority.
FOR_REMOTES = ("AWS_", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_")
# The program stops waiting when the code expires, which is no later than this.
WAIT_SECONDS = 7 * 24 * 3600
# Lines that follow each other within this many seconds belong to one message.
PAUSE = 0.5


class Enrolment:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._process: subprocess.Popen[str] | None = None
        atexit.register(self._stop)

    def begin(self, code: str, tell: Tell) -> str:
        """The first reply. What happens after it goes to `tell`, once the program has ended."""
        lines: queue.Queue[str | None] = queue.Queue()
        try:
            process = self._start(code)
        except Exception as error:
            return f"Tacita could not do that: {explain(error)}"
        threading.Thread(target=_relay, args=(process, lines.put), daemon=True).start()
        first: list[str] = []
        with suppress(queue.Empty):
            while (line := lines.get(timeout=PAUSE if first else DEADLINE)) is not None:
                first.append(line)
            return "\n".join(first)

        def finish() -> None:
            rest = list(iter(lines.get, None))
            if rest and process is self._process:
                tell("\n".join(rest))

        threading.Thread(target=finish, name="tacita-setup", daemon=True).start()
        return "\n".join(first) or "Tacita is asking to join."

    def follow(self, code: str, tell: Tell) -> int:
        """Gives each line to `tell` as it comes, and returns the program's exit status."""
        try:
            process = self._start(code)
        except Exception as error:
            tell(f"Tacita could not do that: {explain(error)}")
            return 3
        _relay(process, lambda line: None if line is None else tell(line))
        return process.returncode

    def _start(self, code: str) -> subprocess.Popen[str]:
        """With no code, the program goes on with the request that it has made."""
        self._stop()
        reach = {
            name: it for name, it in os.environ.items() if name.upper().startswith(FOR_REMOTES)
        }
        process = self._process = subprocess.Popen(
            [self._link.binary(), "enrol", *(["-"] if code else []), f"--wait={WAIT_SECONDS}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            cwd="/",
            env={**reach, **self._link.environment()},
            start_new_session=True,  # without a terminal it never prompts
            encoding="utf-8",
            errors="replace",
        )
        if process.stdin:
            with suppress(BrokenPipeError), process.stdin:
                process.stdin.write(code)
        return process

    def _stop(self) -> None:
        """An enrolment can be cut short at any point, and taken up again."""
        process, self._process = self._process, None
        if process:
            process.terminate()
            process.wait()


def _relay(process: subprocess.Popen[str], give: Callable[[str | None], None]) -> None:
    """Gives each line of the output, and then `None`."""
    for line in process.stdout or ():
        give(line.rstrip("\n"))
    process.wait()
    give(None)
