"""Speaking to the daemon as the Hermes plugin does."""

import json
import socket
from typing import Any

from machine import TACITA, Machine, log_lines


def connect(home: Machine) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(home.daemon["socket"])
    return connection


def before_command(home: Machine) -> object:
    """A command with a placeholder, for the guard to judge."""
    command = "curl -H 'X-Key: {{SECRET:KEY_0}}' http://127.0.0.1/"
    return event({"before": {"call": call(home, "terminal", {"command": command})}})


def after_tool(home: Machine) -> object:
    """A result of 4 kB with a stored value in it."""
    result = json.dumps({"output": log_lines(4000).decode() + home.values[0]})
    returned = {"call": call(home, "web_extract", {}), "result": result}
    return event({"after": returned | {"secrets": [], "again": False}})


def after_command(home: Machine) -> object:
    """The same as a command's output, where Hermes has shortened a second value."""
    shortened = f"{home.values[1][:6]}...{home.values[1][-4:]}"
    result = json.dumps({"output": f"{log_lines(4000).decode()}{home.values[0]}\n{shortened}\n"})
    returned = {"call": call(home, "terminal", {"command": "make"}), "result": result}
    return event({"after": returned | {"secrets": [], "again": False}})


def call(home: Machine, tool: str, arguments: dict[str, str]) -> dict[str, object]:
    paths = {"binary": TACITA, "hermes_home": str(home.folder), "user_home": str(home.folder)}
    return {"tool": tool, "args": arguments, "approved": False, "backend": "local", **paths}


def event(body: object) -> object:
    return {"agent": "hermes", "folder": "/", "op": {"hermes": body}}


def hook(connection: socket.socket, message: object) -> None:
    """Each of the messages above is answered with a placeholder."""
    assert "{{SECRET:KEY_0}}" in json.dumps(exchange(connection, message)["ok"])


def exchange(connection: socket.socket, message: object) -> Any:
    payload = json.dumps(message).encode()
    connection.sendall(len(payload).to_bytes(4) + payload)
    length = int.from_bytes(connection.recv(4, socket.MSG_WAITALL))
    return json.loads(connection.recv(length, socket.MSG_WAITALL))
