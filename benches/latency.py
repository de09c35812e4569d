"""What a hook and a command's start cost, with the daemon up."""

import json
import os
import socket
import subprocess
from typing import Any

from machine import TACITA, log_lines, machine, medians


def hook() -> None:
    with machine() as home:
        result = json.dumps({"output": log_lines(4000).decode() + home.values[0]})
        call = {"tool": "web_extract", "args": {}, "approved": False, "backend": "local"}
        paths = {"binary": TACITA, "hermes_home": str(home.folder), "user_home": str(home.folder)}
        after = {"call": call | paths, "result": result, "secrets": [], "again": False}
        request = {"agent": "hermes", "folder": "/", "op": {"hermes": {"after": after}}}

        daemon = socket.socket(socket.AF_UNIX)
        daemon.connect(home.daemon["socket"])
        assert "{{SECRET:KEY_0}}" in exchange(daemon, request)["ok"]["scrubbed"]

        near, far = socket.socketpair()
        echo = subprocess.Popen(["cat"], stdin=far.fileno(), stdout=far.fileno())
        durable = os.open(home.folder / "durable", os.O_WRONLY | os.O_CREAT | os.O_SYNC)
        with echo, near:
            hooked, echoed, written = medians(
                2000,
                lambda: exchange(daemon, request),
                lambda: exchange(near, request),
                lambda: os.write(durable, bytes(1024)),
            )
        os.close(durable)
    print(
        f"hook on 4 kB: {hooked:.2f} ms; echo {echoed:.2f} ms, durable write {written:.2f} ms: "
        f"{hooked / (echoed + written):.1f} times their sum (target 5)"
    )


def exchange(connection: socket.socket, message: object) -> Any:
    payload = json.dumps(message).encode()
    connection.sendall(len(payload).to_bytes(4) + payload)
    length = int.from_bytes(connection.recv(4, socket.MSG_WAITALL))
    return json.loads(connection.recv(length, socket.MSG_WAITALL))


def run() -> None:
    with machine() as home:
        through, bare = medians(
            200,
            lambda: home.tacita("run", "--", "true"),
            lambda: subprocess.run(["true"], capture_output=True, check=True),
        )
    print(f"run -- true: {through:.1f} ms, {through - bare:.1f} ms more than true (target 25)")
