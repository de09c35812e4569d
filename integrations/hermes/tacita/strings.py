"""Takes the strings out of a Python structure, and puts the scrubbed ones back.

Requests hold more than JSON can carry: timeouts, bytes, sentinels. Those never leave the process.
"""

from collections.abc import Mapping
from typing import Any


def extract(value: Any) -> Any:
    """The same shape as JSON, with null for whatever is not a string or a container."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple):
        return [extract(item) for item in value]
    fields = _fields(value)
    return None if fields is None else {str(key): extract(item) for key, item in fields.items()}


def merge(value: Any, scrubbed: Any) -> Any:
    """A copy of `value` with the strings of `scrubbed`, which has the shape that `extract` gave."""
    if isinstance(value, str):
        return scrubbed
    if isinstance(value, list | tuple):
        return [merge(*pair) for pair in zip(value, scrubbed, strict=True)]
    fields = _fields(value)
    if fields is None:
        return value
    pairs = zip(fields.items(), scrubbed.items(), strict=True)
    return {merge(key, new_key): merge(item, new) for (key, item), (new_key, new) in pairs}


def _fields(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    # The providers' libraries send a Pydantic object as its fields.
    if hasattr(type(value), "model_dump"):
        return dict(value.model_dump(exclude_unset=True))
    return None
