"""Where the agent is talking, and in what role. Tacita decides what follows for its memory."""

from contextvars import ContextVar
from typing import Any

from .recent import Recent

# The `platform` of an agent that works for another, or for a schedule.
HELPERS = ("subagent", "cron", "curator")

Venue = dict[str, str | None]

_message: ContextVar[Venue | None] = ContextVar("tacita_message", default=None)


def venue(platform: Any, user: Any, chat: Any, chat_type: Any, **more: str | None) -> Venue:
    facts = {"platform": platform, "user": user, "chat": chat, "chat_type": chat_type}
    return {**{name: str(fact or "") for name, fact in facts.items()}, **more}


class Venues:
    def __init__(self) -> None:
        self._helpers: Recent[str | None, str] = Recent(seconds=24 * 3600)
        self._on_gateway = False

    def note_request(self, session: str | None, platform: Any) -> None:
        """A tool call does not say whose it is, but the model request before it does."""
        if platform in HELPERS:
            self._helpers.put(session, platform)

    def of_call(self, session: str | None) -> Venue:
        from gateway.session_context import get_session_env

        platform, user, chat, key = (
            get_session_env(f"HERMES_SESSION_{name}")
            for name in ("PLATFORM", "USER_ID", "CHAT_ID", "KEY")
        )
        # A chat's key reads agent:PROFILE:PLATFORM:TYPE:…, and nothing else gives its type.
        parts = key.split(":")
        chat_type = parts[3] if len(parts) > 3 and parts[2] == platform else user and "unknown"
        helper = self._helpers.get(session)
        return venue(platform, user, chat, chat_type, conversation=session, helper=helper)

    def note_message(self, event: Any, **_: Any) -> None:
        """A command's handler is not told the sender, but runs in the task that showed this."""
        self._on_gateway = True
        source = event.source
        _message.set(venue(source.platform.value, source.user_id, source.chat_id, source.chat_type))

    def of_command(self) -> Venue:
        """A sender who cannot be told is shown only the cards that are for everyone."""
        if self._on_gateway:
            return _message.get() or venue("", "", "", "unknown")
        return venue("", "", "", "")
