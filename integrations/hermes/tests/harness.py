"""A user's machine in a folder, with the real `tacita` and the real Hermes on it."""

import base64
import json
import os
import re
import secrets
import shutil
import string
import subprocess
import sys
import time
import zlib
from pathlib import Path

import yaml

from model import Model

BINARY = str(Path(os.environ["TACITA_BIN"]).absolute())
HERMES = str(Path(sys.executable).with_name("hermes"))
PATIENCE = 120  # seconds before a hang counts as a failure
ALPHABET = string.digits + string.ascii_uppercase + string.ascii_lowercase


def random_text(length=32):
    return "".join(secrets.choice(ALPHABET) for _ in range(length))


def github_token():
    """A shape that Hermes's own masking knows too."""
    body = random_text(30)
    checksum = zlib.crc32(body.encode())
    return "ghp" + "_" + body + "".join(ALPHABET[checksum // 62**n % 62] for n in range(5, -1, -1))


def private_key():
    lines = re.findall(".{1,64}", base64.b64encode(secrets.token_bytes(330)).decode())
    label = "PRIVATE" + " KEY"
    return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----"])


def assert_absent(value, text, where="the text"):
    """No 12 characters of the value in a row, plain or JSON-escaped."""
    for line in value.splitlines():
        for start in range(0 if line.startswith("-----") else max(len(line) - 11, 1)):
            piece = line[start : start + 12]
            leaked = piece in text or json.dumps(piece)[1:-1] in text
            assert not leaked, f"part of a secret is in {where}"


def parsed(result):
    """A tool's result, less any note that Hermes put after it."""
    return json.JSONDecoder().raw_decode(result)[0]


def file_text(result):
    """What `read_file` showed, without its line numbers."""
    return re.sub(r"(?m)^\d+\|", "", parsed(result)["content"])


def placeholders(text):
    return re.findall(r"\{\{SECRET:[^}]+\}\}", text)


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return outcome


class World:
    def __init__(self, root):
        self.root, self.work, self.hermes_home = root, root / "work", root / "user/.hermes"
        for folder in (self.work, self.hermes_home, root / "tmp"):
            folder.mkdir(parents=True)
        self.binary, self.model = BINARY, Model()
        self.environment = {
            "HERMES_HOME": str(self.hermes_home),
            "HOME": str(root / "user"),
            "LANG": "C.UTF-8",
            "PATH": os.environ["PATH"],
            "TMPDIR": str(root / "tmp"),
        }

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.model.shutdown()
        self.model.server_close()
        self.tacita("daemon", "stop")

    def run_tacita(self, *arguments, given=""):
        """Hermes is not told of this home: the plugin has to find it as it would for a user."""
        environment = {**self.environment, "TACITA_HOME": str(self.root / "vault")}
        return self._run([self.binary, *arguments], environment, given)

    def tacita(self, *arguments, given=""):
        ran = self.run_tacita(*arguments, given=given)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    def init(self, **stored):
        self.tacita("init", "--keystore", "file")
        for name, value in stored.items():
            self.tacita("secret", "set", name, given=value)

    def install_plugin_alone(self, **options):
        """With the proxy behind it, a test could not tell that the plugin had missed something."""
        self.install("--no-proxy", **options)

    def install(self, *flags, **config):
        self.configure(**config)
        self.tacita("hermes", "install", *flags)

    def configure(self, probe=False, **config):
        """`probe` adds a second plugin, which has a tool and a chat platform for tests to use."""
        model = {"provider": "custom", "default": "scripted", "base_url": self.model.url}
        config = {
            "model": {**model, "api_key": "none", "context_length": 1_000_000},
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
            "plugins": {"enabled": ["probe"] if probe else []},
            **config,
        }
        self.hermes_home.mkdir(parents=True, exist_ok=True)
        (self.hermes_home / "config.yaml").write_text(yaml.safe_dump(config))
        if probe:
            shutil.copytree(Path(__file__).with_name("probe"), self.hermes_home / "plugins/probe")
            self.environment["PROBE_FOLDER"] = str(self.root)

    def shell(self, script):
        ran = self._run(["bash", "-c", script], self.environment)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    def write(self, name, text):
        path = self.work / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        if text.startswith("#!"):
            path.chmod(0o755)

    def read(self, name):
        return (self.work / name).read_bytes().decode()

    def hermes(self, *arguments, **variables):
        return self._run([HERMES, *arguments], {**self.environment, **variables})

    def chat(self, prompt, *steps, **variables):
        """One Hermes process, whose model takes these steps. Returns what it printed."""
        self.model.play(*steps)
        ran = self.hermes("chat", "-Q", "-q", prompt, **variables)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        assert self.model.steps.empty(), ran.stdout + ran.stderr
        return ran.stdout

    def result(self, name):
        return parsed(self.model.results[name])

    def receipts(self, **wanted):
        entries = json.loads(self.tacita("audit", "show", "--json", "--limit", "5000"))["entries"]
        return [it for it in entries if all(it.get(key) == value for key, value in wanted.items())]

    def is_receipted(self, text):
        return self.run_tacita("audit", "check", "-", given=text).returncode == 0

    def assert_nowhere_kept(self, value):
        """Not in Hermes's transcripts, logs or temporary files, nor in what other plugins saw."""
        for path in self.root.rglob("*"):
            if path.is_file() and not path.is_relative_to(self.work):
                assert_absent(value, path.read_bytes().decode("latin-1"), path)

    def _run(self, command, environment, given=""):
        return subprocess.run(
            command,
            input=given,
            capture_output=True,
            cwd=self.work,
            env=environment,
            start_new_session=True,
            text=True,
            timeout=PATIENCE,
        )
