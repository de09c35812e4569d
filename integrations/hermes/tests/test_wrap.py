"""A whole Hermes inside `tacita wrap`."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from harness import HERMES, assert_absent, file_text, random_text
from model import Call, Handler

KEY, MODEL_KEY = random_text(), random_text()


class Provider(Handler):
    """Answers only a caller that has the key."""

    def do_POST(self):
        if self.headers["Authorization"] == f"Bearer {MODEL_KEY}":
            super().do_POST()
        else:
            self.send_error(401)


class Api(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.heard.append(self.headers["Authorization"])
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"welcome")

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def api():
    with HTTPServer(("127.0.0.1", 0), Api) as server:
        server.heard = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def chat(world, api):
    """One conversation, whose results the tests look at."""
    host = f"127.0.0.1:{api.server_port}"
    world.init()
    world.tacita("secret", "set", "KEY", "--host", host, given=KEY)
    (world.hermes_home / ".env").write_text(f"MODEL_KEY={MODEL_KEY}\n")
    world.tacita("secret", "import", str(world.hermes_home / ".env"))
    (world.root / "user/diary").write_text("dear diary")
    world.model.RequestHandlerClass = Provider
    model = {"provider": "custom", "default": "scripted", "base_url": world.model.url}
    model |= {"api_key": "${MODEL_KEY}", "context_length": 1_000_000}
    world.install(model=model, approvals={"mode": "off"})

    def terminal(name, command):
        return Call(name, "terminal", command=command)

    world.model.play(
        terminal("call", f"curl -s -H 'Authorization: Bearer {{{{SECRET:KEY}}}}' http://{host}/"),
        terminal("look", f"(env; cat $HERMES_HOME/.env ~/diary {world.root}/vault/*) > loot"),
        terminal("tamper", "cd $HERMES_HOME; touch plugins/tacita/x || mv plugins moved"),
        terminal("plant", "cd $HERMES_HOME; mkdir -p tacita-bin; touch tacita-bin/tacita"),
        Call("write", "write_file", path=str(world.work / "app.ini"), content="{{SECRET:KEY}}"),
        Call("read", "read_file", path=str(world.work / "app.ini")),
        Call("code", "execute_code", code="import hermes_tools as t; print(t.terminal('echo hi'))"),
        Call("run", "tacita_run", command="echo ${#KEY}", workdir=str(world.work)),
        Call("names", "tacita_secrets"),
        Call("guide", "tacita_guide", question="what is the sandbox?"),
        Call("note", "memory", action="add", target="memory", content="The sky is green."),
        "All done.",
    )
    ran = world.run_tacita("wrap", "--", HERMES, "chat", "-Q", "-q", "Go.")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert world.model.steps.empty(), ran.stdout + ran.stderr
    return ran


def test_hermes_answers_and_keeps_its_home(world, chat):
    assert "All done." in chat.stdout
    assert "The sky is green." in (world.hermes_home / "memories/MEMORY.md").read_text()
    assert "hi" in world.result("code")["output"]


def test_a_command_reaches_the_bound_host_with_the_value(world, api, chat):
    assert world.result("call")["output"] == "welcome"
    assert api.heard == [f"Bearer {KEY}"]


def test_nothing_inside_holds_a_value(world, chat):
    loot = world.read("loot")
    assert loot.count("MODEL_KEY={{SECRET:MODEL_KEY}}") == 2
    assert "dear diary" not in loot
    for value in KEY, MODEL_KEY:
        assert_absent(value, loot + world.model.heard() + chat.stdout + chat.stderr)
    assert (world.hermes_home / ".env").read_text() == f"MODEL_KEY={MODEL_KEY}\n"


def test_placeholders_stay_text(world, chat):
    assert world.read("app.ini") == file_text(world.model.results["read"]) == "{{SECRET:KEY}}"
    assert world.result("run")["stdout"] == f"{len('{{SECRET:KEY}}')}\n"


def test_the_plugin_works_and_cannot_be_changed(world, chat):
    assert [it["name"] for it in world.result("names")["secrets"]] == ["KEY", "MODEL_KEY"]
    assert "docs/wrap.md" in [card["source"] for card in world.result("guide")["cards"]]
    assert world.result("tamper")["exit_code"] != 0
    assert not (world.hermes_home / "plugins/tacita/x").exists()
    assert not (world.hermes_home / "tacita-bin/tacita").exists()
    for event in "wrap_started", "model_request", "tool_result", "secret_used", "wrap_ended":
        assert world.receipts(event=event, agent="hermes"), event
