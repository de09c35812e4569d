"""`/tacita` and `hermes tacita`, which run the command of the same name."""

import argparse
import sys

from .link import Link, explain

COMMANDS = ("status", "doctor", "quickstart")
SECONDS = 60


class Commands:
    def __init__(self, link: Link) -> None:
        self._link = link

    def slash(self, raw_args: str) -> str:
        command = raw_args.strip().lower() or "status"
        if command not in COMMANDS:
            return f"Usage: /tacita [{'|'.join(COMMANDS)}]"
        return self._run(command)[1]

    def describe(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("tacita_command", nargs="?", choices=COMMANDS, default="status")

    def cli(self, arguments: argparse.Namespace) -> None:
        status, text = self._run(arguments.tacita_command)
        print(text)
        sys.exit(status)  # Hermes drops a handler's return value

    def _run(self, command: str) -> tuple[int, str]:
        try:
            ran = self._link.run([command], SECONDS)
        except Exception as error:
            return 3, f"Tacita could not do that: {explain(error)}"
        return ran.returncode, (ran.stdout + ran.stderr).decode(errors="replace").strip()
