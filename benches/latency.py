"""What a hook and a command's start cost, with the daemon up."""

import os
import socket
import subprocess

import plugin
import report
from machine import machine, medians


def hook() -> None:
    with machine() as home, plugin.connect(home) as daemon:
        request = plugin.after_tool(home)
        near, far = socket.socketpair()
        echo = subprocess.Popen(["cat"], stdin=far.fileno(), stdout=far.fileno())
        durable = os.open(home.folder / "durable", os.O_WRONLY | os.O_CREAT | os.O_SYNC)
        with echo, near:
            hooked, echoed, written = medians(
                2000,
                lambda: plugin.hook(daemon, request),
                lambda: plugin.exchange(near, request),
                lambda: os.write(durable, bytes(1024)),
            )
        os.close(durable)
    print(f"hook on 4 kB: {hooked:.2f} ms; echo {echoed:.2f} ms, durable write {written:.2f} ms")
    report.bound("a hook", hooked / (echoed + written), "times an echo and a write", target=5)


def run() -> None:
    with machine() as home:
        through, bare = medians(
            200,
            lambda: home.tacita("run", "--", "true"),
            lambda: subprocess.run(["true"], capture_output=True, check=True),
        )
    print(f"run -- true: {through:.1f} ms")
    report.bound("run -- true", through - bare, "ms more than true", target=25)
