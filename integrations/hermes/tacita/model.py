"""What goes to the model, and what it finally says."""

from collections.abc import Callable
from typing import Any

from . import alarm, strings
from .chat import Chat
from .link import Link, withheld
from .venue import Venues

# The parts of a request that hold no text of the conversation.
SETTINGS = (
    "extra_headers",
    "inferenceConfig",
    "max_completion_tokens",
    "max_output_tokens",
    "max_tokens",
    "model",
    "modelId",
    "store",
    "stream",
    "timeout",
)


class Model:
    def __init__(self, link: Link, chat: Chat, venues: Venues, advice: str) -> None:
        self._link = link
        self._chat = chat
        self._venues = venues
        self._advice = advice

    def request(
        self, request: dict[str, Any], next_call: Callable[[Any], Any], **context: Any
    ) -> Any:
        try:
            self._venues.note_request(context.get("session_id"), context.get("platform"))
            text = strings.extract(request)
            self._chat.admit_pasted(text)
            fields = {"request": text, "conversation": context.get("session_id")}
            scrubbed = self._link.send("request", fields)["scrubbed"]
            safe = request if scrubbed is None else strings.merge(request, scrubbed)
        except Exception as error:
            safe = _holding_only(withheld(error), request)
        return next_call(safe)  # its exceptions must travel on: they make Hermes retry

    def reply(self, response_text: str, **context: Any) -> str | None:
        session, platform = context.get("session_id"), context.get("platform")
        try:
            venue = self._venues.of_call(session) if alarm.has_reader(platform) else None
            fields = {"text": response_text, "conversation": session, "venue": venue}
            answer = self._link.send("reply", fields)
            scrubbed: str | None = answer["scrubbed"]
            if notice := answer.get("alarm"):
                return alarm.show(notice, scrubbed or response_text, platform)
        except Exception as error:
            return withheld(error)
        return scrubbed

    def advise(self, conversation_history: Any = None, **_: Any) -> dict[str, str] | None:
        """Explains placeholders once, and again when compression has dropped the explanation."""
        sent = (message.get("api_content") or "" for message in conversation_history or ())
        return None if any(self._advice in text for text in sent) else {"context": self._advice}


def _holding_only(notice: str, request: dict[str, Any]) -> dict[str, Any]:
    """A request for the same provider whose whole conversation is the notice."""
    bare = {k: v for k, v in request.items() if k in SETTINGS or str(k).startswith("__")}
    content = [{"text": notice}] if "modelId" in request else notice  # Bedrock takes only blocks
    bare["input" if "input" in request else "messages"] = [{"role": "user", "content": content}]
    if "instructions" in request:
        bare["instructions"] = notice
    return bare
