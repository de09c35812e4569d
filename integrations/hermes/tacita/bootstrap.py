"""`hermes tacita bootstrap`: fetches the one release of `tacita` that `release.json` pins.

This is the plugin's only download, and only that command reaches it.
"""

import hashlib
import io
import json
import os
import platform
import sys
import tarfile
import tempfile
import urllib.request
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple

from .link import Link, TacitaError

# The binary comes last: it looks for its manifest as soon as it runs.
FILES = {"tacita.manifest": 0o644, "tacita": 0o755}
SECONDS = 60
BUILD_IT = "Build it from Tacita's repository, as its README says."


class Pin(NamedTuple):
    version: str
    url: str
    size: int
    sha256: str


class Refusal(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def bootstrap(link: Link) -> tuple[int, str]:
    """The exit status, and what to tell the owner."""
    place = link.fetched_binary()
    try:
        if (found := link.binary()) != str(place):
            return 0, f"Tacita is installed already, as {found}. Nothing was downloaded."
    except TacitaError:
        pass
    try:
        pin = _pin()
        _install(_download(pin), f"tacita-{pin.version}-{target()}/bin", place.parent)
    except Refusal as refusal:
        return refusal.status, str(refusal)
    except OSError as error:
        return 3, f"Cannot write to {place.parent}: {error.strerror or error}."
    return 0, (
        f"Installed Tacita {pin.version} as {place}. Its checksum is the pinned one.\n"
        "Put that folder on your PATH. Run `tacita init` if this machine has no home yet, and "
        "then `tacita hermes install`."
    )


def target() -> str:
    """This platform, as Rust names it."""
    machine = {"arm64": "aarch64"}.get(platform.machine(), platform.machine())
    if sys.platform == "darwin":
        return f"{machine}-apple-darwin"
    library = "gnu" if platform.libc_ver()[0] == "glibc" else "musl"
    return f"{machine}-unknown-{sys.platform}-{library}"


def _pin() -> Pin:
    try:
        release = json.loads(Path(__file__).with_name("release.json").read_bytes())
        if target() not in release["archives"]:
            raise Refusal(
                3, f"Tacita {release['version']} has no binary for {target()}. {BUILD_IT}"
            )
        archive = release["archives"][target()]
        return Pin(release["version"], str(archive["url"]), int(archive["size"]), archive["sha256"])
    except FileNotFoundError:
        unpublished = "No release of Tacita is published for this plugin, so there is none to fetch"
        raise Refusal(3, f"{unpublished}. {BUILD_IT}") from None
    except (KeyError, OSError, TypeError, ValueError):
        raise Refusal(2, "The plugin's release.json is damaged. Install it again.") from None


def _download(pin: Pin) -> bytes:
    """Nothing is unpacked or written before the checksum holds."""
    print(f"Downloading {pin.url} ({pin.size / 1e6:.1f} MB)", file=sys.stderr)
    try:
        with urllib.request.urlopen(pin.url, timeout=SECONDS) as response:
            archive: bytes = response.read(pin.size + 1)
    except (HTTPException, OSError, ValueError) as error:
        raise Refusal(3, f"Cannot download {pin.url}: {error}. Try again later.") from None
    if hashlib.sha256(archive).hexdigest() != pin.sha256:
        raise Refusal(
            1,
            "The download does not have the checksum pinned in the plugin, so nothing was "
            "installed. It was damaged or altered: try again, from another network if you can.",
        )
    return archive


def _install(archive: bytes, programs: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (
        tarfile.open(fileobj=io.BytesIO(archive)) as files,
        tempfile.TemporaryDirectory(dir=folder) as drafts,
    ):
        for name, mode in FILES.items():
            member = f"{programs}/{name}"
            if member not in files.getnames() or not (content := files.extractfile(member)):
                raise Refusal(1, f"The pinned archive has no {name}. {BUILD_IT}")
            with Path(drafts, name).open("wb") as draft:
                draft.write(content.read())
                draft.flush()
                os.fchmod(draft.fileno(), mode)
                os.fsync(draft.fileno())
        for name in FILES:
            Path(drafts, name).replace(folder / name)
