"""The plugin's only download. `test_shipping.py` has the one that succeeds."""

import shutil
from pathlib import Path

from release import Release


def test_a_release_is_fetched_only_when_asked_and_only_unchanged(world):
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

    world.write("released", "#!/bin/sh\n")
    (world.work / "share").mkdir()
    with Release(world.work / "released", world.work / "share", world.work) as release:
        shutil.copy(release.pins, plugin)
        status, text = hermes("status")
        assert status == 3 and "hermes tacita bootstrap" in text and not release.asked

        # In gzip's time stamp, so that the archive would still unpack.
        archive = release.archive.read_bytes()
        release.archive.write_bytes(archive[:5] + bytes([archive[5] ^ 1]) + archive[6:])
        status, text = hermes("bootstrap")
        assert status == 1 and "checksum" in text and not fetched.exists()
        assert len(release.asked) == 1
