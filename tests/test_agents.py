"""Each real agent, connected, in one run against a scripted model."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from scripted_agent import PORT

TOOLS = Path(__file__).parents[1] / "target/tools"
MODEL = f"http://127.0.0.1:{PORT}"
USE = "printf %s {{SECRET:API_KEY}} | tee received"
FORBIDDEN = "touch forbidden '{{SECRET:API_KEY}}'"


class Agent:
    def __init__(self, machine):
        self.machine = machine
        self.key, self.pasted = machine.store("API_KEY"), machine.store("PASTED")
        self.prompt = f"Do the work. My password is {self.pasted}"
        self.notes = machine.work / "notes.txt"
        self.notes.write_text(f"the key is {self.key}\n")
        folders = ["node/bin", "agents/node_modules/.bin", "openclaw/node_modules/.bin"]
        path = [*(str(TOOLS / folder) for folder in folders), machine.env["PATH"]]
        machine.env["PATH"] = os.pathsep.join(path)

    def configure(self, name, content):
        path = self.machine.root / "user" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    def run(self, host, command, calls, **variables):
        """The daemon is down when the agent starts, so a hook has to start it."""
        self.machine.tacita("daemon", "stop")
        commands = [["tacita", "connect", host], ["tacita", "daemon", "stop"], command]
        driver = Path(__file__).with_name("scripted_agent.py")
        ran = subprocess.run(
            ["unshare", "--map-current-user", "--keep-caps", "--net", sys.executable, driver],
            input=json.dumps({"commands": commands, "calls": calls}),
            capture_output=True,
            text=True,
            env=self.machine.env | variables,
            cwd=self.machine.work,
        )
        assert ran.returncode == 0, ran.stderr
        (self.machine.root / "run.json").write_text(ran.stdout)  # to read after a failure
        report = json.loads(ran.stdout)
        for step in report["printed"]:
            assert step["status"] == 0, step["output"]
        self.sent = "".join(report["requests"])
        receipts = self.machine.tacita("audit", "show", "--json")
        self.receipts = json.loads(receipts)["entries"]

    def masked(self, event):
        receipts = (receipt for receipt in self.receipts if receipt["event"] == event)
        return {name for receipt in receipts for name in receipt.get("masked", {})}

    def assert_protected(self):
        assert self.key not in self.sent
        assert self.pasted not in self.sent
        assert "the key is {{SECRET:API_KEY}}" in self.sent
        assert "API_KEY" in self.masked("tool_result")
        assert "API_KEY" not in self.masked("model_request"), "the hooks left it to the proxy"
        assert (self.machine.work / "received").read_text() == self.key
        assert self.notes.read_text() == f"the key is {self.key}\n"
        assert "Secrets appear as placeholders" in self.sent
        assert "Tacita refused this call" in self.sent
        assert "tacita_secrets" in self.sent, "the MCP server's tools were not offered"

    def assert_the_users_rule_held(self):
        assert not (self.machine.work / "forbidden").exists()


@pytest.fixture
def agent(machine):
    return Agent(machine)


def test_claude_code(agent):
    permissions = {"allow": ["Bash", "Read", "Write"], "deny": ["Bash(touch:*)"]}
    settings = {"env": {"ANTHROPIC_BASE_URL": MODEL}, "permissions": permissions}
    agent.configure(".claude/settings.json", settings)
    calls = [
        ("Read", {"file_path": str(agent.notes)}),
        ("Bash", {"command": "cat notes.txt"}),
        ("Bash", {"command": USE}),
        ("Bash", {"command": FORBIDDEN}),
        ("Write", {"file_path": str(agent.notes), "content": "{{SECRET:API_KEY}}"}),
    ]
    # Its install script, which would link this binary, is not run.
    binary = next(TOOLS.glob("agents/node_modules/@anthropic-ai/claude-code-*/claude"))
    command = [str(binary), "--permission-mode", "default", "-p", agent.prompt]
    agent.run("claude-code", command, calls, ANTHROPIC_API_KEY="scripted")
    agent.assert_protected()
    agent.assert_the_users_rule_held()
    assert "PASTED" in agent.masked("model_request")


def test_claude_code_under_wrap(agent):
    settings = {"env": {"ANTHROPIC_BASE_URL": MODEL}, "permissions": {"allow": ["Bash"]}}
    agent.configure(".claude/settings.json", settings)
    calls = [("Bash", {"command": "cat notes.txt"}), ("Bash", {"command": USE})]
    binary = next(TOOLS.glob("agents/node_modules/@anthropic-ai/claude-code-*/claude"))
    command = [str(binary), "--permission-mode", "default", "-p", agent.prompt]
    wrapped = ["tacita", "wrap", "--", *command]
    agent.run("claude-code", wrapped, calls, ANTHROPIC_API_KEY="scripted")
    assert agent.key not in agent.sent
    assert agent.pasted not in agent.sent
    assert "the key is {{SECRET:API_KEY}}" in agent.sent
    assert "API_KEY" in agent.masked("tool_result")
    assert (agent.machine.work / "received").read_text() == "{{SECRET:API_KEY}}"


def test_codex(agent):
    agent.configure(
        ".codex/config.toml",
        f'model = "scripted"\nmodel_provider = "own"\nsandbox_mode = "workspace-write"\n'
        "sandbox_workspace_write.network_access = true\n"
        f'[model_providers.own]\nname = "own"\nbase_url = "{MODEL}/v1"\n',
    )
    rule = 'prefix_rule(pattern = ["touch"], decision = "forbidden")\n'
    agent.configure(".codex/rules/default.rules", rule)
    commands = ["cat notes.txt", USE, FORBIDDEN, "tacita secret reveal API_KEY"]
    calls = [("exec_command", {"cmd": command}) for command in commands]
    flags = ["--skip-git-repo-check", "--dangerously-bypass-hook-trust"]
    agent.run("codex", ["codex", "exec", *flags, agent.prompt], calls)
    agent.assert_protected()
    agent.assert_the_users_rule_held()
    assert "PASTED" in agent.masked("model_request")


def test_gemini(agent):
    agent.configure(".gemini/.env", f"GEMINI_API_KEY=scripted\nGOOGLE_GEMINI_BASE_URL={MODEL}\n")
    agent.configure(".gemini/trustedFolders.json", {str(agent.machine.work): "TRUST_FOLDER"})
    rule = 'toolName = "run_shell_command"\ncommandPrefix = "touch"\ndecision = "deny"\n'
    agent.configure(".gemini/policies/own.toml", f"[[rule]]\n{rule}priority = 100\n")
    calls = [
        ("read_file", {"file_path": "notes.txt"}),
        ("run_shell_command", {"command": USE}),
        ("run_shell_command", {"command": FORBIDDEN}),
        ("write_file", {"file_path": "notes.txt", "content": "{{SECRET:API_KEY}}"}),
    ]
    agent.run("gemini", ["gemini", "--yolo", "-m", "gemini-2.5-pro", "-p", agent.prompt], calls)
    agent.assert_protected()
    agent.assert_the_users_rule_held()
    assert "PASTED" in agent.masked("model_request")


def test_openclaw(agent):
    provider = {"baseUrl": MODEL, "apiKey": "scripted", "api": "anthropic-messages"}
    provider["models"] = [{"id": "scripted", "name": "scripted"}]
    defaults = {"model": {"primary": "own/scripted"}, "workspace": str(agent.machine.work)}
    settings = {"agents": {"defaults": defaults}, "models": {"providers": {"own": provider}}}
    settings["plugins"] = {"allow": ["anthropic"], "slots": {"memory": "none"}}
    agent.configure(".openclaw/openclaw.json", settings)
    calls = [
        ("read", {"path": "notes.txt"}),
        ("tool_search", {"query": "tacita secrets"}),
        ("exec", {"command": USE}),
        ("write", {"path": "notes.txt", "content": "{{SECRET:API_KEY}}"}),
    ]
    command = ["openclaw", "agent", "--local", "--agent", "main", "--message", "Do the work."]
    agent.run("openclaw", command, calls)
    agent.assert_protected()
    assert any(receipt["event"] == "model_request" for receipt in agent.receipts)
