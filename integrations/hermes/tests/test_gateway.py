"""`/secret`, pasted secrets and approvals, through a running gateway."""

import json
import threading

import pytest

from gateway_chat import CONFIG, Gateway
from harness import assert_absent, github_token, placeholders, private_key, random_text, wait_for
from model import Call

KEY, GUARDED = random_text(), random_text()
APPROVAL = "/approve"


@pytest.fixture(scope="module")
def chat(world):
    world.init(KEY=KEY)
    world.tacita("secret", "set", "GUARDED", "--ask", given=GUARDED)
    world.tacita("config", "set", "secret_senders", "probe:ann")
    world.install_plugin_alone(probe=True, **CONFIG)
    with Gateway(world) as chat:
        yield chat


def stored(world, name):
    world.tacita("run", "--shell", f"printf %s '{{{{SECRET:{name}}}}}' > revealed")
    return world.read("revealed")


def names(world):
    return {it["name"] for it in json.loads(world.tacita("secret", "list", "--json"))["secrets"]}


def assert_never_left(world, *values):
    for value in values:
        assert_absent(value, world.model.heard())
        world.assert_nowhere_kept(value)


def test_a_secret_is_set_listed_shown_and_removed(world, chat):
    value = f"{random_text(12)} — {random_text(12)}"
    assert "Delete the message" in chat.ask(f"/secret set ONE {value}", "Stored ONE")
    assert stored(world, "ONE") == value
    assert "{{SECRET:ONE}}" in chat.ask("/secret list", "Keystore: file")
    assert chat.ask("/secret show-placeholder ONE", "SECRET") == "`{{SECRET:ONE}}`"
    chat.ask("/secret rm ONE", "Removed ONE")
    assert "ONE" not in names(world)
    assert world.receipts(event="secret_set", sender="probe:ann", secrets=["ONE"])
    assert_never_left(world, value)


def test_the_value_may_be_the_next_message_and_have_many_lines(world, chat):
    value = private_key()
    chat.ask("/secret set PEM", "next message")
    chat.ask(value, "Stored PEM")
    assert stored(world, "PEM") == value
    assert_never_left(world, value)


def test_a_mistyped_command_goes_no_further(world, chat):
    value = random_text()
    chat.ask(f"/secret sett NAME {value}", "Usage")
    chat.ask(f"/secret set 9/{value} NAME", "Nothing was changed")
    assert_never_left(world, value)


def test_nothing_is_stored_for_a_stranger_or_a_sender_who_is_not_named(world, chat):
    value, pasted = random_text(), github_token()
    chat.say(f"here is {pasted}", sender="eve")
    chat.say(f"/secret set EVE {value}", sender="mallory")
    log = world.hermes_home / "logs/gateway.log"
    wait_for(lambda: log.read_text().count("Unauthorized user") == 2)
    assert "probe:bob" in chat.ask(f"/secret set BOB {value}", "may not", sender="bob")
    chat.ask("/secret rm KEY", "may not", sender="bob")
    world.model.play("Hello.")
    chat.ask("Hello?", "Hello.", sender="bob")
    assert not names(world) & {"EVE", "BOB"} and "KEY" in names(world)
    assert json.loads(world.tacita("status", "--json"))["captured"] == 0
    assert_never_left(world, value, pasted)


def test_a_pasted_token_becomes_a_placeholder_that_works(world, chat):
    pasted = github_token()

    def use(_):
        [placeholder] = placeholders(world.model.turns[-1]["messages"][-1]["content"])[:1]
        return f"printf %s {placeholder} > pasted"

    world.model.play(Call("paste", "terminal", command=use), "Used it.")
    chat.ask(f"Log in with {pasted}", "Used it.")
    assert world.read("pasted") == pasted
    assert world.receipts(event="message", sender="probe:ann")
    assert_never_left(world, pasted)


def test_secrets_are_taken_while_the_agent_is_busy(world, chat):
    inline, following, refused, pasted = random_text(), private_key(), random_text(), github_token()
    thinking, release = threading.Event(), threading.Event()
    world.model.play(thinking.set, release.wait, "Finished.", "Finished.")
    chat.say("Take your time.")
    wait_for(thinking.is_set)
    try:
        chat.ask(f"/secret set INLINE {inline}", "Stored INLINE")
        chat.say("/secret set FOLLOWING")
        chat.ask(following, "Stored FOLLOWING")
        chat.ask(f"/secret set PATH {refused}", "Nothing was changed")
        assert not any("Finished" in it["text"] for it in chat.sent())
        chat.ask(f"And use {pasted}", "Finished.")
    finally:
        release.set()
    wait_for(world.model.steps.empty)
    assert (stored(world, "INLINE"), stored(world, "FOLLOWING")) == (inline, following)
    assert "And use {{SECRET:" in world.model.heard()
    assert_never_left(world, inline, following, refused, pasted)


def test_an_approval_covers_one_program_and_no_other(world, chat):
    world.model.play(
        Call("first", "tacita_run", command="printenv KEY > first"),
        Call("again", "tacita_run", command="printenv KEY > again"),
        Call("other", "tacita_run", command="printenv KEY | tee other"),
        Call("ask", "terminal", command="G={{SECRET:GUARDED}} printenv G > guarded"),
        "All done.",
    )
    assert "printenv KEY > first" in chat.ask("Go ahead.", APPROVAL, sender="bob")
    assert "tee other" in chat.ask("/approve session", APPROVAL, sender="bob")
    assert "Let printenv have GUARDED?" in chat.ask("/deny", APPROVAL, sender="bob")
    chat.ask("/approve", "All done.", sender="bob")
    assert world.read("first") == world.read("again") == KEY + "\n"
    assert not (world.work / "other").exists()
    assert world.read("guarded") == GUARDED + "\n"
    assert world.receipts(event="approval", decision="allowed", rule="tacita_run:printenv")
    assert_never_left(world, KEY, GUARDED)


def test_slash_tacita_runs_the_command_of_that_name(chat):
    assert "file" in chat.ask("/tacita", "eystore")
    assert "doctor" in chat.ask("/tacita nonsense", "Usage")
    chat.ask("/tacita guide how do I make a recovery kit?", "docs/recovery.md")
    chat.ask("/tacita quickstart", "{{SECRET:")
