"""Messages on gateway chats, and `/secret`.

Hermes shows a plugin a message before it has authorised the sender, and later calls a command's
handler without naming the sender. So a `/secret` message is held here and replaced by a ticket,
which only an authorised message carries as far as the handler. `/tacita setup` takes the same way.
"""

import json
import re
import secrets
from collections.abc import Callable
from functools import partial
from typing import Any

from . import busy
from .enrolment import Enrolment, Tell
from .link import Link, explain
from .recent import Recent

VALUE_WAIT = 120
TICKET = "/secret "
SETUP = re.compile(r"\s*/tacita(?:@\S+)?\s+setup\b(.*)", re.IGNORECASE | re.DOTALL)
JOIN_CODE = re.compile(r"tacita1[0-9a-z]{24}", re.IGNORECASE)
STRAY_CODE = (
    "That holds a code for joining, so the agent did not get it. Send `/tacita setup CODE`."
)


class Chat:
    def __init__(self, link: Link, enrolment: Enrolment) -> None:
        self._link = link
        self._enrolment = enrolment
        self._tell: Callable[[Any], Tell] = lambda _: lambda _: None
        self._on_gateway = False
        self._tickets: Recent[str, Callable[[], str]] = Recent(seconds=600)
        self._awaited: Recent[tuple[str, str], str] = Recent(seconds=VALUE_WAIT)
        self._pasted: Recent[tuple[str, ...], dict[str, str]] = Recent(seconds=24 * 3600)

    def incoming(self, event: Any, gateway: Any = None, **_: Any) -> dict[str, str] | None:
        self._on_gateway = True
        self._tell = busy.teller(gateway)
        original = event.text
        self.screen(event)
        busy.watch(gateway, event.source, self.screen, self.command)
        return None if event.text == original else {"action": "rewrite", "text": event.text}

    def screen(self, event: Any) -> str | None:
        """Takes secrets out of the event's text. Returns the ticket, if it has become one.

        The event itself is changed, because Hermes heeds only the first plugin's rewrite.
        """
        text = event.text or ""
        if not text or text.removeprefix(TICKET) in self._tickets.current():
            return None
        if setup := SETUP.match(text):
            begin = partial(self._enrolment.begin, setup[1].strip(), self._tell(event.source))
            return self._hold(event, begin)
        if JOIN_CODE.search(text):
            return self._hold(event, lambda: STRAY_CODE)
        try:
            source = event.source
            sender = f"{source.platform.value}:{source.user_id}"
            place = (sender, str(source.chat_id))
            answer = self._link.send(
                "message", {"text": text, "awaited": self._awaited.take(place)}
            )
            if "command" in answer:
                if answer["awaits"]:
                    self._awaited.put(place, answer["awaits"])
                return self._hold(event, partial(self._obey, answer["command"], sender))
            if answer["pasted"]:
                self._pasted.put(tuple(answer["pasted"]), {"text": text, "sender": sender})
            event.text = answer["text"]
        except Exception as error:
            if text.startswith("/") and text[1:].isalpha():
                return None  # /stop and its like must work while Tacita does not
            notice = f"Tacita withheld your message: {explain(error)}"
            return self._hold(event, lambda: notice)
        return None

    def command(self, raw_args: str) -> str:
        """The handler of `/secret`."""
        if reply := self._tickets.take(raw_args.strip()):
            return reply()
        if self._on_gateway:
            return "Tacita could not tell who sent that, and changed nothing. Please send it again."
        return self._obey(TICKET + raw_args, None)

    def admit_pasted(self, request: Any) -> None:
        """Keeps pasted secrets whose message has reached the agent, and so was authorised."""
        waiting = self._pasted.current()
        text = json.dumps(request) if waiting else ""
        for placeholders in waiting:
            arrived = all(placeholder in text for placeholder in placeholders)
            if arrived and (message := self._pasted.take(placeholders)):
                self._link.send("admitted", message)

    def _hold(self, event: Any, reply: Callable[[], str]) -> str:
        ticket = secrets.token_hex(16)
        self._tickets.put(ticket, reply)
        event.text = TICKET + ticket
        return ticket

    def _obey(self, text: str, sender: str | None) -> str:
        try:
            return str(self._link.send("secret", {"text": text, "sender": sender})["reply"])
        except Exception as error:
            return f"Tacita could not do that: {explain(error)}"
