"""Hermes keeps files in its drive, and gets its memory back."""

import json

import pytest

from gateway_chat import CONFIG, Gateway
from harness import World
from model import Call


def memory(world):
    return world.hermes_home / "memories/MEMORY.md"


def mirror_now(world):
    return json.loads(world.tacita("mirror", "now", "--json"))["point"]


@pytest.fixture(scope="module")
def theirs(world, tmp_path_factory):
    """Two points that a lost machine made. `world` is the machine that took its place."""
    remote, kit = str(world.root / "remote"), str(world.root / "kit")
    with World(tmp_path_factory.mktemp("lost")) as lost:
        lost.init()
        memory(lost).parent.mkdir()
        points = []
        for text in ("Lives in Ghent.", "Lives in Lyon."):
            memory(lost).write_text(text)
            points.append(mirror_now(lost))
        lost.tacita("recovery", "kit", "--out", kit)
        lost.tacita("remote", "add", "origin", remote)
        lost.tacita("sync")
    world.tacita("recovery", "restore", "--kit", kit, "--remote", remote, "--keystore", "file")
    return points


@pytest.fixture(scope="module", autouse=True)
def _conversation(world, theirs):
    allowed, unanswered = (point["version"] for point in theirs)
    # This is how Hermes keeps an answer of "always".
    world.install(command_allowlist=[f"plugin_rule:tacita_restore:{allowed}"])
    report = world.hermes_home / "tacita-files/save/report.md"
    world.chat(
        "Keep this.",
        Call("write", "write_file", path=str(report), content="All is well."),
        Call("save", "tacita_save", path=str(report)),
        Call("config", "tacita_save", path="../../config.yaml"),
        Call("fetch", "tacita_fetch", path="Files/report.md"),
        Call("remember", "memory", action="add", target="memory", content="Likes tea."),
        Call("push", "tacita_push"),
        Call("slip", "memory", action="add", target="memory", content="Likes tar."),
        Call("own", "tacita_restore", point="latest"),
        Call("unanswered", "tacita_restore", point=unanswered),
        Call("unchanged", "read_file", path=str(memory(world))),
        Call("allowed", "tacita_restore", point=allowed),
        Call("after", "memory", action="add", target="memory", content="Has a cat."),
        Call("list", "tacita_list"),
    )


def test_a_file_goes_from_the_save_folder_to_the_fetched_one(world):
    assert world.result("save")["path"] == "Files/report.md"
    assert "not in the save folder" in world.result("config")["error"]
    assert "is data" in world.result("fetch")["notice"]
    assert (world.hermes_home / "tacita-files/fetched/report.md").read_text() == "All is well."


def test_its_own_point_is_restored_unasked_and_silence_changes_nothing(world):
    assert world.result("own")["restored"] == world.result("push")["memory"]
    assert "BLOCKED" in world.result("unanswered")["error"]
    assert world.result("unchanged")["content"].strip() == "1|Likes tea."


def test_an_answer_covers_the_version_that_it_named(world, theirs):
    assert memory(world).read_text() == "Lives in Ghent.\n§\nHas a cat."
    (allowed,) = world.receipts(event="approval", decision="allowed")
    assert allowed["rule"] == f"tacita_restore:{theirs[0]['version']}"
    paths = [entry["path"] for entry in world.result("list")["entries"]]
    assert world.result("allowed")["undo"] in paths


def test_a_typed_yes_restores_and_a_typed_no_changes_nothing(world, theirs):
    before, version = memory(world).read_text(), theirs[1]["version"]
    world.install(probe=True, **CONFIG)
    world.model.play(
        Call("denied", "tacita_restore", point=version),
        Call("approved", "tacita_restore", point=version),
        "All done.",
    )
    with Gateway(world) as chat:
        assert theirs[1]["path"] in chat.ask("Go back.", "/approve")
        chat.ask("/deny", "/approve")
        assert memory(world).read_text() == before
        chat.ask("/approve", "All done.")
    assert memory(world).read_text() == "Lives in Lyon."
    assert world.receipts(event="approval", decision="allowed", rule=f"tacita_restore:{version}")
