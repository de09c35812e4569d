"""The plugin's own contract, for what one Hermes with one provider cannot show."""

import importlib.util
import json
import re
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import pytest
import yaml

from harness import assert_absent, random_text

KEY = random_text()


@pytest.fixture(scope="module")
def plugin(world):
    """The installed plugin, loaded into this process."""
    world.init(KEY=KEY)
    world.install_plugin_alone()
    path = world.hermes_home / "plugins/tacita/__init__.py"
    spec = importlib.util.spec_from_file_location("tacita", path)
    with pytest.MonkeyPatch.context() as patch:
        for name in ("TACITA_BIN", "TACITA_HOME"):
            patch.delenv(name, raising=False)
        for name, value in world.environment.items():
            patch.setenv(name, value)
        patch.setitem(sys.modules, "tacita", module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        yield module


def registered(plugin):
    """A context that has every attribute, as later versions of Hermes do, once it was used."""
    ctx = Mock(profile_name="default", **{"get_config.return_value": None})
    plugin.register(ctx)
    return ctx


def sent(plugin, request, ctx=None):
    ctx = ctx or registered(plugin)
    middleware = dict(call.args for call in ctx.register_middleware.call_args_list)
    return middleware["llm_execution"](request=request, next_call=lambda scrubbed: scrubbed)


@pytest.mark.parametrize(
    ("command", "is_denied"),
    [
        ("git push {{SECRET:KEY}}", True),
        ("g\\it pu''sh x", True),
        ("'git' push x", True),
        ("git${IFS}push \\\nx", True),
        ("\uff47it push x", True),
        ("bash -lc 'git push x'", True),
        ("cat HOME/diary", True),
        ("git pull x", False),
        ("echo 'git push x", False),
    ],
)
def test_a_denied_command_is_recognised_as_hermes_would(plugin, monkeypatch, command, is_denied):
    from tools import approval

    rules, command = ["git push*", "cat ~/diary"], command.replace("HOME", str(Path.home()))
    monkeypatch.setattr(approval, "_get_approval_config", lambda: {"deny": rules})
    monkeypatch.setattr(plugin.host, "_configured", lambda *_: rules)
    assert bool(approval._match_user_deny_rule(command)) == is_denied
    assert bool(plugin.host.Host(None).deny_rule(command)) == is_denied


def test_all_that_is_registered_is_declared_and_nothing_is_started(plugin, monkeypatch):
    monkeypatch.setattr(plugin.link.subprocess, "run", Mock(side_effect=AssertionError))
    manifest = yaml.safe_load(Path(plugin.__file__).with_name("plugin.yaml").read_text())
    ctx = registered(plugin)

    def names(method):
        return {call.args[0] for call in method.call_args_list}

    assert names(ctx.register_tool) == set(manifest["provides_tools"])
    assert names(ctx.register_middleware) == set(manifest["provides_middleware"])
    assert names(ctx.register_hook) | {"pre_llm_call"} == set(manifest["provides_hooks"])
    assert len(ctx.register_system_prompt_section.call_args.args[1]) <= 4000
    for pattern in ctx.register_redaction_patterns.call_args.args[0]:
        assert re.compile(pattern) and pattern[:2].isalpha() and "|" not in pattern


@pytest.mark.parametrize(
    "shape",
    [
        lambda text: {"system": [{"type": "text", "text": text}], "messages": []},
        lambda text: {"instructions": text, "input": [{"arguments": json.dumps({text: text})}]},
        lambda text: {"modelId": "m", "messages": [{"role": "user", "content": [{"text": text}]}]},
    ],
    ids=["anthropic_messages", "codex_responses", "bedrock_converse"],
)
def test_a_request_keeps_all_but_its_secrets(plugin, shape):
    rest = {"timeout": object(), "top_p": float("inf"), "image": b"\xff", "seed": 2**70, 5: None}
    request = {**shape(KEY), **rest}
    assert sent(plugin, request) == {**shape("{{SECRET:KEY}}"), **rest}
    assert request == {**shape(KEY), **rest}


def test_a_large_request_is_scrubbed_whole(plugin):
    filler = "half a pair \ud800 of surrogates\n" * 100_000
    assert sent(plugin, {"input": filler + KEY})["input"].endswith("\n{{SECRET:KEY}}")


def test_a_request_nested_past_the_limit_is_withheld(plugin):
    request = KEY
    for _ in range(200):
        request = [request]
    safe = sent(plugin, {"model": "m", "input": request})
    assert safe["model"] == "m" and "128 levels" in safe["input"][0]["content"]
    assert_absent(KEY, json.dumps(safe))


def test_threads_get_their_own_answers_across_a_restart(plugin, world):
    ctx = registered(plugin)
    with ThreadPoolExecutor(8) as pool:
        for _ in range(2):
            answers = pool.map(lambda n: sent(plugin, {"input": f"{n} {KEY}"}, ctx), range(40))
            assert list(answers) == [{"input": f"{n} {{{{SECRET:KEY}}}}"} for n in range(40)]
            world.tacita("daemon", "stop")


def test_a_daemon_that_never_answers_does_not_hang_the_agent(plugin, world, monkeypatch):
    path = str(world.root / "mute")
    world.write("tacita", f"#!/bin/sh\necho '{json.dumps({'socket': path})}'\n")
    monkeypatch.setenv("TACITA_BIN", str(world.work / "tacita"))
    monkeypatch.setattr(plugin.link, "DEADLINE", 2)
    with socket.socket(socket.AF_UNIX) as mute:
        mute.bind(path)
        mute.listen()
        [notice] = sent(plugin, {"messages": [KEY]})["messages"]
    assert "withheld" in notice["content"] and "tacita doctor" in notice["content"]
