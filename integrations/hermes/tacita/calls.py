"""Tool calls: approval, the arguments on the way in, and the result on the way out."""

import json
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import strings
from .host import Host
from .link import DEADLINE, Link, explain, withheld
from .recent import Recent
from .venue import Venues

COMMAND_TOOLS = ("terminal", "tacita_run")
# For each tool that may need approval, the argument that the question is about.
SUBJECTS = {"terminal": "command", "tacita_run": "command", "tacita_restore": "point"}
# A large file, or a sync, outlasts the deadline of a hook.
TOOL_DEADLINE = 3600.0
NOT_YET = object()


@dataclass
class _Call:
    """A call in progress."""

    identity: tuple[Any, ...]
    folder: str
    described: dict[str, Any]  # as Tacita is told of it, with the model's own arguments
    rewritten: dict[str, Any] | None = None
    secrets: list[str] = field(default_factory=list)
    terminal_output: str | None = None
    scrubbed: Any = NOT_YET


_current: ContextVar[_Call | None] = ContextVar("tacita_call", default=None)


class ToolCalls:
    def __init__(self, link: Link, host: Host, venues: Venues) -> None:
        self._link = link
        self._host = host
        self._venues = venues
        # A call that was put to the person and then arrives for execution has been approved.
        self._asked: Recent[tuple[Any, ...], str] = Recent(seconds=24 * 3600)

    def ask(self, tool_name: str, args: dict[str, Any], **context: Any) -> Any:
        """The directive that makes Hermes ask the person, where Tacita wants that."""
        if tool_name not in SUBJECTS:
            return None
        try:
            call = self._describe(tool_name, args, context)
            directive = self._link.send("approval", {"call": call.described}, call.folder)
            if directive and directive["action"] == "approve":
                self._asked.put(_question(call), directive["rule_key"])
        except Exception as error:
            return {"action": "block", "message": _not_run(error)}
        return directive

    def execute(
        self, tool_name: str, args: dict[str, Any], next_call: Callable[[Any], Any], **context: Any
    ) -> Any:
        outer = _current.get()
        if outer and outer.identity == _identity(tool_name, context):
            return self._execute_nested(outer, args, next_call)
        try:
            call = self._describe(tool_name, args, context)
            rule = self._asked.take(_question(call))
            call.described.update(approved=rule is not None, approved_rule=rule)
            verdict = self._link.send("before", {"call": call.described}, call.folder)
            if "refusal" in verdict:
                return _error(verdict["refusal"])
            call.rewritten, call.secrets = verdict["args"], verdict["secrets"]
        except Exception as error:
            return _error(_not_run(error))

        token = _current.set(call)
        try:
            result = next_call(args if call.rewritten is None else {**args, **call.rewritten})
        finally:
            _current.reset(token)
        return result if result is call.scrubbed else self._scrub(call, result)

    def _execute_nested(
        self, call: _Call, args: dict[str, Any], next_call: Callable[[Any], Any]
    ) -> Any:
        """In a parallel batch Hermes sends a call through here twice, one inside the other.

        Other plugins' hooks run between the two, so they are given the model's own arguments back,
        and a result that is already scrubbed.
        """
        real = dict(args)
        args.update({key: call.described["args"].get(key) for key in call.rewritten or ()})
        call.scrubbed = self._scrub(call, next_call(real))
        return call.scrubbed

    def _scrub(self, call: _Call, result: Any) -> Any:
        try:
            fields = {
                "call": call.described,
                "result": strings.extract(result),
                "secrets": call.secrets,
                "terminal_output": call.terminal_output,
                "again": call.scrubbed is not NOT_YET,
            }
            scrubbed = self._link.send("after", fields, call.folder)["scrubbed"]
            return result if scrubbed is None else strings.merge(result, scrubbed)
        except Exception as error:
            return _error(f"The tool ran. {withheld(error)}")

    def terminal_output(self, command: str, output: str, **context: Any) -> str | None:
        """Gets in ahead of Hermes's own masking, which cannot be turned back."""
        call = _current.get()
        if call and call.described["tool"] == "tacita_run":
            return None  # Hermes has only judged the command, and nothing has run
        try:
            fields = {
                "command": command,
                "output": output,
                "exit": context.get("returncode"),
                "conversation": call and call.described["conversation"],
            }
            scrubbed: str | None = self._link.send("terminal_output", fields)["scrubbed"]
        except Exception as error:
            return withheld(error)
        if call:
            call.terminal_output = scrubbed or output
        return scrubbed

    def handler(self, tool_name: str) -> Callable[..., str]:
        """The handler of one of Tacita's own tools."""

        def handle(args: dict[str, Any], **context: Any) -> str:
            try:
                call = self._describe(tool_name, args, context)
                current = _current.get()
                if current and current.described["tool"] == tool_name:
                    for key in ("approved", "approved_rule"):
                        call.described[key] = current.described[key]
                answer = self._link.send(
                    "tool", {"call": call.described}, call.folder, TOOL_DEADLINE
                )
                if "job" in answer:
                    return self._run_job(answer, call.folder, context.get("task_id") or "")
                return json.dumps(answer["result"], ensure_ascii=False)
            except Exception as error:
                return _error(_not_run(error))

        return handle

    def _run_job(self, answer: dict[str, Any], folder: str, task: str) -> str:
        judged = self._host.terminal(answer["rehearsal"], task)
        if json.loads(judged).get("exit_code") != 0:
            return judged
        job = answer["job"]
        result = self._link.delegate("job", job, job["seconds"] + DEADLINE, folder)
        return json.dumps(result, ensure_ascii=False)

    def _describe(self, tool: str, args: dict[str, Any], context: dict[str, Any]) -> _Call:
        described = {
            "tool": tool,
            "args": dict(args),
            "conversation": context.get("session_id"),
            "venue": self._venues.of_call(context.get("session_id")),
            "approved": False,
            "backend": self._host.backend(),
            "binary": self._link.binary(),
            "hermes_home": str(self._host.home()),
            "user_home": self._host.user_home(),
        }
        folder = self._host.folder(tool, context.get("task_id") or "")
        if tool in COMMAND_TOOLS:
            described["deny_rule"] = self._host.deny_rule(args.get("command"))
            folder = str(Path(folder, Path(args.get("workdir") or ".").expanduser()))
        return _Call(_identity(tool, context), folder, described)


def _identity(tool: str, context: dict[str, Any]) -> tuple[Any, ...]:
    return tool, context.get("task_id"), context.get("tool_call_id")


def _question(call: _Call) -> tuple[Any, ...]:
    subject = SUBJECTS.get(call.described["tool"])
    return *call.identity, str(call.described["args"].get(subject))


def _not_run(error: Exception) -> str:
    return f"Tacita stopped this call: {explain(error)}"


def _error(message: str) -> str:
    return json.dumps({"error": message}, ensure_ascii=False)
