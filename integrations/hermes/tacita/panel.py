"""The routes behind the dashboard's tab and Desktop's pane.

Other plugins' scripts, and the agent itself, can call them. So they act as the agent, and none
returns a value, a key or a link. Each answers `{"ok": …}` or `{"problem": text}`.
"""

from types import SimpleNamespace
from typing import Any, Literal

from fastapi import APIRouter
from hermes_cli.profiles import get_active_profile_name

from .full_app import FullApp
from .host import Host
from .link import DEADLINE, Link, explain

SYNC_SECONDS = 3600.0

Answer = dict[str, Any]

router = APIRouter()
_link = Link(Host(SimpleNamespace(profile_name=get_active_profile_name())))
_full_app = FullApp(_link)


@router.get("/cards")
def cards(query: str = "", limit: int = 50) -> Answer:
    return _ask({"cards": {"query": query, "limit": limit}})


@router.get("/{subject}")
def show(subject: Literal["status", "files", "points", "receipts"]) -> Answer:
    return _ask(subject)


@router.post("/cards")
def save(card: dict[str, Any]) -> Answer:
    return _ask({"save": card})


@router.post("/cards/{card}/forget")
def forget(card: str) -> Answer:
    return _ask({"forget": card})


@router.post("/sync")
def sync() -> Answer:
    return _ask("sync", SYNC_SECONDS)


@router.post("/open/{section}")
def open_full_app(section: Literal["overview", "agents"]) -> Answer:
    try:
        _full_app.open(section)
    except Exception as error:
        return _problem(error)
    return {"ok": None}


def _ask(request: str | dict[str, Any], seconds: float = DEADLINE) -> Answer:
    try:
        return {"ok": _link.send("panel", {"request": request}, seconds=seconds)}
    except Exception as error:
        return _problem(error)


def _problem(error: Exception) -> Answer:
    return {"problem": f"Tacita could not do that: {explain(error)}"}
