"""The tools that come with a chain stay out of sight without one, and can only ask."""

import json
import subprocess
from pathlib import Path

import pytest

from model import Call

ANVIL = Path(__file__).parents[3] / "target/tools/chain/anvil"
WALLET = "0x" + "12" * 20


@pytest.fixture
def node(world):
    command = [ANVIL, "--host", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=world.environment) as it:
        listening = next(line for line in it.stdout if line.startswith("Listening on"))
        yield f"http://{listening.split()[-1]}"
        it.kill()


def test_the_wallet_changes_only_when_the_owner_approves(world, node):
    world.init()
    world.install_plugin_alone()
    world.chat("Hello", "Hello.")
    offered = json.dumps(world.model.turns[-1]["tools"])
    assert "tacita_recall" in offered
    assert "tacita_set_wallet" not in offered

    world.tacita("chain", "set", "--rpc", node, "--chain-id", "31337")
    world.chat("Use my wallet", Call("ask", "tacita_set_wallet", address=WALLET), "Asked.")
    assert WALLET not in world.tacita("chain", "status")
    world.tacita("chain", "approve", world.result("ask")["request"], "--yes")
    assert WALLET in world.tacita("chain", "status")
