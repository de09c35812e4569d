"""`tacita_scan` tells the model where the secrets in its folder are, and no more."""

import json

import pytest

from harness import assert_absent, github_token, random_text
from model import Call

STORED, FOUND = random_text(), github_token()


@pytest.fixture(scope="module", autouse=True)
def _conversation(world):
    world.init(DEPLOY=STORED)
    world.install()
    world.write("app/main.py", f'\nCLIENT = "{FOUND}"\n')
    world.write("notes.md", f"we use {STORED}\n")
    world.write("../elsewhere/.env", f"KEY={FOUND}\n")
    (world.work / "way-out").symlink_to(world.root / "elsewhere")
    world.chat(
        "Check this folder.",
        Call("whole", "tacita_scan"),
        Call("part", "tacita_scan", path="app"),
        Call("above", "tacita_scan", path="../elsewhere"),
        Call("linked", "tacita_scan", path="way-out"),
    )


def places(result):
    return [(it["path"], it["line"], it["name"] or it["kind"]) for it in result["findings"]]


def test_findings_have_places_and_names_but_no_values(world):
    result = world.result("whole")
    assert places(result) == [("app/main.py", 2, "github"), ("notes.md", 1, "DEPLOY")]
    assert places(world.result("part")) == [("app/main.py", 2, "github")]
    for value in (STORED, FOUND):
        assert_absent(value, json.dumps(result))


@pytest.mark.parametrize("call", ["above", "linked"])
def test_nothing_outside_the_working_folder_is_read(world, call):
    assert "inside the working folder" in json.dumps(world.result(call))
