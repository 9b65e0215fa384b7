#!/usr/bin/env python3
"""Runs askgrid's demo in tmux and writes its screen to docs/screen.svg. Usage: picture.py PATH_TO_ASKGRID"""

import html
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

COLUMNS, ROWS = 136, 29
WIDTH, HEIGHT, MARGIN = 9, 19, 12
COLOURS = {"1": "#e06c75", "2": "#98c379", "4": "#61afef", "5": "#c678dd", "6": "#56b6c2"}
DARK = {"paper": "#1b1e24", "ink": "#d7dae0", **COLOURS}
# A font leaves gaps between these, so each is drawn as lines from the middle of its cell.
BOXES = {"─": "lr", "│": "ud", "╭": "rd", "╮": "ld", "╰": "ru", "╯": "lu", "┤": "udl", "└": "ru"}
ARMS = {"l": f"h{-WIDTH / 2}", "r": f"h{WIDTH / 2}", "u": f"v{-HEIGHT / 2}", "d": f"v{HEIGHT / 2}"}
EIGHTHS = "▏▎▍▌▋▊▉█"
SCRIPT = [
    ("", "Average arrival"),
    ("Top 10 destinations by number of flights\r", "completed"),
    ("\x0eAverage departure delay by month and origin\r", "36 rows"),
    ("\x0eLate flights by carrier from JFK\r", "figures are in"),
    ("\x1b[19~", "1 question"),
    ("\r", "s sort"),
]


@dataclass(frozen=True)
class Style:
    colour: str = "ink"
    modes: frozenset[int] = frozenset()

    def after(self, codes: str) -> "Style":
        style = self
        for code in map(int, re.sub(r"38;5;(\d+)", r"3\1", codes or "0").split(";")):
            if code == 0:
                style = Style()
            elif 30 <= code <= 39:
                style = replace(style, colour="ink" if code == 39 else str(code - 30))
            else:
                style = replace(style, modes=style.modes | {code})
        return style


def cells(capture: str) -> Iterator[tuple[int, int, str, Style]]:
    style = Style()
    for row, line in enumerate(capture.splitlines()):
        column = 0
        for codes, character in re.findall(r"\x1b\[([\d;]*)m|(.)", line):
            if character:
                yield MARGIN + column * WIDTH, MARGIN + row * HEIGHT, character, style
                column += 1
            else:
                style = style.after(codes)


def shapes(x: int, y: int, character: str, style: Style, palette: dict[str, str]) -> Iterator[str]:
    colour = palette[style.colour] + ("88" if 2 in style.modes else "")
    if 7 in style.modes:
        yield f'<rect x="{x}" y="{y}" width="{WIDTH}" height="{HEIGHT}" fill="{colour}"/>'
        colour = palette["paper"]
    if 4 in style.modes:
        yield f'<path d="M{x} {y + HEIGHT - 2}h{WIDTH}" stroke="{colour}"/>'
    if character in BOXES:
        arms = "".join(f"M{x + WIDTH / 2} {y + HEIGHT / 2}{ARMS[arm]}" for arm in BOXES[character])
        yield f'<path d="{arms}" stroke="{colour}"/>'
    elif character in EIGHTHS:
        width = WIDTH * (EIGHTHS.index(character) + 1) / 8
        yield f'<rect x="{x}" y="{y}" width="{width}" height="{HEIGHT}" fill="{colour}"/>'
    elif character != " ":
        weight = ' font-weight="bold"' if 1 in style.modes else ""
        yield f'<text x="{x}" y="{y + 14}" fill="{colour}"{weight}>{html.escape(character)}</text>'


def render(capture: str, columns: int, rows: int, palette: dict[str, str]) -> str:
    width, height = columns * WIDTH + 2 * MARGIN, rows * HEIGHT + 2 * MARGIN
    body = "".join(shape for cell in cells(capture) for shape in shapes(*cell, palette))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" shape-rendering="crispEdges" '
        f'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="15">'
        f'<rect width="{width}" height="{height}" fill="{palette["paper"]}"/>{body}</svg>\n'
    )


def main(program: Path) -> None:
    with tempfile.TemporaryDirectory() as home:

        def tmux(*arguments: str) -> str:
            command = ["tmux", "-u", "-f", os.devnull, "-S", f"{home}/socket", *arguments]
            return subprocess.run(command, check=True, capture_output=True, text=True).stdout

        tmux("new", "-d", "-x", str(COLUMNS), "-y", str(ROWS), "env", "NO_COLOR=", f"ASKGRID_HOME={home}", str(program))
        try:
            for keys, awaited in SCRIPT:
                tmux("send-keys", "-l", keys)
                deadline = time.monotonic() + 10
                while awaited not in tmux("capture-pane", "-p"):
                    if time.monotonic() > deadline:
                        sys.exit(f"the screen never showed {awaited!r}")
                    time.sleep(0.1)
            picture = render(tmux("capture-pane", "-p", "-e"), COLUMNS, ROWS, DARK)
        finally:
            tmux("kill-server")
    Path(__file__).with_name("screen.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
