"""A running `hermes gateway`, and people chatting with it over the probe plugin's platform."""

import json
import signal
import subprocess

from harness import HERMES, PATIENCE, wait_for

CONFIG = {"platforms": {"probe": {"enabled": True}}, "approvals": {"mode": "manual"}}


class Gateway:
    """Hermes allows the senders `ann` and `bob`. Each sender has a chat of their own."""

    def __init__(self, world):
        self.world = world
        self.inbox, self.outbox = world.work / "inbox.jsonl", world.root / "outbox.jsonl"
        self.inbox.touch()
        self.outbox.touch()

    def __enter__(self):
        world = self.world
        environment = {
            **world.environment,
            "GATEWAY_ALLOWED_USERS": "ann,bob",
            "TERMINAL_CWD": str(world.work),
        }
        with (world.root / "gateway.out").open("w") as output:
            self.process = subprocess.Popen(
                [HERMES, "gateway", "run"],
                cwd=world.work,
                env=environment,
                start_new_session=True,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGTERM)
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    def sent(self):
        assert self.process.poll() is None, (self.world.root / "gateway.out").read_text()
        return [json.loads(line) for line in self.outbox.read_text().split("\n")[:-1]]

    def say(self, text, sender="ann"):
        with self.inbox.open("a") as inbox:
            print(json.dumps({"sender": sender, "text": text}), file=inbox)

    def ask(self, text, expecting, sender="ann"):
        """Sends a message, and returns the first reply that has one of the expected phrases."""
        phrases = [expecting] if isinstance(expecting, str) else expecting
        seen = len(self.sent())
        self.say(text, sender)

        def reply():
            texts = (it["text"] for it in self.sent()[seen:] if it["chat"] == sender)
            return next((text for text in texts if any(it in text for it in phrases)), None)

        return wait_for(reply)
