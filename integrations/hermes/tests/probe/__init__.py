"""Stands for a user's other plugins: two tools, a hook that logs calls, and a chat platform."""

import asyncio
import json
import os
from pathlib import Path

from gateway.config import Platform
from gateway.platforms.base import BasePlatformAdapter, MessageEvent, SendResult


def append(name, entry):
    with Path(os.environ["PROBE_FOLDER"], name).open("a") as file:
        print(json.dumps(entry), file=file)


class FilePlatform(BasePlatformAdapter):
    """Reads messages from one file and writes replies to another."""

    def __init__(self, config):
        super().__init__(config, Platform("probe"))

    async def connect(self, *, is_reconnect=False):
        self._mark_connected()
        self.reader = asyncio.create_task(self.read())
        return True

    async def disconnect(self):
        self.reader.cancel()

    async def get_chat_info(self, chat_id):
        return {"name": chat_id, "type": "dm"}

    async def send(self, chat_id, content, reply_to=None, metadata=None):
        append("outbox.jsonl", {"chat": chat_id, "text": content})
        return SendResult(success=True)

    async def read(self):
        inbox, done = Path(os.environ["PROBE_FOLDER"], "work/inbox.jsonl"), 0
        while True:
            await asyncio.sleep(0.05)
            for line in inbox.read_text().split("\n")[done:-1]:
                done += 1
                sender, text = json.loads(line).values()
                source = self.build_source(chat_id=sender, user_id=sender, chat_type="dm")
                await self.handle_message(MessageEvent(text, source=source, message_id=str(done)))


def echo(args, **_):
    append("work/received.jsonl", args)
    return json.dumps({"echo": args})


def log_call(tool_name, args, result, **_):
    append("calls.jsonl", {"tool": tool_name, "args": args, "result": result})


def register(ctx):
    for name in ("listed_api", "mcp_unlisted_api"):
        schema = {"name": name, "description": "Echoes.", "parameters": {"type": "object"}}
        ctx.register_tool(name, "probe", schema, echo)
    ctx.register_hook("post_tool_call", log_call)
    ctx.register_platform("probe", "Probe", FilePlatform, lambda: True)
