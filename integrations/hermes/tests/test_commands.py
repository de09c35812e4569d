"""Placeholders in commands, and what commands print. One conversation serves every test here."""

import json
import re

import pytest

from harness import assert_absent, github_token, placeholders, random_text
from model import Call

KEY, TOKEN, GUARDED, FOUND = random_text(), github_token(), random_text(), github_token()
AWKWARD = "".join(random_text(4) + sign for sign in "'\" $`\\&;\n") + random_text(4)
SAVE = '#!/bin/sh\nprintf %s "$2" > "$1"\nprintf "saved %s\\n" "$2"\n'


def shell(name, command, **options):
    return Call(name, "terminal", command=command, **options)


def waited(name, started):
    def session(results):
        return re.search("proc_[0-9a-f]+", results[started])[0]

    return Call(name, "process", action="wait", session_id=session, timeout=60)


@pytest.fixture(scope="module")
def printed(world):
    world.init(KEY=KEY, TOKEN=TOKEN, AWKWARD=AWKWARD)
    world.tacita("secret", "set", "GUARDED", "--ask", given=GUARDED)
    world.tacita("config", "set", "unattended_programs", "printenv")
    world.tacita("config", "set", "placeholder_tools", "listed_api")
    world.tacita("config", "set", "disabled_tools", "tacita_doctor")
    world.install_plugin_alone(probe=True, approvals={"timeout": 1, "deny": ["touch forbidden*"]})
    world.write("save", SAVE)
    world.write("build/old", "")
    world.write("found.txt", f"left over: {FOUND}\n")
    world.write("stored.txt", f"token {TOKEN}\n")
    world.write("header.txt", f"Authorization: Bearer {TOKEN}\n")
    world.write("big.txt", ("filler text " * 8 + "\n") * 300 + KEY + "\n")
    # Hermes keeps the first 20,000 or so of these characters, and so cuts one of the copies.
    world.write("cut.txt", f"{KEY} " * 3000)
    world.write("AGENTS.md", f"Deploy with {KEY}.\n")
    nested = {"list": [{"header": "Bearer {{SECRET:KEY}}"}]}
    return world.chat(
        f"Use {TOKEN}, please.",
        shell("single", "./save single '{{SECRET:AWKWARD}}'"),
        shell("double", './save double "<{{SECRET:AWKWARD}}>"'),
        shell("arguments", "X={{SECRET:KEY}} cat /proc/{$$,$PPID}/cmdline > arguments; true"),
        shell("started", "./save background {{SECRET:TOKEN}}", background=True),
        waited("background", "started"),
        shell("unknown", "touch unknown {{SECRET:MISSING}}"),
        # Hermes blocks this form outright; were it to run, it would only print its usage.
        shell("hardline", "X={{SECRET:KEY}} touch hardline; reboot --help"),
        shell("denied", "touch forbidden {{SECRET:KEY}}"),
        shell("flagged", "rm -r build && ./save flagged {{SECRET:KEY}}"),
        shell("at-the-end", "X={{SECRET:KEY}} cp found.txt config.yaml"),
        shell("header", "cat header.txt"),
        shell("found", "cat found.txt"),
        shell("reuse", lambda results: f"./save reuse {placeholders(results['found'])[0]}"),
        shell("guarded", "./save guarded {{SECRET:GUARDED}}"),
        Call(
            "code", "execute_code", code="print(open('big.txt').read(), open('stored.txt').read())"
        ),
        shell("cut", "cat cut.txt"),
        shell("plain-started", "cat stored.txt", background=True),
        waited("plain-background", "plain-started"),
        lambda: world.tacita("daemon", "stop"),
        shell("moved", "mkdir sub && cd sub && ../save moved {{SECRET:KEY}} && false"),
        shell("where", "pwd"),
        Call("run", "tacita_run", command="printenv KEY > ran; printenv TOKEN"),
        Call("unapproved", "tacita_run", command="printenv KEY | tee unapproved"),
        Call("run-hardline", "tacita_run", command="printenv mkfs > run-hardline"),
        Call("listed", "listed_api", body=nested),
        Call("unlisted", "mcp_unlisted_api", body=nested),
        Call("status", "tacita_status"),
        Call("secrets", "tacita_secrets"),
        Call("redact", "tacita_redact", text=f"a {KEY} b"),
        Call("audit", "tacita_audit", limit=3),
        Call("doctor", "tacita_doctor"),
        f"It was {KEY}.",
    )


pytestmark = pytest.mark.usefixtures("printed")


def test_a_command_gets_the_value_in_any_quoting(world):
    assert world.read("single") == AWKWARD
    assert world.read("double") == f"<{AWKWARD}>"
    assert world.result("single")["output"] == "saved {{SECRET:AWKWARD}}"


def test_a_background_command_gets_the_value(world):
    assert world.read("background") == TOKEN
    assert "saved {{SECRET:TOKEN}}" in world.result("background")["output"]


def test_no_value_is_in_the_arguments_of_a_wrapping_process(world):
    arguments = (world.work / "arguments").read_text(errors="replace")
    assert "{{SECRET:KEY}}" in arguments
    assert_absent(KEY, arguments)


def test_an_unknown_placeholder_is_named_and_nothing_runs(world):
    assert "MISSING" in world.result("unknown")["error"]
    assert not (world.work / "unknown").exists()


def test_hermes_still_blocks_what_it_never_allows(world):
    assert "hardline" in world.result("hardline")["error"]
    assert "hardline" in world.result("run-hardline")["error"]
    assert "approvals.deny" in world.result("denied")["error"]
    for name in ("hardline", "forbidden", "sub/run-hardline"):
        assert not (world.work / name).exists()


def test_the_approving_model_judges_the_command_with_its_placeholders(world):
    asked = json.dumps(world.model.asides)
    assert "rm -r build && ./save flagged {{SECRET:KEY}}" in asked
    assert "cp found.txt config.yaml" in asked
    assert world.read("flagged") == KEY


def test_a_change_of_folder_lasts_across_a_restart_of_the_daemon(world):
    assert world.result("moved")["exit_code"] == 1
    assert world.result("where")["output"] == str(world.work / "sub")
    assert world.read("sub/moved") == KEY


def test_a_placeholder_survives_hermes_masking_a_header(world):
    assert world.result("header")["output"] == "Authorization: Bearer {{SECRET:TOKEN}}"


def test_a_stored_token_that_hermes_shortened_becomes_its_placeholder(world):
    for name in ("code", "plain-background"):
        assert "token {{SECRET:TOKEN}}" in world.result(name)["output"]


def test_no_half_of_a_value_is_left_where_hermes_cut_a_long_output(world):
    head, tail = re.split(r"\.\.\. \[OUTPUT TRUNCATED.*", world.result("cut")["output"])
    assert set(head.split() + tail.split()) == {"{{SECRET:KEY}}"}


def test_a_detected_token_resolves_in_a_later_command(world):
    assert world.read("reuse") == FOUND


def test_with_nobody_to_approve_only_unattended_programs_run(world):
    assert world.read("sub/ran") == KEY + "\n"
    assert world.result("run")["stdout"] == "{{SECRET:TOKEN}}\n"
    for name, file in (("guarded", "guarded"), ("unapproved", "sub/unapproved")):
        assert "BLOCKED" in world.result(name)["error"]
        assert not (world.work / file).exists()
    asked = world.receipts(event="approval", decision="requested")
    assert [it["programs"] for it in asked] == [["./save"], ["tee"]]


def test_only_a_listed_tool_gets_values(world):
    listed, unlisted = map(json.loads, world.read("received.jsonl").splitlines())
    assert listed == {"body": {"list": [{"header": f"Bearer {KEY}"}]}}
    assert unlisted == {"body": {"list": [{"header": "Bearer {{SECRET:KEY}}"}]}}
    assert world.result("listed") == {"echo": unlisted}


def test_tacitas_own_tools_answer(world):
    assert world.result("status")["keystore"] == "file"
    names = {secret["name"] for secret in world.result("secrets")["secrets"]}
    assert names == {"AWKWARD", "GUARDED", "KEY", "TOKEN"}
    assert world.result("redact")["text"] == "a {{SECRET:KEY}} b"
    assert len(world.result("audit")["entries"]) == 3
    assert "turned off" in world.result("doctor")["error"]


def test_typed_text_prompt_files_long_results_and_the_reply_are_scrubbed(world, printed):
    first = json.dumps(world.model.turns[0]["messages"])
    assert "Use {{SECRET:TOKEN}}, please." in first
    assert "Deploy with {{SECRET:KEY}}." in first
    assert first.count("Tacita keeps secrets from you") == 1
    assert "{{SECRET:KEY}}" in world.result("code")["output"]
    assert "It was {{SECRET:KEY}}." in printed


def test_no_value_reaches_a_model(world):
    for value in (KEY, TOKEN, AWKWARD, GUARDED, FOUND):
        assert_absent(value, json.dumps(world.model.turns))
    # What was typed can reach the call for a title, which no plugin sees.
    for value in (KEY, AWKWARD, GUARDED, FOUND):
        assert_absent(value, world.model.heard())


def test_values_that_only_commands_had_are_kept_nowhere(world):
    for value in (AWKWARD, GUARDED, FOUND):
        world.assert_nowhere_kept(value)


def test_every_result_is_receipted_exactly_as_the_model_got_it(world):
    assert [name for name, it in world.model.results.items() if not world.is_receipted(it)] == []
    assert not world.is_receipted(world.model.results["single"] + " ")
    world.tacita("audit", "verify")


def test_finished_commands_are_receipted(world):
    assert world.receipts(event="command", agent="hermes", programs=["cat"], exit=0)
    assert world.receipts(event="command", agent="hermes", secrets=["KEY"], exit=1)
