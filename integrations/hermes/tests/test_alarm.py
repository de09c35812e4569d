"""A backup that fails is noticed when Hermes starts, and told once; the agent can drill one."""

import itertools
import json

from gateway_chat import CONFIG, Gateway
from harness import random_text, wait_for
from model import Call

ALARM = "a backup has failed"


def test_the_owner_is_told_once_for_each_outage(world):
    remote, unplugged = world.root / "remote", world.root / "unplugged"
    world.init(KEY=random_text())
    world.write("private.txt", "the owner's")
    world.tacita("drive", "save", "private.txt")
    world.tacita("recovery", "kit", "--out", "kit.txt")
    world.tacita("remote", "add", "disk", str(remote))
    world.install_plugin_alone(probe=True, **CONFIG)
    world.tacita("sync")
    remote.rename(unplugged)

    # Hermes can drop a message that follows its answer too closely, so the senders take turns.
    senders = itertools.cycle(["bob", "ann"])

    def reply(*steps):
        world.model.play(*steps)
        return chat.ask("How is it going?", steps[-1], next(senders))

    with Gateway(world) as chat:
        # Nobody syncs: the start of Hermes alone has the remote looked at.
        wait_for(lambda: json.loads(world.tacita("status", "--json"))["state"] != "in step")
        assert chat.ask("/tacita status", "remote disk").startswith("behind")
        told = reply("First.")
        assert ALARM in told and "remote disk" in told and str(remote) not in told
        assert ALARM not in reply("Second.")

        unplugged.rename(remote)
        world.tacita("sync")
        assert ALARM not in reply(Call("drill", "tacita_recovery_drill"), "Drilled.")
        remote.rename(unplugged)
        assert world.run_tacita("sync").returncode != 0
        assert ALARM in reply("Third.")

    drilled = world.result("drill")
    assert drilled["verified"] and drilled["drive_files"] == 1
    assert [line["path"] for line in drilled["manifest"]] == ["secrets/KEY"]
