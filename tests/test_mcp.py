"""`tacita mcp` with the official SDK, as a current client and as an older one."""

import asyncio
import json
import secrets
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters


def talk(machine, conversation, mode="auto"):
    async def connected():
        server = StdioServerParameters(
            command=machine.binary, args=["mcp"], env=machine.env, cwd=machine.work
        )
        async with Client(server, mode=mode, read_timeout_seconds=60) as client:
            return await conversation(client)

    return asyncio.run(connected())


async def call(client, tool, fails=False, **arguments):
    result = await client.call_tool(tool, arguments)
    (content,) = result.content
    assert bool(result.is_error) == fails, content.text
    return content.text


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_a_command_gets_the_value_and_the_client_a_receipted_placeholder(machine, mode, version):
    value = machine.store("KEY")
    (machine.work / "deep").mkdir()

    async def conversation(client):
        assert client.protocol_version == version
        assert "{{SECRET:KEY}}" in await call(client, "tacita_secrets")
        command = "printf %s '{{SECRET:KEY}}' | tee received; printenv KEY >&2; exit 3"
        return await call(client, "tacita_run", command=command, workdir="deep")

    text = talk(machine, conversation, mode)
    ran = json.loads(text)
    assert (ran["exit_code"], ran["stdout"]) == (3, "{{SECRET:KEY}}")
    assert ran["stderr"] == "{{SECRET:KEY}}\n"
    assert (machine.work / "deep/received").read_text() == value
    machine.tacita("audit", "check", "-", stdin=text)


def test_a_cancelled_call_kills_its_command(machine):
    pid = machine.work / "pid"

    async def until(condition):
        async with asyncio.timeout(60):
            while not condition():
                await asyncio.sleep(0.02)

    async def conversation(client):
        command = "echo $$ > draft; mv draft pid; exec sleep 300"
        running = asyncio.create_task(call(client, "tacita_run", command=command, timeout=300))
        await until(pid.exists)
        running.cancel()
        await until(lambda: not Path("/proc", pid.read_text().strip()).exists())
        await call(client, "tacita_secrets")

    talk(machine, conversation)


def test_annotations_are_honest_and_groups_can_be_turned_off(machine):
    async def conversation(client):
        tools = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
        assert tools["tacita_status"].read_only_hint
        assert not tools["tacita_redact"].read_only_hint
        assert tools["tacita_run"].destructive_hint and tools["tacita_run"].open_world_hint
        assert "tacita_audit" not in tools
        assert "turned off" in await call(client, "tacita_audit", fails=True)

    machine.tacita("config", "set", "disabled_tools", "audit")
    talk(machine, conversation)


def test_refusals_say_why_and_run_nothing(machine):
    machine.store("GUARDED", "--ask")
    refused = {
        "touch ran; echo {{SECRET:MISSING}}": "MISSING",
        "touch ran; echo {{SECRET:GUARDED}}": "unattended_programs",
        "touch ran; tacita secret export --out all": "refused",
    }

    async def conversation(client):
        for command, reason in refused.items():
            assert reason in await call(client, "tacita_run", fails=True, command=command)
        assert "`text` is missing" in await call(client, "tacita_redact", fails=True)

    talk(machine, conversation)
    assert not (machine.work / "ran").exists()


def test_it_outlives_the_daemon_and_captures_what_it_detects(machine):
    token = f"glpat-{secrets.token_urlsafe(15)}"

    async def conversation(client):
        placeholder = json.loads(await call(client, "tacita_redact", text=token))["text"]
        machine.tacita("daemon", "stop")
        later = machine.store("LATER")
        assert later not in await call(client, "tacita_redact", text=later)
        await call(client, "tacita_run", command=f"printf %s {placeholder} > received")

    talk(machine, conversation)
    assert (machine.work / "received").read_text() == token
