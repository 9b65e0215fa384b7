#!/usr/bin/env python3
"""Times askgrid beside Handler in a pseudo-terminal, on the official SDK's agent. See docs/performance.md.

Usage: peer.py ASKGRID HANDLER, run by a Python that has tests/peers/sdk/requirements-v10.txt installed.
"""

import os
import pty
import re
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path

RUNS = 5
AGENT = Path(__file__).resolve().parents[1] / "tests/peers/sdk/agent_v10.py"


def await_output(terminal: int, pattern: bytes, patience: float = 120) -> None:
    """Reads until the program has written a match of `pattern`. With none, reads for all of `patience`."""
    written, deadline = b"", time.monotonic() + patience
    while not pattern or not re.search(pattern, written):
        if select.select([terminal], [], [], max(0, deadline - time.monotonic()))[0]:
            written = written[-100:] + os.read(terminal, 1 << 16)
        elif pattern:
            sys.exit(f"{pattern!r} never appeared")
        else:
            return


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds until the agent's card is on screen, and from Enter until the last of 100 chunks is."""
    terminal, inside = pty.openpty()
    termios.tcsetwinsize(terminal, (35, 120))
    with tempfile.TemporaryDirectory() as home:
        environment = {"HOME": home, "ASKGRID_HOME": home, "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        start = time.monotonic()
        with subprocess.Popen(
            command, stdin=inside, stdout=inside, stderr=inside, env=environment, cwd=home, start_new_session=True
        ) as program:
            try:
                await_output(terminal, b"scripted")
                usable = time.monotonic() - start
                await_output(terminal, b"", 2)
                os.write(terminal, b"chunks 100")
                await_output(terminal, b"", 1)
                start = time.monotonic()
                os.write(terminal, b"\r")
                # Only the cells that change are written, and the “w” may be there from “working”.
                await_output(terminal, rb"[wH]99(?![0-9a-f])")
                return usable, time.monotonic() - start
            finally:
                program.kill()
                os.close(terminal)
                os.close(inside)


def main(askgrid: str, handler: str) -> None:
    with subprocess.Popen([sys.executable, "-B", AGENT, "--transport", "jsonrpc"], stdout=subprocess.PIPE) as agent:
        try:
            url = agent.stdout.readline().decode().strip() if agent.stdout else ""
            runs = [(measure([askgrid, "--agent", url]), measure([handler, "tui", "--url", url])) for _ in range(RUNS)]
        finally:
            agent.kill()
    print("| Work | askgrid | Handler | Times faster |\n|---|---|---|---|")
    for index, work in enumerate(["Start to a usable screen", "100 chunks"]):
        ours, theirs = (statistics.median(run[program][index] for run in runs) for program in (0, 1))
        print(f"| {work} | {ours * 1000:.0f} ms | {theirs * 1000:.0f} ms | {theirs / ours:.0f} |")


if __name__ == "__main__":
    main(*map(os.path.abspath, sys.argv[1:]))
