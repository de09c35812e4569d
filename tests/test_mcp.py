"""`tacita mcp` with the official SDK, as a current client and as an older one."""

import asyncio
import json
import secrets
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

# Its child would outlive a shell that was killed alone.
LINGERING = {"command": "sleep 300 & echo $! > draft; mv draft pid; wait", "timeout": 300}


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


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def has_ended(pid_file):
    try:
        return ") Z " in Path("/proc", pid_file.read_text().strip(), "stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_a_cancelled_call_kills_its_command(machine):
    pid = machine.work / "pid"

    async def conversation(client):
        running = asyncio.create_task(call(client, "tacita_run", **LINGERING))
        await asyncio.to_thread(until, pid.exists)
        running.cancel()
        await asyncio.to_thread(until, lambda: has_ended(pid))
        await call(client, "tacita_secrets")

    talk(machine, conversation)


def request(number, method, **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def send(server, message):
    print(json.dumps(message), file=server.stdin, flush=True)


def answer_to(server, message):
    send(server, message)
    return json.loads(server.stdout.readline())


@contextmanager
def greeted(machine):
    """A server for what the SDK would not send."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [machine.binary, "mcp"]
    with subprocess.Popen(command, env=machine.env, cwd=machine.work, **pipes) as server:
        client = {"capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        hello = answer_to(server, request(0, "initialize", protocolVersion="2024-11-05", **client))
        assert hello["result"]["protocolVersion"] == "2024-11-05"
        send(server, {"jsonrpc": "2.0", "method": "notifications/initialized"})
        yield server


@pytest.mark.parametrize("signals", [False, True])
def test_a_server_that_its_host_ends_leaves_no_command_running(machine, signals):
    pid = machine.work / "pid"
    with greeted(machine) as server:
        send(server, request(1, "tools/call", name="tacita_run", arguments=LINGERING))
        until(pid.exists)
        server.terminate() if signals else server.stdin.close()
        assert server.wait(timeout=60) == 0
    until(lambda: has_ended(pid))


def test_a_wrong_message_gets_its_error_and_the_server_goes_on(machine):
    with greeted(machine) as server:
        print("not JSON", file=server.stdin)
        for message, code in [
            (request(1, "tools/list", cursor="next"), -32602),
            (request(2, "tools/call", name="absent"), -32602),
            (request(3, "absent"), -32601),
            ([request(4, "ping")], -32600),
            (request(5, "ping", padding="x" * (16 << 20)), -32600),
        ]:
            assert answer_to(server, message)["error"]["code"] == code
        assert answer_to(server, request(6, "ping")) == {"jsonrpc": "2.0", "id": 6, "result": {}}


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
