"""After `hermes install`, Hermes's own resolvers choose the same provider, by way of the proxy."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from harness import PATIENCE, World, random_text

MAIN = ["main", "alone compression", "beside compression"]
GROQ, OPENAI = "https://api.groq.com/openai/v1", "https://api.openai.com/v1"
OPENROUTER = "https://openrouter.ai/api/v1"

MAIN_MODELS = {
    "openrouter": ({"provider": "auto", "base_url": OPENROUTER}, "OPENROUTER_API_KEY"),
    "anthropic": ({"provider": "anthropic"}, "ANTHROPIC_API_KEY"),
    "deepseek": ({"provider": "deepseek"}, "DEEPSEEK_API_KEY"),
    "gemini": ({"provider": "gemini"}, "GEMINI_API_KEY"),
    "openai": ({"provider": "openai-api"}, "OPENAI_API_KEY"),
    "key implied by the host": ({"provider": "custom", "base_url": GROQ}, "GROQ_API_KEY"),
}

# Those that docs/proxy.md lists as not routed, and two whose URL Hermes picks by the key.
LEFT_OUT = ["azure-foundry", "copilot", "fireworks", "kimi-coding-cn", "minimax", "minimax-cn"]
LEFT_OUT += ["kimi-coding", "zai"]
LIST_PROVIDERS = """
import json
from hermes_cli.auth import PROVIDER_REGISTRY
from providers import list_providers
aliases = {it.name: it.aliases for it in list_providers()}
taking_keys = [it for it in PROVIDER_REGISTRY.values() if it.auth_type == "api_key"]
print(json.dumps({it.id: [it.api_key_env_vars[0], *aliases.get(it.id, ())] for it in taking_keys}))
"""


@pytest.fixture
def world(tmp_path):
    with World(tmp_path) as world:
        world.init()
        yield world


def resolved(world, calls):
    return ask_hermes(world, Path(__file__).with_name("resolved.py"), json.dumps(calls))


def ask_hermes(world, *arguments):
    command = [sys.executable, *arguments]
    ran = subprocess.run(
        command, capture_output=True, env=world.environment, text=True, timeout=PATIENCE
    )
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


def check(world, config, keys, calls):
    """Each call keeps its destination, protocol and key, and now goes by a route."""
    files = {
        world.hermes_home / "config.yaml": yaml.safe_dump(config),
        world.hermes_home / ".env": "".join(f"{key}={random_text()}\n" for key in keys),
    }
    for path, text in files.items():
        path.write_text(text)
    before = resolved(world, calls)
    # With OpenAI, only a task that is told the runtime uses Responses. A named provider tells all.
    before["alone compression"] = before["beside compression"]
    installed = json.loads(world.tacita("hermes", "install", "--json"))
    assert installed["bypasses"] == []
    assert "straight to" not in world.tacita("doctor")

    for call, (url, *rest) in resolved(world, calls).items():
        routes = [it for it in installed["routes"] if f"{url}/".startswith(f"{it['url']}/")]
        assert routes, f"{call} goes to {url}"
        destination = routes[0]["upstream"] + url.removeprefix(routes[0]["url"])
        assert [destination.rstrip("/"), *rest] == [before[call][0].rstrip("/"), *before[call][1:]]

    world.tacita("hermes", "uninstall")
    assert {path: path.read_text() for path in files} == files


@pytest.mark.parametrize("case", MAIN_MODELS)
def test_the_main_model_and_the_tasks_that_follow_it(world, case):
    model, key = MAIN_MODELS[case]
    check(world, {"model": {**model, "default": "m"}}, [key], MAIN)


def test_each_provider_in_hermess_own_list_by_each_of_its_names(world):
    keys, names = set(), []
    for name, (key, *aliases) in ask_hermes(world, "-c", LIST_PROVIDERS).items():
        # OpenAI is led through a named provider, and has its case above.
        if name not in [*LEFT_OUT, "openai-api"]:
            keys.add(key)
            names += [name, *aliases]
    assert {"deepinfra", "dashscope"} < set(names)
    config = {
        "model": {"provider": "deepseek", "default": "m"},
        "fallback_providers": [{"provider": name, "model": "m"} for name in names],
    }
    check(world, config, keys, [*MAIN, *(f"main {name}" for name in names)])


def test_a_provider_of_ones_own_that_is_called_like_a_built_in_ones_alias(world):
    own = {"base_url": "https://lab.invalid/v1", "key_env": "LAB_KEY"}
    config = {"model": {"provider": "openai", "default": "m"}, "providers": {"openai": own}}
    check(world, config, ["LAB_KEY", "OPENAI_API_KEY"], MAIN)


def test_models_with_settings_of_their_own(world):
    own = {"provider": "custom", "model": "m", "base_url": "https://lab.invalid/v1"}
    config = {
        "model": {**own, "default": "m", "api_key": "${LAB_KEY}"},
        "auxiliary": {
            "compression": {"provider": "openrouter", "model": "m"},
            "title_generation": {"provider": "anthropic", "model": "m"},
            "approval": {**own, "base_url": "https://small.invalid/v1", "api_key": "${LAB_KEY}"},
            "web_extract": {"provider": "deepseek", "model": "m"},
        },
        "delegation": {"base_url": OPENAI, "api_key": "${LAB_KEY}", "model": "m"},
        "providers": {"oai": {"api": OPENAI}},
        "custom_providers": [{"name": "Fast", "base_url": GROQ}],
        "fallback_providers": [
            {"provider": name, "model": "m"} for name in ("openrouter", "deepseek", "anthropic")
        ],
    }
    vendors = ["OPENROUTER", "ANTHROPIC", "DEEPSEEK", "OPENAI", "GROQ"]
    calls = [*MAIN, "delegation", "main oai", "main custom:fast", "main anthropic"]
    calls += [f"alone {task}" for task in config["auxiliary"]]
    calls += [f"fallback {index}" for index in range(3)]
    check(world, config, ["LAB_KEY", *(f"{name}_API_KEY" for name in vendors)], calls)


def test_starting_hermes_starts_the_daemon_before_any_hook_runs(world):
    world.install()
    world.tacita("daemon", "stop")
    load = "from hermes_cli.plugins import discover_plugins; discover_plugins()"
    subprocess.run(
        [sys.executable, "-c", load], env=world.environment, timeout=PATIENCE, check=True
    )
    assert json.loads(world.run_tacita("daemon", "status", "--json").stdout)["running"]
