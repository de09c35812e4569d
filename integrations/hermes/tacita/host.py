"""What the plugin needs to know about the Hermes that loaded it.

Hermes's modules are imported where they are used, so that loading the plugin loads none of them.
"""

import os
from pathlib import Path
from typing import Any

from .deny import matching_rule

FILE_TOOLS = ("read_file", "write_file", "patch")


class Host:
    """Answers are worked out at each call: one gateway can serve several profiles."""

    def __init__(self, ctx: Any) -> None:
        self._ctx = ctx
        self._agents: dict[Path, str] = {}

    def agent(self) -> str:
        """The name under which Tacita knows the active profile."""
        home = self.home()
        if home not in self._agents:
            profile = self._ctx.profile_name
            self._agents[home] = "hermes" if profile == "default" else f"hermes-{profile}"
        return self._agents[home]

    def home(self) -> Path:
        from hermes_constants import get_hermes_home

        return Path(get_hermes_home())

    def setting(self, key: str) -> Any:
        if hasattr(self._ctx, "get_config"):
            return self._ctx.get_config(key, None)
        return _configured("plugins", "entries", "tacita", "settings", key)

    def folder(self, tool: str = "", task: str = "") -> str:
        """The conversation's working folder, which follows the agent's `cd`."""
        from gateway.session_context import get_session_env
        from tools.terminal_tool import get_session_cwd, resolve_task_overrides

        # Hermes's terminal looks the folder up by session, and its file tools by task.
        session = "" if tool in FILE_TOOLS else get_session_env("HERMES_SESSION_KEY")
        candidates = (
            get_session_cwd(session or task),
            resolve_task_overrides(task).get("cwd"),
            os.environ.get("TERMINAL_CWD"),
        )
        paths = (Path(folder).expanduser() for folder in candidates if folder)
        return str(next((path for path in paths if path.is_absolute()), None) or Path.cwd())

    def user_home(self) -> str:
        """What `~` means to Hermes's tools."""
        from hermes_constants import get_subprocess_home

        return str(get_subprocess_home() or Path.home())

    def backend(self) -> str:
        """Where Hermes runs commands and keeps files: `local`, `docker`, `ssh` and so on."""
        return str(os.environ.get("TERMINAL_ENV") or _configured("terminal", "backend") or "local")

    def deny_rule(self, command: Any) -> str | None:
        """The `approvals.deny` pattern that forbids a command."""
        rules = [str(rule).strip() for rule in _configured("approvals", "deny") or ()]
        if not rules or not isinstance(command, str):
            return None
        return matching_rule(command, rules, {str(self.home()): "~/.hermes", str(Path.home()): "~"})

    def terminal(self, command: str, task: str) -> str:
        """Calls Hermes's terminal tool, danger checks included."""
        return str(self._ctx.dispatch_tool("terminal", {"command": command}, task_id=task))


def _configured(*keys: str) -> Any:
    from hermes_cli.config import load_config_readonly

    value = load_config_readonly()
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
