"""What the test agents say, independent of any SDK version.

The first word of the user's text picks a behaviour. A behaviour is a sequence
of steps, which each agent turns into its own SDK's events.
"""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

SKILLS = {
    "hello": "Answers with a direct message and creates no task.",
    "report": "Produces Markdown, SQL, a table, a chart and a CSV file.",
    "chunks": "Streams N appended chunks of one artifact.",
    "ask": "Asks for a year and completes with the reply.",
    "slow": "Works for N seconds, or 30; can be cancelled or resubscribed to.",
    "fail": "Ends in the failed state.",
    "reject": "Ends in the rejected state.",
    "auth": "Stops in the auth-required state; any reply completes it.",
    "count": "Says which turn of the context this is.",
    "attach": "Describes each file part it receives.",
}
DEFAULT_CHUNKS = 5
SLOW_SECONDS = 30

ROWS = [
    {"region": "North", "revenue": 1200},
    {"region": "South", "revenue": 950},
    {"region": "West", "revenue": 1730},
]
SUMMARY = "# Revenue by region\n\n**West** leads with 1730, ahead of North and South.\n"
QUERY = "```sql\nSELECT region, SUM(revenue) AS revenue\nFROM sales\nGROUP BY region\n```\n"
CHART = {
    "$schema": "https://vega.github.io/schema/vega-lite/v5.json",
    "title": "Revenue by region",
    "data": {"values": ROWS},
    "mark": "bar",
    "encoding": {
        "x": {"field": "region", "type": "nominal"},
        "y": {"field": "revenue", "type": "quantitative"},
    },
}
CSV = b"region,revenue\nNorth,1200\nSouth,950\nWest,1730\n"


class State(Enum):
    """The task states a behaviour can ask for."""

    WORKING = auto()
    INPUT_REQUIRED = auto()
    AUTH_REQUIRED = auto()
    COMPLETED = auto()
    FAILED = auto()
    REJECTED = auto()


@dataclass(frozen=True)
class File:
    """A file part; `content` is the bytes, or the URL of a linked file."""

    name: str
    media_type: str
    content: bytes | str


Content = str | dict[str, Any] | File


@dataclass(frozen=True)
class Status:
    """A change of state, with an optional message."""

    state: State
    text: str | None = None


@dataclass(frozen=True)
class Artifact:
    """A one-part artifact, or a chunk of one; `name` is also its id."""

    name: str
    content: Content
    append: bool = False
    last_chunk: bool = True


Step = Status | Artifact


@dataclass(frozen=True)
class Turn:
    """One message from the user."""

    text: str
    files: list[File]
    task_id: str
    context_id: str


class Script:
    """Picks the answer to each turn and remembers what conversations need."""

    def __init__(self) -> None:
        self._turns: Counter[str] = Counter()
        self._waiting: dict[str, State] = {}

    def answer(self, turn: Turn) -> str | AsyncIterator[Step]:
        """Return the text of a direct message, or the steps of a task."""
        self._turns[turn.context_id] += 1
        match self._waiting.pop(turn.task_id, None):
            case State.INPUT_REQUIRED:
                return _result(f"Year: {turn.text}")
            case State.AUTH_REQUIRED:
                return _result("Signed in.")

        match turn.text.lower().split():
            case ["hello", *_]:
                return "Hello from the SDK agent."
            case ["report", *_]:
                return _report()
            case ["chunks", count, *_] if count.isdecimal():
                return _chunks(int(count))
            case ["chunks", *_]:
                return _chunks(DEFAULT_CHUNKS)
            case ["ask", *_]:
                return self._wait(turn, State.INPUT_REQUIRED, "Which year?")
            case ["auth", *_]:
                return self._wait(turn, State.AUTH_REQUIRED, "Sign in to continue.")
            case ["slow", seconds, *_] if seconds.isdecimal():
                return _slow(int(seconds))
            case ["slow", *_]:
                return _slow(SLOW_SECONDS)
            case ["fail", *_]:
                return _steps(Status(State.WORKING), Status(State.FAILED, "Failed on purpose."))
            case ["reject", *_]:
                return _steps(Status(State.REJECTED, "Rejected on purpose."))
            case ["count", *_]:
                return _result(f"Turn {self._turns[turn.context_id]} in this context")
            case ["attach", *_]:
                return _result("\n".join(map(_describe, turn.files)) or "No files received.")
            case _:
                return f"Start with one of: {', '.join(SKILLS)}."

    def _wait(self, turn: Turn, state: State, prompt: str) -> AsyncIterator[Step]:
        self._waiting[turn.task_id] = state
        return _steps(Status(state, prompt))


def _describe(file: File) -> str:
    detail = f"{len(file.content)} bytes" if isinstance(file.content, bytes) else file.content
    return f"{file.name} ({file.media_type}, {detail})"


async def _steps(*steps: Step) -> AsyncIterator[Step]:
    for step in steps:
        yield step


def _result(text: str) -> AsyncIterator[Step]:
    return _steps(Artifact("answer", text), Status(State.COMPLETED))


def _report() -> AsyncIterator[Step]:
    return _steps(
        Status(State.WORKING, "Reading the sales table."),
        Status(State.WORKING, "Writing the report."),
        Artifact("summary", SUMMARY),
        Artifact("query", QUERY),
        Artifact("table", {"rows": ROWS}),
        Artifact("chart", CHART),
        Artifact("export", File("revenue.csv", "text/csv", CSV)),
        Status(State.COMPLETED),
    )


async def _chunks(count: int) -> AsyncIterator[Step]:
    yield Status(State.WORKING)
    for index in range(count):
        yield Artifact("words", f"w{index} ", append=index > 0, last_chunk=index == count - 1)
    yield Status(State.COMPLETED)


async def _slow(seconds: int) -> AsyncIterator[Step]:
    for second in range(seconds):
        yield Status(State.WORKING, f"Step {second + 1} of {seconds}")
        await asyncio.sleep(1)
    yield Artifact("answer", "Slow work done.")
    yield Status(State.COMPLETED)
