"""`/tacita` and `hermes tacita`, which run the command of the same name."""

import argparse
import sys

from .host import Host
from .link import Link, explain

COMMANDS = ("status", "doctor", "quickstart")
SECONDS = 60


class Commands:
    def __init__(self, link: Link, host: Host) -> None:
        self._link = link
        self._host = host

    def slash(self, raw_args: str) -> str:
        command = raw_args.strip().lower() or "status"
        if command not in COMMANDS:
            return f"Usage: /tacita [{'|'.join(COMMANDS)}]"
        return self._run(command, for_owner=command == "quickstart")[1]

    def describe(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("tacita_command", nargs="?", choices=COMMANDS, default="status")

    def cli(self, arguments: argparse.Namespace) -> None:
        status, text = self._run(arguments.tacita_command, for_owner=True)
        print(text)
        sys.exit(status)  # Hermes drops a handler's return value

    def _run(self, command: str, for_owner: bool) -> tuple[int, str]:
        """Whoever is in a chat may learn only what the agent could."""
        try:
            agent = [] if for_owner else ["--agent", self._host.agent()]
            ran = self._link.run([command, *agent], SECONDS, folder=self._host.folder())
        except Exception as error:
            return 3, f"Tacita could not do that: {explain(error)}"
        return ran.returncode, (ran.stdout + ran.stderr).decode(errors="replace").strip()
