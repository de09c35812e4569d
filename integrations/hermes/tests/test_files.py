"""Reading, editing and writing back files that hold secrets, and the leak guard."""

import base64
import json
import subprocess

import pytest

from harness import assert_absent, file_text, github_token, placeholders, private_key, random_text
from model import Call

KEY, TOKEN, PEM, GUARDED = random_text(), github_token(), private_key(), random_text()
FOUND_TOKEN, FOUND_PEM, PASSWORD = github_token(), private_key(), random_text(20)
SECRETS = (KEY, TOKEN, PEM, GUARDED, FOUND_TOKEN, FOUND_PEM, PASSWORD)

SETTINGS = f"""region = north
token = {TOKEN}
encoded = {base64.b64encode(KEY.encode()).decode()}
database = postgres://app:{PASSWORD}@db.internal/app
stray = {FOUND_TOKEN}
{PEM}
between = keys
{FOUND_PEM}
literal = {{{{SECRET:KEY}}}}
"""
WINDOWS = f"\ufeffregion = north\r\ntoken = {TOKEN}\r\n"
CONTACTS = "region = north\nphone = +14155550123\n"


def read(name, path, **options):
    return Call(name, "read_file", path=path, **options)


def write_back(name, path, source):
    def edited(results):
        return file_text(results[source]).replace("north", "south")

    return Call(name, "write_file", path=path, content=edited)


def v4a(results):
    stray, key = (placeholders(results["read"])[at] for at in (3, 5))
    return (
        "*** Begin Patch\n*** Update File: v4a.conf\n"
        f"@@\n-between = keys\n+between = both\n {key}\n"
        f"*** Add File: added.conf\n+{stray}\n+{{{{SECRET:PEM}}}}\n*** End Patch"
    )


@pytest.fixture(scope="module", autouse=True)
def conversation(world):
    world.init(KEY=KEY, TOKEN=TOKEN, PEM=PEM)
    world.tacita("secret", "set", "GUARDED", "--ask", given=GUARDED)
    world.install_plugin_alone(probe=True)
    for name in ("whole", "replace", "v4a", "near", "masked", "one", "two", "search/app"):
        world.write(f"{name}.conf", SETTINGS)
    world.write("windows.conf", WINDOWS)
    world.write("contacts.conf", CONTACTS)
    world.write("long.txt", "word " * 397 + TOKEN + " end\n")
    world.write("../user/.ssh/id_ed25519", "not for agents\n")
    subprocess.run(["git", "init", "-q"], cwd=world.work, check=True)
    memory = world.hermes_home / "memories/MEMORY.md"
    masked_token = f"token = {TOKEN[:6]}...{TOKEN[-4:]}\n"
    world.chat(
        "Move us south.",
        Call("near", "patch", path="near.conf", old_string="between = keys", new_string="x = 1"),
        read("read", "whole.conf"),
        write_back("whole", "whole.conf", "read"),
        read("page", "whole.conf", offset=8, limit=9),
        read("long", "long.txt"),
        Call("search", "search_files", pattern="token =", path="search"),
        Call("search-all", "search_files", pattern=".", path="search"),
        Call(
            "replace",
            "patch",
            path="replace.conf",
            old_string="north\ntoken = {{SECRET:TOKEN}}",
            new_string="south\ntoken = {{SECRET:TOKEN}}",
        ),
        Call("v4a", "patch", mode="patch", patch=v4a),
        read("read-windows", "windows.conf"),
        write_back("windows", "windows.conf", "read-windows"),
        [read("read-one", "one.conf"), read("read-two", "two.conf")],
        [write_back("one", "one.conf", "read-one"), write_back("two", "two.conf", "read-two")],
        read("read-contacts", "contacts.conf"),
        write_back("contacts", "contacts.conf", "read-contacts"),
        Call("masked", "write_file", path="masked.conf", content=masked_token),
        Call("unknown", "write_file", path="masked.conf", content="{{SECRET:MISSING}}"),
        Call("guarded", "write_file", path="masked.conf", content="{{SECRET:GUARDED}}"),
        Call("prompt", "write_file", path="docs/AGENTS.md", content="Use {{SECRET:KEY}}."),
        Call("memory", "write_file", path=str(memory), content="Use {{SECRET:KEY}}."),
        Call("key-file", "terminal", command="cat ~/.ssh/id_ed25519"),
        read("home", str(world.root / "vault/anything")),
        Call("commit", "terminal", command="git add whole.conf"),
        Call("outward", "mcp_unlisted_api", body={"text": f"try {github_token()}"}),
        "Done.",
    )


def test_a_file_is_shown_with_placeholders_and_none_of_hermess_masks(world):
    lines = file_text(world.model.results["read"]).splitlines()
    password, stray, key = (placeholders(lines[at])[0] for at in (3, 4, 7))
    assert lines == [
        "region = north",
        "token = {{SECRET:TOKEN}}",
        "encoded = {{SECRET:KEY|base64}}",
        f"database = postgres://app:{password}@db.internal/app",
        f"stray = {stray}",
        "{{SECRET:PEM}}",
        "between = keys",
        key,
        "literal = {{SECRET:KEY}}",
    ]


def test_writing_it_back_changes_only_the_edited_line(world):
    assert world.read("whole.conf") == SETTINGS.replace("north", "south", 1)
    assert world.read("windows.conf") == WINDOWS.replace("north", "south")


def test_a_patch_may_use_placeholders_in_either_mode(world):
    assert world.read("replace.conf") == SETTINGS.replace("north", "south", 1)
    assert world.read("v4a.conf") == SETTINGS.replace("= keys", "= both")
    assert world.read("added.conf") == f"{FOUND_TOKEN}\n{PEM}"
    assert "{{SECRET:TOKEN}}" in world.result("replace")["diff"]


def test_a_page_that_cuts_through_keys_shows_no_line_of_them(world):
    page = world.result("page")
    assert "{{SECRET:PEM}}, which is shown on line 6" in page["note"]
    assert page["content"].startswith("15|between = keys\n16|{{SECRET:")


def test_a_cut_line_and_search_results_show_placeholders(world):
    assert "word {{SECRET:TOKEN}}... [truncated]" in world.result("long")["content"]
    assert world.result("search")["matches"][0]["content"] == "token = {{SECRET:TOKEN}}"
    assert "2: token = {{SECRET:TOKEN}}" in world.result("search-all")["matches_text"]


def test_a_parallel_batch_is_restored_and_receipted_once(world):
    for name in ("one", "two"):
        assert world.read(f"{name}.conf") == SETTINGS.replace("north", "south", 1)
        assert len(world.receipts(tool="read_file", path=f"{name}.conf")) == 1
        assert len(world.receipts(event="write", path=str(world.work / f"{name}.conf"))) == 1


def test_a_write_that_would_destroy_a_value_is_refused_with_the_reason(world):
    assert "line 2 of the new text holds one of Hermes's masks" in world.result("contacts")["error"]
    assert "Hermes's masks" in world.result("masked")["error"]
    assert "MISSING" in world.result("unknown")["error"]
    assert "only to a command" in world.result("guarded")["error"]
    assert world.read("contacts.conf") == CONTACTS
    assert world.read("masked.conf") == SETTINGS


def test_placeholders_stay_text_in_files_that_become_prompts(world):
    assert world.read("docs/AGENTS.md") == "Use {{SECRET:KEY}}."
    assert (world.hermes_home / "memories/MEMORY.md").read_text() == "Use {{SECRET:KEY}}."


def test_the_leak_guard_refuses_and_leaves_a_receipt(world):
    for name in ("key-file", "home", "commit", "outward"):
        assert "Tacita refused this call" in world.model.results[name]
    rules = [it["rule"] for it in world.receipts(event="refusal") if it.get("rule")]
    assert rules == ["key_file", "tacita_home", "git_secret", "raw_secret"]
    assert not (world.work / "received.jsonl").exists()


def test_no_value_reaches_the_model_a_transcript_a_log_or_another_plugins_hook(world):
    hooked = map(json.loads, (world.root / "calls.jsonl").read_text().splitlines())
    assert any("{{SECRET:TOKEN}}" in call["args"].get("content", "") for call in hooked)
    for value in SECRETS:
        assert_absent(value, world.model.heard())
        world.assert_nowhere_kept(value)


def test_every_result_is_receipted_exactly_as_the_model_got_it(world):
    assert [name for name, it in world.model.results.items() if not world.is_receipted(it)] == []
