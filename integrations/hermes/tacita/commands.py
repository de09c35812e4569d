"""`/tacita`, which acts as the agent, and `hermes tacita`, which acts as the owner."""

import argparse
import sys
import time

from .bootstrap import bootstrap
from .enrolment import Enrolment
from .host import Host
from .link import Link, explain
from .venue import Venues

# Each command, and what follows it.
COMMANDS = {
    "status": "",
    "doctor": "",
    "quickstart": "",
    "guide": "QUESTION",
    "search": "WORDS",
    "list": "",
    "forget": "ID",
    "sync": "",
    "export": "",
    "setup": "CODE",
}
HINT = "[" + "|".join(f"{name} {rest}".strip() for name, rest in COMMANDS.items()) + "]"
SECONDS = 60
LONG_SECONDS = 3600


class Commands:
    def __init__(self, link: Link, host: Host, venues: Venues, enrolment: Enrolment) -> None:
        self._enrolment = enrolment
        self._link = link
        self._host = host
        self._venues = venues

    def slash(self, raw_args: str) -> str:
        """Whoever is in a chat may learn and change only what the agent could there."""
        first, *words = raw_args.split() or ["status"]
        command, rest = first.lower(), " ".join(words)
        if command == "setup":
            return self._enrolment.begin(rest, lambda text: print(f"\n{text}", file=sys.stderr))
        if command not in COMMANDS or bool(rest) != bool(COMMANDS[command]):
            return f"Usage: /tacita {HINT}"
        if command in ("search", "list", "forget", "sync"):
            return self._ask({command: rest} if rest else command)
        return self._run(command, words, for_owner=command == "quickstart", seconds=SECONDS)[1]

    def describe(self, parser: argparse.ArgumentParser) -> None:
        choices = [*COMMANDS, "bootstrap"]  # nobody in a chat may start a download
        parser.add_argument("tacita_command", nargs="?", choices=choices, default="status")
        about = "what to ask or search for, the ids to forget, the file to export to, or the code"
        parser.add_argument("tacita_words", nargs="*", metavar="WORD", help=about)

    def cli(self, arguments: argparse.Namespace) -> None:
        command, words = arguments.tacita_command, arguments.tacita_words
        if command == "setup":
            code = sys.stdin.read() if words == ["-"] else " ".join(words)
            sys.exit(self._enrolment.follow(code, lambda line: print(line, flush=True)))
        if command == "bootstrap":
            status, text = bootstrap(self._link)
        else:
            status, text = self._run(command, words, for_owner=True, seconds=LONG_SECONDS)
        print(text)
        sys.exit(status)  # Hermes drops a handler's return value

    def _ask(self, request: str | dict[str, str]) -> str:
        try:
            fields = {"request": request, "venue": self._venues.of_command()}
            return str(self._link.send("memory", fields, self._host.folder(), SECONDS)["text"])
        except Exception as error:
            return f"Tacita could not do that: {explain(error)}"

    def _run(
        self, command: str, words: list[str], for_owner: bool, seconds: int
    ) -> tuple[int, str]:
        try:
            agent = [] if for_owner else ["--agent", self._host.agent()]
            arguments = [*agent, *self._spelled(command, words)]
            ran = self._link.run(arguments, seconds, folder=self._host.folder())
        except Exception as error:
            return 3, f"Tacita could not do that: {explain(error)}"
        return ran.returncode, (ran.stdout + ran.stderr).decode(errors="replace").strip()

    def _spelled(self, command: str, words: list[str]) -> list[str]:
        """The arguments of `tacita`."""
        if command == "search":
            return ["memory", "recall", "--", " ".join(words)]
        if command == "guide":
            return ["memory", "guide", "--", " ".join(words)]
        if command == "export":
            dated = self._host.home() / time.strftime("tacita-memory-%Y%m%d-%H%M%S.jsonl")
            return ["memory", "export", "--out", *(words or [str(dated)])]
        if command in ("list", "forget"):
            return ["memory", command, "--", *words]
        return [command, "--", *words] if words else [command]
