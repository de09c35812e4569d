"""Tacita as a source of Hermes's own provider and platform keys."""

from pathlib import Path
from typing import Any

from .link import Link, explain


def secret_source(link: Link) -> Any:
    """Whatever a source supplies enters Hermes's environment, and Hermes saves a shell's
    environment to disk. So this one supplies only the variables that Hermes itself reads, unless
    `secrets.tacita.names` lists others.
    """
    from agent.secret_sources.base import ErrorKind, FetchResult, SecretSource

    class TacitaSource(SecretSource):  # type: ignore[misc]
        name = "tacita"
        label = "Tacita"
        shape = "bulk"

        def fetch(self, cfg: dict[str, Any], home_path: Path) -> Any:
            try:
                from hermes_cli.config import OPTIONAL_ENV_VARS

                names = cfg.get("names") or list(OPTIONAL_ENV_VARS)
                answer = link.send("environment", {"names": names}, str(Path.cwd()))
                return FetchResult(secrets=answer["variables"])
            except Exception as error:
                return FetchResult(error=explain(error), error_kind=ErrorKind.INTERNAL)

    return TacitaSource()
