"""A release, made by the real packager and published on loopback."""

import functools
import os
import platform
import subprocess
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import BINARY

PACKAGER = os.environ.get("TACITA_PACKAGER") or str(Path(BINARY).with_name("tacita-packager"))
TARGET = f"{platform.machine()}-unknown-linux-gnu"


def packager(*arguments):
    ran = subprocess.run([PACKAGER, *arguments], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()


class Release(ThreadingHTTPServer):
    def __init__(self, binary, share, folder, *flags):
        self.files, self.asked = folder / "dist", []
        super().__init__(("127.0.0.1", 0), functools.partial(_Files, directory=self.files))
        key, url = folder / "key", f"http://127.0.0.1:{self.server_port}"
        self.fingerprint = packager("new-key", key)
        packager("package", *flags, key, url, share, self.files, f"{TARGET}={binary}")
        (self.archive,), (self.wheel,) = self.files.glob("*.tar.gz"), self.files.glob("*.whl")
        self.pins = self.files / "release.json"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Files(SimpleHTTPRequestHandler):
    def log_request(self, *_):
        self.server.asked.append(self.path)
