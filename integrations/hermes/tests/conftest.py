"""Moves the whole test run into a network namespace that has only loopback.

Hermes contacts outside hosts when it starts, so it must never be run anywhere else.
"""

import ctypes
import fcntl
import os
import socket
import struct
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

CLONE_NEWUSER, CLONE_NEWNET = 0x10000000, 0x40000000
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
NETWORK = Path("/proc/self/ns/net")


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session):
    if hasattr(session.config, "workerinput"):
        # A worker has threads, so it could not make a user namespace. It is born in the run's.
        assert str(NETWORK.readlink()) == os.environ["TACITA_TEST_NETWORK"]
        return
    if not os.access(os.environ.get("TACITA_BIN", ""), os.X_OK):
        pytest.exit("Set TACITA_BIN to a built `tacita`, or run `cargo xtask test`.", 2)
    user, group = os.geteuid(), os.getegid()
    flags = CLONE_NEWNET | (CLONE_NEWUSER if user else 0)
    if ctypes.CDLL(None, use_errno=True).unshare(flags) != 0:
        reason = os.strerror(ctypes.get_errno())
        pytest.exit(f"These tests need Linux network namespaces: {reason}.", 2)
    if user:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sh14x", b"lo", IFF_UP).ljust(40, b"\0"))
    os.environ["TACITA_TEST_NETWORK"] = str(NETWORK.readlink())


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """A user's machine, shared by the tests of one file: starting Hermes takes seconds."""
    from harness import World

    with World(tmp_path_factory.mktemp("world")) as world:
        yield world
