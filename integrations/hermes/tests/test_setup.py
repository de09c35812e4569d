"""A machine with no home joins an owner, from a chat and from Hermes's command line."""

import json
import re
import textwrap

import pytest

from gateway_chat import CONFIG, Gateway
from harness import World, assert_absent, wait_for


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    with World(tmp_path_factory.mktemp("owner")) as owner:
        owner.init()
        owner.tacita("remote", "add", "origin", "remote")
        yield owner


def invite(owner, name):
    return json.loads(owner.tacita("member", "add", name, "--json"))["code"]


def secret_part(code):
    """The rest of a code is the owner's fingerprint and the remote's address."""
    return code[70:95]


def test_a_chat_is_told_each_step_and_the_model_never_sees_the_code(world, owner):
    world.install_plugin_alone(probe=True, **CONFIG)
    (world.hermes_home / "memories").mkdir(exist_ok=True)
    (world.hermes_home / "memories/MEMORY.md").write_text("likes tea")
    code = invite(owner, "scout")
    with Gateway(world) as chat:
        chat.say(f"/tacita setup {code}", sender="eve")
        chat.ask(f"here it is: {code}", "the agent did not get it")
        chat.ask(f"/tacita setup {code[:60]}", "cut short")
        asked = chat.ask(f"/Tacita setup {textwrap.fill(code.upper(), 50)}", "Asked to join")
        number = re.search(r"\d{4}-\d{4}-\d{4}", asked)[0]
        owner.tacita("member", "approve", "scout", "--number", number)
        told = wait_for(lambda: [it for it in chat.sent() if "Enrolled as" in it["text"]])[0]
    assert told["chat"] == "ann"
    for step in ("has approved", "first check has passed", "first copy of the memory"):
        assert step in told["text"]
    owner.tacita("sync")
    assert "Memory Mirror" in owner.tacita("mirror", "list", "--for", "scout")

    again = world.hermes("tacita", "setup", code)
    assert again.returncode == 0
    assert "Enrolled as the agent scout" in again.stdout
    for spelling in (code, code.upper()):
        assert_absent(secret_part(spelling), world.model.heard())
        world.assert_nowhere_kept(secret_part(spelling))
