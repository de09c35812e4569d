"""Tests of the binary against other people's clients. Each has a home of its own."""

import os
import secrets
import subprocess
from pathlib import Path

import pytest


class Machine:
    def __init__(self, root):
        self.binary = os.environ["TACITA_BIN"]
        self.root = root
        self.work = root / "work"
        for folder in (self.work, root / "user"):
            folder.mkdir()
        self.env = {
            "PATH": f"{Path(self.binary).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(root / "user"),
            "TACITA_HOME": str(root / "home"),
            "LANG": "C.UTF-8",
        }

    def tacita(self, *arguments, stdin="", status=0):
        ran = subprocess.run(
            [self.binary, *arguments],
            input=stdin,
            capture_output=True,
            text=True,
            env=self.env,
            cwd=self.work,
            timeout=120,
        )
        assert ran.returncode == status, ran.stderr
        return ran.stdout

    def store(self, name, *flags):
        value = secrets.token_urlsafe(30)
        self.tacita("secret", "set", name, *flags, stdin=value)
        return value


@pytest.fixture
def machine(tmp_path):
    made = Machine(tmp_path)
    made.tacita("init", "--keystore", "file")
    yield made
    made.tacita("daemon", "stop")
