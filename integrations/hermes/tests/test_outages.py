"""Hermes before `tacita init`, with a locked home, and with no program. One process sees all."""

import json
import shutil

import pytest

import harness
from harness import assert_absent, file_text, github_token, placeholders, random_text
from model import Call

KEY, FOUND = random_text(), github_token()
SETTINGS = f"region = north\ntoken = {FOUND}\n"


@pytest.fixture(scope="module")
def printed(world):
    world.install_plugin_alone()
    world.write("app.conf", SETTINGS)
    world.write("key.txt", KEY)
    passphrase = world.root / "passphrase"

    def set_up_with_a_passphrase():
        passphrase.write_text(random_text())
        world.environment["TACITA_UNLOCK_FILE"] = str(passphrase)
        world.tacita("init", "--keystore", "passphrase")
        world.tacita("secret", "set", "KEY", given=KEY)

    def south(results):
        return file_text(results["read"]).replace("north", "south")

    def use(results):
        return f"touch early {placeholders(results['read'])[0]}"

    return world.chat(
        "Have a look.",
        Call("cat", "terminal", command="cat app.conf"),
        Call("read", "read_file", path="app.conf"),
        Call("write", "write_file", path="app.conf", content=south),
        Call("early", "terminal", command=use),
        Call("guide", "tacita_guide", question="how do I make a recovery kit?"),
        set_up_with_a_passphrase,
        Call("later", "terminal", command="cat key.txt"),
        # Hermes was started without the passphrase, so the plugin cannot start the daemon again.
        lambda: world.tacita("daemon", "stop"),
        Call("locked", "terminal", command="touch locked; cat key.txt"),
    )


pytestmark = pytest.mark.usefixtures("printed")


def test_before_init_tokens_are_masked_by_shape_and_work_goes_on(world):
    [placeholder] = placeholders(world.result("cat")["output"])
    assert placeholders(world.model.results["read"]) == [placeholder]
    assert world.read("app.conf") == SETTINGS.replace("north", "south")
    assert "tacita init" in world.result("early")["error"]
    assert not (world.work / "early").exists()
    assert_absent(FOUND, world.model.heard())


def test_before_init_the_guide_answers(world):
    assert "docs/recovery.md" in [card["source"] for card in world.result("guide")["cards"]]


def test_a_home_made_meanwhile_is_used_at_once(world):
    assert world.result("later")["output"] == "{{SECRET:KEY}}"


def test_with_the_home_locked_nothing_runs_and_all_text_is_withheld(world, printed):
    assert not (world.work / "locked").exists()
    notices = [it["messages"] for it in world.model.asides if len(it["messages"]) == 1]
    assert notices[0][0]["content"].startswith("[Tacita withheld this text:")
    assert "Tacita withheld" in printed and "TACITA_UNLOCK_FILE" in printed
    assert_absent(KEY, world.model.heard())


def test_the_program_is_found_in_order_and_its_absence_is_explained(world):
    def named(name):
        world.write(name, f'#!/bin/sh\necho "{name} $1 ${{PROVIDER_KEY-unset}}"\nexit 7\n')
        return str(world.work / name)

    ran = world.hermes("tacita", "doctor", TACITA_BIN=named("variable"), PROVIDER_KEY=KEY)
    assert (ran.returncode, ran.stdout) == (7, "variable doctor unset\n")

    receipt = world.hermes_home / "plugins/tacita/installed.json"
    receipt.write_text(json.dumps({**json.loads(receipt.read_text()), "binary": "/nowhere"}))
    assert shutil.which("tacita", path="/usr/bin:/bin") is None
    ran = world.hermes("tacita", PATH="/usr/bin:/bin")
    assert ran.returncode == 3 and "`tacita` program was not found" in ran.stdout

    settings = {"enabled": [], "entries": {"tacita": {"settings": {"binary_path": named("set")}}}}
    world.install_plugin_alone(plugins=settings)
    assert world.hermes("tacita", TACITA_BIN=harness.BINARY).stdout == "set status unset\n"
