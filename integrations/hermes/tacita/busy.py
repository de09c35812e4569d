"""Messages that arrive while the agent is at work.

Hermes gives these to no hook and no command handler: a `/secret` message would interrupt the turn
as plain text, and be stored, logged and sent out for a title. An adapter has a public setter for
its busy handler, so a screen goes in front of Hermes's own. Passing a message on, and asking
whether its sender is allowed, take private names, which are read and never changed. On a Hermes
that lacks one of them nothing is installed, and the request scrubber masks the value instead.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

Screen = Callable[[Any], str | None]
Answer = Callable[[str], str]


def watch(gateway: Any, source: Any, screen: Screen, answer: Answer) -> None:
    """Screens busy-time messages on the source's platform from now on."""
    try:
        adapter = gateway._adapter_for_source(source)
        if not isinstance(adapter._busy_session_handler, _Handler):
            adapter.set_busy_session_handler(_Handler(gateway, adapter, screen, answer))
    except AttributeError:
        return


def teller(gateway: Any) -> Callable[[Any], Callable[[str], None]]:
    """For a source, a way to send it a message later, from any thread. Where Hermes offers none,
    the message is dropped, and the person asks again."""
    loop = None
    with suppress(RuntimeError):
        loop = asyncio.get_running_loop()

    def tell(source: Any, text: str) -> None:
        with suppress(Exception):
            if loop:
                sending = _send(gateway._adapter_for_source(source), source, text)
                asyncio.run_coroutine_threadsafe(sending, loop)

    return lambda source: lambda text: tell(source, text)


async def _send(adapter: Any, source: Any, text: str) -> None:
    thread = {"thread_id": source.thread_id} if source.thread_id else None
    await adapter.send(source.chat_id, text, metadata=thread)


class _Handler:
    def __init__(self, gateway: Any, adapter: Any, screen: Screen, answer: Answer) -> None:
        self._is_authorised = gateway._is_user_authorized
        self._objection = gateway._check_slash_access
        self._next = adapter._busy_session_handler
        self._adapter = adapter
        self._screen = screen
        self._answer = answer

    async def __call__(self, event: Any, session_key: str) -> bool:
        """Whether the message has been dealt with."""
        ticket = None if event.internal else self._screen(event)
        if ticket is None:
            return bool(self._next and await self._next(event, session_key))
        source = event.source
        if self._is_authorised(source):
            reply = self._objection(source, "secret")
            reply = reply or await asyncio.to_thread(self._answer, ticket)
            await _send(self._adapter, source, reply)
        return True
