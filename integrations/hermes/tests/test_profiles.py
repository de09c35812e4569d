"""A named profile: an agent of its own, limited to one project, with a remote terminal."""

import json
import subprocess
import sys

import pytest

from harness import assert_absent, random_text
from model import Call

SHOP, OTHER, PROVIDER = random_text(), random_text(), random_text()

# Hermes 0.19 accepts a secret source and never calls it, so this does what later versions do.
APPLY_SOURCES = """
import json, pathlib
from agent.secret_sources.registry import apply_all
from hermes_cli.config import load_config
from hermes_cli.plugins import discover_plugins
discover_plugins()
environment = {}
apply_all(load_config()["secrets"], pathlib.Path(), environment)
print(json.dumps(environment))
"""


@pytest.fixture(scope="module", autouse=True)
def profile(world):
    world.hermes_home /= "profiles/work"
    world.environment["HERMES_HOME"] = str(world.hermes_home)
    world.init()
    world.tacita("secret", "set", "KEY", "--project", "other", given=OTHER)
    world.tacita("project", "link", "shop")
    world.tacita("secret", "set", "KEY", given=SHOP)
    world.tacita("secret", "set", "OPENROUTER_API_KEY", given=PROVIDER)
    world.tacita("config", "set", "projects", "shop", "--for", "hermes-work")
    world.install_plugin_alone()


def test_a_profile_uses_its_own_projects_and_every_project_is_masked(world):
    world.write("other.txt", OTHER)
    world.chat(
        "Go.",
        Call("own", "terminal", command="printf %s {{SECRET:KEY}} > own"),
        Call("foreign", "terminal", command="printf %s {{SECRET:other/KEY}} > foreign"),
        Call("seen", "terminal", command="cat other.txt"),
        "Done.",
    )
    assert world.read("own") == SHOP
    assert "other/KEY" in world.result("foreign")["error"]
    assert not (world.work / "foreign").exists()
    assert world.result("seen")["output"] == "{{SECRET:other/KEY}}"
    assert {it["agent"] for it in world.receipts(event="model_request")} == {"hermes-work"}


def test_the_secret_source_supplies_only_hermess_own_keys(world):
    command = [sys.executable, "-c", APPLY_SOURCES]
    printed = subprocess.check_output(command, cwd=world.work, env=world.environment)
    assert json.loads(printed) == {"OPENROUTER_API_KEY": PROVIDER}


def test_a_remote_backend_gets_no_value_and_a_typed_command_stores_none(world):
    value = random_text()
    # Nothing listens there: the calls are refused before Hermes would connect.
    world.install_plugin_alone(
        terminal={"backend": "ssh", "ssh_host": "127.0.0.1", "ssh_user": "nobody"}
    )
    world.chat(
        f"Note this.\n/secret set LATE {value}",
        Call("command", "terminal", command="echo {{SECRET:KEY}}"),
        Call("run", "tacita_run", command="true"),
        Call("write", "write_file", path="remote", content="{{SECRET:KEY}}"),
        "Done.",
    )
    for name in ("command", "run", "write"):
        assert "terminal backend is ssh" in world.result(name)["error"]
    assert_absent(value, json.dumps(world.model.turns))
    assert "LATE" not in world.tacita("secret", "list")
