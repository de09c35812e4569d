"""The plugin as a catalog installs it, with no binary, fetches a release from a file server."""

import functools
import json
import shutil
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from harness import BINARY

PACKAGER = str(Path(BINARY).with_name("tacita-packager"))
TARGETS = ("x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu")


@pytest.fixture
def server(world):
    asked = []

    class Files(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    handler = functools.partial(Files, directory=world.work / "dist")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as files:
        threading.Thread(target=files.serve_forever).start()
        yield f"http://127.0.0.1:{files.server_port}", asked
        files.shutdown()


def test_a_release_is_fetched_only_when_asked_and_only_unchanged(world, server):
    url, asked = server
    plugin, fetched = world.hermes_home / "plugins/tacita", world.hermes_home / "tacita-bin"
    left_out = shutil.ignore_patterns("release.json", "__pycache__")
    shutil.copytree(Path(__file__).parents[1] / "tacita", plugin, ignore=left_out)
    (world.hermes_home / "config.yaml").write_text("plugins: {enabled: [tacita]}\n")
    assert shutil.which("tacita", path="/usr/bin:/bin") is None

    def hermes(*words):
        ran = world.hermes("tacita", *words, PATH="/usr/bin:/bin")
        return ran.returncode, ran.stdout

    status, text = hermes("bootstrap")
    assert status == 3 and "No release of Tacita is published" in text

    # Small, so that packing is quick. It runs the real program.
    world.write("released", f'#!/bin/sh\nexec "{BINARY}" "$@"\n')
    binaries = [f"{target}=released" for target in TARGETS]
    for arguments in (["new-key", "key"], ["package", "key", url, "dist", *binaries]):
        subprocess.run([PACKAGER, *arguments], cwd=world.work, check=True)
    shutil.copy(world.work / "dist/release.json", plugin)
    status, text = hermes("status")
    assert status == 3 and "hermes tacita bootstrap" in text and not asked

    archives = {path: path.read_bytes() for path in (world.work / "dist").glob("*.tar.gz")}
    for path, archive in archives.items():
        # In gzip's time stamp, so that the archive would still unpack.
        path.write_bytes(archive[:5] + bytes([archive[5] ^ 1]) + archive[6:])
    status, text = hermes("bootstrap")
    assert status == 1 and "checksum" in text and not fetched.exists()

    for path, archive in archives.items():
        path.write_bytes(archive)
    version = json.loads((plugin / "release.json").read_text())["version"]
    status, text = hermes("bootstrap")
    assert status == 0 and f"Installed Tacita {version}" in text
    assert sorted(path.name for path in fetched.iterdir()) == ["tacita", "tacita.manifest"]
    assert "tacita init" in hermes("status")[1]
    assert len(asked) == 2
