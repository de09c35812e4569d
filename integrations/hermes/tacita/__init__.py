"""Tacita for Hermes Agent: the model reads placeholders, and tools get the values.

The plugin carries messages between Hermes and the `tacita` program, which makes the decisions.
Hermes skips a callback that raises and goes on with the unscrubbed text, so every callback here
catches its own errors and withholds the text instead.
"""

import json
from pathlib import Path
from typing import Any

from .alarm import check_in_background
from .calls import ToolCalls
from .chat import Chat
from .commands import HINT, Commands
from .enrolment import Enrolment
from .host import Host
from .link import Link
from .memory import memory_provider
from .model import Model
from .source import secret_source
from .venue import Venues

CHAIN_TOOLS = ("tacita_set_wallet", "tacita_pair", "tacita_prepare_send", "tacita_chain_sync")


def register(ctx: Any) -> None:
    """Hands Hermes the callbacks. It waits for the daemon only if model URLs need the proxy."""
    # Hermes 0.19 loads the plugin once more to get the provider, with a context for that alone.
    if hasattr(ctx, "register_memory_provider"):
        ctx.register_memory_provider(memory_provider())
    if not hasattr(ctx, "register_middleware"):
        return

    declared = json.loads(Path(__file__).with_name("declarations.json").read_bytes())
    host = Host(ctx)
    link = Link(host)
    enrolment = Enrolment(link)
    chat = Chat(link, enrolment)
    venues = Venues()
    model = Model(link, chat, venues, declared["advice"])
    calls = ToolCalls(link, host, venues)
    commands = Commands(link, host, venues, enrolment)

    ctx.register_middleware("llm_execution", model.request)
    ctx.register_middleware("tool_execution", calls.execute)
    ctx.register_hook("pre_tool_call", calls.ask)
    ctx.register_hook("transform_terminal_output", calls.terminal_output)
    ctx.register_hook("transform_llm_output", model.reply)
    ctx.register_hook("pre_gateway_dispatch", venues.note_message)
    ctx.register_hook("pre_gateway_dispatch", chat.incoming)
    ctx.register_hook("pre_llm_call", link.wake)
    link.wake()
    check_in_background(link)

    for schema in declared["tools"]:
        name = schema["name"]
        shown = link.has_chain if name in CHAIN_TOOLS else None
        ctx.register_tool(name, "tacita", schema, calls.handler(name), check_fn=shown)
    ctx.register_command("secret", chat.command, "Store, list or remove a secret", "set NAME")
    ctx.register_command("tacita", commands.slash, "Check on Tacita, or its memory", HINT)
    ctx.register_cli_command("tacita", "Check on Tacita", commands.describe, commands.cli)
    ctx.register_secret_source(secret_source(link))

    # These two came after Hermes 0.19.
    if hasattr(ctx, "register_redaction_patterns"):
        ctx.register_redaction_patterns(declared["redaction_patterns"])
    if hasattr(ctx, "register_system_prompt_section"):
        ctx.register_system_prompt_section("tacita", declared["advice"])
    else:
        ctx.register_hook("pre_llm_call", model.advise)
