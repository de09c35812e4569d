"""After a lost disk, a kit and a remote bring the same agent back."""

import json
import shutil
import sqlite3
from contextlib import closing

from harness import World, assert_absent, random_text

SKILL = "---\nname: tides\ndescription: Reads the tide tables of {}.\n---\n\nLook them up.\n"


def test_the_same_agent_works_on_a_new_machine(tmp_path):
    key, harbour, fact, said = random_text(), "Port Isaac", "Kittiwake", "the quay"
    kit, remote = str(tmp_path / "kit.txt"), str(tmp_path / "remote")
    with World(tmp_path / "machine") as world:
        world.init(STRIPE=key)
        world.tacita("recovery", "kit", "--out", kit)
        world.tacita("remote", "add", "disk", remote)
        world.install("--conversations")
        for name, text in {
            "skills/tides/SKILL.md": SKILL.format(harbour),
            "memories/MEMORY.md": f"The boat is named {fact}.",
        }.items():
            (world.hermes_home / name).parent.mkdir(parents=True, exist_ok=True)
            (world.hermes_home / name).write_text(text)
        made = world.hermes("cron", "create", "every 2h", "Check the tide", "--name", "tide")
        assert made.returncode == 0, made.stdout + made.stderr
        world.chat(f"Hello from {said}")
        world.tacita("hermes", "snapshot")
        world.tacita("sync")
        world.tacita("daemon", "stop")
        for lost in ("vault", "user"):
            shutil.rmtree(world.root / lost)
        world.hermes_home = world.root / "elsewhere/agent"
        world.environment["HERMES_HOME"] = str(world.hermes_home)

        world.tacita("recovery", "restore", "--kit", kit, "--remote", remote, "--keystore", "file")
        world.tacita("hermes", "restore")

        jobs = json.loads((world.hermes_home / "cron/jobs.json").read_text())["jobs"]
        assert [job["name"] for job in jobs] == ["tide"]
        with closing(sqlite3.connect(world.hermes_home / "state.db")) as database:
            assert said in str(database.execute("SELECT content FROM messages").fetchall())

        world.model.turns.clear()
        world.chat(f"My key is {key}")
        sent = world.model.heard()
        assert all(part in sent for part in (harbour, fact, "tacita_run"))
        assert "{{SECRET:STRIPE}}" in sent
        assert_absent(key, sent)
        assert world.receipts(event="model_request")
