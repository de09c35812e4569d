"""A small map that forgets: strangers can send messages without end."""

import threading
import time
from typing import Generic, TypeVar

CAPACITY = 1024

K = TypeVar("K")
V = TypeVar("V")


class Recent(Generic[K, V]):
    """Safe to share between threads."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._entries: dict[K, tuple[float, V]] = {}  # oldest first
        self._lock = threading.Lock()

    def put(self, key: K, value: V) -> None:
        with self._lock:
            self._entries.pop(key, None)
            self._entries[key] = (time.monotonic() + self._seconds, value)
            self._forget()

    def take(self, key: K) -> V | None:
        with self._lock:
            self._forget()
            entry = self._entries.pop(key, None)
            return None if entry is None else entry[1]

    def get(self, key: K) -> V | None:
        with self._lock:
            self._forget()
            entry = self._entries.get(key)
            return None if entry is None else entry[1]

    def current(self) -> list[K]:
        with self._lock:
            self._forget()
            return list(self._entries)

    def _forget(self) -> None:
        while self._entries:
            oldest, (expiry, _) = next(iter(self._entries.items()))
            if expiry > time.monotonic() and len(self._entries) <= CAPACITY:
                return
            del self._entries[oldest]
