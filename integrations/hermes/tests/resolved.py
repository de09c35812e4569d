"""Prints where Hermes's own resolvers would send each kind of call. It sends none.

Run with a JSON list of calls. Each gives its URL, its protocol and its key.
"""

import json
import sys
from types import SimpleNamespace

from hermes_cli.env_loader import load_hermes_dotenv

load_hermes_dotenv()


def of_runtime(runtime):
    return [runtime["base_url"], runtime["api_mode"], runtime["api_key"]]


def of_client(client):
    return [str(client.base_url), type(client).__name__, client.api_key]


def resolve(call):
    from agent import auxiliary_client as auxiliary
    from hermes_cli.config import load_config
    from hermes_cli.runtime_provider import resolve_runtime_provider
    from tools.delegate_tool import _resolve_delegation_credentials

    kind, _, name = call.partition(" ")
    config = load_config()
    if kind == "main":
        return of_runtime(resolve_runtime_provider(requested=name or None))
    if kind == "delegation":
        return of_runtime(_resolve_delegation_credentials(config["delegation"], SimpleNamespace()))
    if kind == "fallback":
        entry = config["fallback_providers"][int(name)]
        given = {"explicit_base_url": entry.get("base_url"), "model": entry["model"]}
        return of_client(auxiliary.resolve_provider_client(entry["provider"], **given)[0])
    # Some callers of an auxiliary task pass the agent's runtime, and some do not.
    runtime = {**resolve_runtime_provider(), "model": "m"} if kind == "beside" else None
    return of_client(auxiliary.get_text_auxiliary_client(name, main_runtime=runtime)[0])


print(json.dumps({call: resolve(call) for call in json.loads(sys.argv[1])}))
