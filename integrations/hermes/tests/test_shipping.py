"""Each way to install Tacita, on a machine that has nothing else of it.

`cargo xtask shipping` sets TACITA_SHIPPING. Without it nothing is compressed, and only the longest
way ends in a conversation.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from harness import BINARY, World, assert_absent, random_text
from model import Call
from release import TARGET, Release, packager

IS_WHOLE = "TACITA_SHIPPING" in os.environ
PLUGIN = "integrations/hermes/tacita"
REPOSITORY = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    packager("share", BINARY, folder / "share", TARGET)
    with Release(BINARY, folder / "share", folder, *([] if IS_WHOLE else ["--quick"])) as release:
        yield release
    shutil.rmtree(folder)


@pytest.fixture
def world(tmp_path):
    with World(tmp_path) as world:
        assert shutil.which("tacita", path="/usr/bin:/bin") is None
        world.environment["PATH"] = "/usr/bin:/bin"
        world.configure()
        yield world
    shutil.rmtree(tmp_path)


def put_on_path(world, folder):
    world.binary = str(folder / "tacita")
    world.environment["PATH"] = f"{folder}:/usr/bin:/bin"


def check_prefix(world, release, prefix):
    """The program is the signed one, and has its pages, its manual and its licences."""
    put_on_path(world, prefix / "bin")
    manifest = prefix / "bin/tacita.manifest"
    assert "genuine" in packager("verify", release.fingerprint, manifest, world.binary)
    assert "tacita hermes install --snapshots" in world.shell("man tacita hermes")
    completions = prefix / "share/bash-completion/completions/tacita"
    assert "_tacita" in world.shell(f"source {completions} && complete -p tacita")
    notices = (prefix / "share/doc/tacita/THIRD-PARTY-NOTICES").read_text()
    assert all(f"\n{name} v" in notices for name in ("rustls", "sqlite-wasm-rs", "react"))

    serve = [world.binary, "ui", "--no-open"]
    with subprocess.Popen(serve, env=world.environment, stdout=subprocess.PIPE, text=True) as ui:
        try:
            top = re.match(r"http://[^/]+/", ui.stdout.readline())[0]
            index = urllib.request.urlopen(top).read().decode()
            assert urllib.request.urlopen(top + re.search(r'src="\./(.+?)"', index)[1]).read()
        finally:
            ui.terminate()


def check_quickstart(world):
    assert "API_KEY={{SECRET:API_KEY}}" in world.shell("tacita quickstart")


def check_protection(world):
    """The README's commands, and then a model that uses a key, reads it, and is told it."""
    key = random_text()
    world.write("keys.env", f"KEY={key}\n")
    world.init()
    world.tacita("secret", "import", "keys.env")
    report = json.loads(world.tacita("hermes", "install", "--json"))
    assert [route["upstream"] for route in report["routes"]] == [
        world.model.url.removesuffix("/v1")
    ]

    command = "printf %s '{{SECRET:KEY}}' > received; cat received; echo; base64 received"
    world.chat(f"my key is {key}", Call("use", "terminal", command=command), "Done.")
    assert world.read("received") == key
    assert world.result("use")["output"].split() == ["{{SECRET:KEY}}", "{{SECRET:KEY|base64}}"]
    assert_absent(key, world.model.heard())
    assert "installed and enabled" in world.run_tacita("doctor").stdout
    world.tacita("audit", "verify")
    return report


def test_from_an_archive(world, release):
    world.shell(f"mkdir ~/.local && tar -xzf {release.archive} -C ~/.local --strip-components=1")
    check_prefix(world, release, world.root / "user/.local")
    check_quickstart(world)
    if IS_WHOLE:
        check_protection(world)


def test_from_a_wheel(world, release):
    venv = world.root / "venv"
    world.shell(f"{sys.executable} -m venv --without-pip {venv}")
    pip = f"{sys.executable} -m pip --python {venv}/bin/python"
    world.shell(f"{pip} install --no-index {release.wheel}")
    check_prefix(world, release, venv)
    check_quickstart(world)
    if IS_WHOLE:
        check_protection(world)


def test_from_hermes(world, release):
    """As from its catalog: the commit that has the release's pins, and no program yet."""
    source = world.root / "source"
    left_out = shutil.ignore_patterns("__pycache__")
    shutil.copytree(REPOSITORY / PLUGIN, source / PLUGIN, ignore=left_out)
    shutil.copy(release.pins, source / PLUGIN)
    commit = "git -c user.name=test -c user.email= commit -qm Release"
    world.shell(f"cd {source} && git init -q && git add . && {commit}")

    installed = world.hermes("plugins", "install", "--enable", f"file://{source}#{PLUGIN}")
    assert installed.returncode == 0 and "hermes tacita bootstrap" in installed.stdout
    fetched = world.hermes("tacita", "bootstrap")
    assert fetched.returncode == 0 and "tacita hermes install" in fetched.stdout
    put_on_path(world, world.hermes_home / "tacita-bin")
    manifest = Path(world.binary).with_name("tacita.manifest")
    assert "genuine" in packager("verify", release.fingerprint, manifest, world.binary)
    check_quickstart(world)

    assert check_protection(world)["kept_by_hermes"]
    world.shell(f"diff -r -x __pycache__ {source / PLUGIN} $HERMES_HOME/plugins/tacita")


@pytest.mark.from_git
def test_from_git(world):
    """TACITA_BIN is what `cargo install --git` made."""
    put_on_path(world, Path(BINARY).parent)
    check_quickstart(world)
    check_protection(world)
