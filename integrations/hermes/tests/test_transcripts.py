"""`doctor --scrub` on a database that Hermes made, and goes on to use."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from harness import PATIENCE, World, assert_absent, random_text

TYPED, DELETED, CALLED = random_text(40), random_text(40), random_text(40)
OPEN = "import json, os, sys; from hermes_state import SessionDB; db = SessionDB()\n"
# It ends as a crash does, which leaves the write-ahead log in place.
TALK = """
typed, deleted, called = json.load(sys.stdin)
for session in ("kept", "gone"):
    db.create_session(session, "cli")
db.set_session_title("kept", f"about {typed}")
db.append_message("kept", "user", f"deploy the lighthouse with {typed}")
db.append_message("kept", "user", [{"type": "text", "text": f"again:\\n{typed}"}])
call = {"function": {"name": "terminal", "arguments": json.dumps({"command": f"up {called}"})}}
db.append_message("kept", "assistant", "padding " * 3000, tool_calls=[call])
db.append_message("gone", "user", "filler " * 3000 + deleted)
db.delete_session("gone")
os._exit(0)
"""
RESUME = """
added = db.append_message("kept", "user", "a windmill next")
found = [len(db.search_messages(word)) for word in ("lighthouse", "windmill")]
print(json.dumps([added, found, db.get_messages("kept")]))
"""


@pytest.fixture
def world(tmp_path):
    with World(tmp_path) as world:
        world.init(TYPED=TYPED, DELETED=DELETED, CALLED=CALLED)
        in_hermes(world, TALK, json.dumps([TYPED, DELETED, CALLED]))
        yield world


def in_hermes(world, code, given=""):
    command = [sys.executable, "-c", OPEN + code]
    options = {"env": world.environment, "text": True, "timeout": PATIENCE}
    return subprocess.check_output(command, input=given, **options)


def test_the_database_loses_every_value_and_nothing_else(world):
    database = world.hermes_home / "state.db"
    database.chmod(0o640)
    assert database.with_name("state.db-wal").stat().st_size > 0
    assert "state.db (CALLED, DELETED, TYPED)" in world.tacita("doctor")

    report = json.loads(world.tacita("doctor", "--scrub", "--yes", "--json"))
    assert [it["path"] for it in report["scrubbed"]] == [str(database)]
    assert database.stat().st_mode & 0o777 == 0o640
    for path in filter(lambda path: path.is_file(), world.root.rglob("*")):
        # The search index holds words in lower case.
        for value in (TYPED, DELETED, CALLED):
            assert_absent(value.lower(), path.read_bytes().decode("latin-1").lower(), path)

    with closing(sqlite3.connect(database)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert db.execute("PRAGMA journal_mode").fetchall() == [("wal",)]
        search = "SELECT count(*) FROM messages_fts_trigram(?)"
        assert db.execute(search, ["ghthous"]).fetchall() == [(1,)]
        assert db.execute(search, [TYPED[:8]]).fetchall() == [(0,)]

    added, found, messages = json.loads(in_hermes(world, RESUME))
    assert (added, found) == (5, [1, 1])
    assert messages[0]["content"] == "deploy the lighthouse with {{SECRET:TYPED}}"
    assert messages[1]["content"] == [{"type": "text", "text": "again:\n{{SECRET:TYPED}}"}]
    arguments = messages[2]["tool_calls"][0]["function"]["arguments"]
    assert json.loads(arguments) == {"command": "up {{SECRET:CALLED}}"}


def test_it_is_searched_but_not_scrubbed_while_hermes_has_it_open(world):
    command = [sys.executable, "-c", OPEN + "print(flush=True); sys.stdin.read()"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=world.environment, **pipes) as hermes:
        hermes.stdout.readline()
        ran = world.run_tacita("doctor", "--scrub", "--yes")
        assert ran.returncode == 3
        assert f"Hermes is running (process {hermes.pid})" in ran.stderr
        assert "TYPED" in world.tacita("doctor")
