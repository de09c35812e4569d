"""Importing and recalling generated cards, beside SQLite FTS5."""

import itertools
import json
import os
import random
import re
import sqlite3
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta

import report
from machine import Machine, machine, medians, peak_mib

TARGET_CARDS = 100_000
NAMES = ["Ann", "Bo", "Carla", "Dev", "Emre", "Fay", "Gus", "Hana"]
FUNCTION_WORDS = ["the", "to", "and", "a", "of", "I", "in", "it", "is", "that", "for", "we", "with"]
ASKING = ["What did {} do with the", "When is {} in the", "How is it that {} has a"]
# Left out of FTS5's queries, as its users would: each is in a large share of the cards.
STOP_WORDS = {word.lower() for word in FUNCTION_WORDS + re.findall(r"\w+", " ".join(ASKING))}


class Writer:
    """Turns of about 25 words. Half are function words, and the rest follow Zipf's law."""

    def __init__(self) -> None:
        self.random = random.Random(1)
        syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
        self.words = ["".join(self.random.choices(syllables, k=3)) for _ in range(50_000)]
        # The commonest content word of English has about the fiftieth rank.
        self.weights = list(itertools.accumulate(1 / (50 + n) for n in range(len(self.words))))

    def content(self, count: int) -> list[str]:
        return self.random.choices(self.words, cum_weights=self.weights, k=count)

    def cards(self, count: int) -> Iterator[dict[str, str]]:
        """In sittings of 25, an hour apart."""
        start = datetime(2020, 1, 1, tzinfo=UTC)
        for number in range(count):
            half = self.random.randint(5, 20)
            words = self.content(half) + self.random.choices(FUNCTION_WORDS, k=half)
            if number % 10 == 0:
                words.append(f"host-{self.random.randrange(count)}")
            self.random.shuffle(words)
            written = start + timedelta(hours=number // 25, seconds=number % 25)
            text = f"{self.random.choice(NAMES)}: {' '.join(words)}{self.random.choice('..?')}"
            yield {"text": text, "created_at": written.isoformat()}

    def question(self) -> str:
        asking = self.random.choice(ASKING).format(self.random.choice(NAMES))
        date = self.random.choice(["", "", "", " in March 2020"])
        return f"{asking} {' '.join(self.content(3))}{date}?"


def memory() -> None:
    measure(int(os.environ.get("CARDS", TARGET_CARDS)), queries=200)


def memory_large() -> None:
    measure(1_000_000, queries=20)


def measure(count: int, queries: int) -> None:
    writer = Writer()
    questions = [writer.question() for _ in range(queries)]
    fts5 = sqlite3.connect(":memory:")
    fts5.execute("CREATE VIRTUAL TABLE cards USING fts5(text, tokenize='porter unicode61')")
    with machine() as home:
        file = home.folder / "cards.jsonl"
        with file.open("w") as lines:
            for card in writer.cards(count):
                print(json.dumps(card), file=lines)
                fts5.execute("INSERT INTO cards VALUES (?)", [card["text"]])
        fts5.execute("INSERT INTO cards(cards) VALUES ('optimize')")

        imported = seconds(lambda: home.tacita("memory", "import", str(file)))
        import_peak = daemon_peak(home)
        cold = cold_start(home, questions[0])
        ours, theirs = medians(3, lambda: recall(home, questions), lambda: search(fts5, questions))
        peak = daemon_peak(home)
        found = json.loads(home.tacita("memory", "recall", "--json", questions[0]))
        home.tacita("memory", "forget", "--yes", found["cards"][0]["id"])
        after_forgetting = cold_start(home, questions[0])
    print(
        f"memory, {count:,} cards: a query takes {ours / queries:.2f} ms, and FTS5's "
        f"{theirs / queries:.1f} ms. The import takes {imported:.1f} s and {import_peak:.0f} MiB. "
        f"A start and first answer take {cold:.2f} s, or {after_forgetting:.2f} s after a card is "
        f"forgotten, and {peak:.0f} MiB."
    )
    if count == TARGET_CARDS:
        report.pace("recall, 100,000 cards", theirs / ours, "SQLite FTS5", target=10)
        report.bound("importing 100,000 cards", imported, "s", target=60)
        report.bound("a start and first recall", max(cold, after_forgetting), "s", target=2)
        report.bound("the daemon with 100,000 cards", max(import_peak, peak), "MiB", target=300)


def cold_start(home: Machine, question: str) -> float:
    home.tacita("daemon", "stop")
    return seconds(lambda: home.tacita("memory", "recall", question))


def recall(home: Machine, questions: list[str]) -> None:
    """Through the command, so its start, the socket and printing the cards all count."""
    batch = "".join(json.dumps({"query": question}) + "\n" for question in questions)
    answers = home.tacita("memory", "recall", "--batch", stdin=batch.encode()).splitlines()
    assert [len(json.loads(answer)["cards"]) for answer in answers] == [10] * len(questions)


def search(fts5: sqlite3.Connection, questions: list[str]) -> None:
    select = "SELECT text FROM cards WHERE cards MATCH ? ORDER BY rank LIMIT 10"
    for question in questions:
        words = [word for word in re.findall(r"\w+", question.lower()) if word not in STOP_WORDS]
        match = " OR ".join(f'"{word}"' for word in words)
        fts5.execute(select, [match]).fetchall()


def daemon_peak(home: Machine) -> float:
    return peak_mib(json.loads(home.tacita("daemon", "start", "--json"))["pid"])


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
