"""Holds askgrid's charts against Vega-Lite's own. It fails if any differs with no note to say so.

Usage: check.py PATH_TO_ASKGRID [--random COUNT] [--datasets FOLDER] [--all-alike] [SPEC.json]...
"""

import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, ClassVar

import marks
import specs

from compare import Difference, Leeway, compare

Spec = dict[str, Any]
# Vega shifts and divides a period as if all were equally long, which months are not.
MONTH_PIXELS = 6.0


class Agent(BaseHTTPRequestHandler):
    """Answers every question with `spec`."""

    spec: ClassVar[Spec] = {}

    def do_GET(self) -> None:
        url = f"http://127.0.0.1:{self.server.server_port}"
        self.reply({"name": "Charts", "url": url, "protocolVersion": "0.3", "preferredTransport": "JSONRPC"})

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        parts = [{"kind": "data", "data": self.answer(request["params"]["message"]["parts"][0]["text"])}]
        message = {"kind": "message", "role": "agent", "messageId": "m", "parts": parts}
        self.reply({"jsonrpc": "2.0", "id": request["id"], "result": message})

    def answer(self, question: str) -> Spec:
        return self.spec

    def reply(self, content: Spec) -> None:
        body = json.dumps(content).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


def draw(askgrid: str, port: int, spec: Spec) -> tuple[str, str]:
    """The SVG that askgrid exports, or else its refusal."""
    Agent.spec = spec
    with tempfile.TemporaryDirectory() as home:
        picture = Path(home, "chart.svg")
        command = [askgrid, "ask", "--agent", f"http://127.0.0.1:{port}", "--output", picture, "Draw it"]
        environment = {"HOME": home, "ASKGRID_HOME": home}
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if picture.exists():
            return picture.read_text(encoding="utf-8"), ""
    refusal = re.search(r"askgrid cannot draw.*", done.stderr)
    if not refusal:
        raise RuntimeError(f"askgrid neither drew nor refused: {done.stderr}")
    return "", refusal.group()


def scenegraph(spec: Spec) -> Spec:
    # Vega works in the local time zone, which it reads once.
    os.environ["TZ"] = "UTC"
    import vl_convert

    return vl_convert.vegalite_to_scenegraph(spec, allowed_base_urls=[])


def without_rows(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: without_rows(value) for key, value in node.items() if key not in ("data", "datasets")}
    return [without_rows(item) for item in node] if isinstance(node, list) else node


def judge(spec: Spec, svg: str) -> tuple[str, str]:
    """How askgrid's picture stands to Vega-Lite's, and in what it differs."""
    ours, notes = marks.of_askgrid(svg)
    theirs, legend = marks.of_vega(scenegraph(spec))
    words = json.dumps(without_rows(spec))
    offsets = [abs(float(pixels)) for pixels in re.findall(r'Offset": (-?[\d.]+)', words)]
    if '"timeUnit"' in words and re.search(r'Offset": {|[bB]andPosition', words):
        offsets.append(MONTH_PIXELS)
    leeway = Leeway(
        has_padding=bool(re.search(r'[pP]adding|Offset"|"type": "band"|tickBand', words)),
        has_own_colours=bool(re.search(r'"(scheme|range|domainMid)"', words)),
        has_own_labels=bool(re.search(r'"(labelExpr|independent)"', words)),
        nudge=max(offsets, default=0),
    )
    try:
        compare(theirs, ours, legend, leeway)
    except Difference as difference:
        return ("noted" if notes else "SILENT"), " ".join([f"{difference}.", *notes])
    return "alike", " ".join(notes)


def inline(node: Any, datasets: Path) -> None:
    """Puts the rows of each data URL into the spec, from the file of that name."""
    if isinstance(node, dict) and isinstance(node.get("data"), dict) and "url" in node["data"]:
        data = node["data"]
        file = datasets / Path(str(data["url"])).name
        if file.suffix == ".json" and file.exists():
            data["values"] = json.loads(file.read_text(encoding="utf-8"))
        elif file.suffix in (".csv", ".tsv") and file.exists():
            lines = file.read_text(encoding="utf-8").splitlines()
            rows = csv.DictReader(lines, delimiter="," if file.suffix == ".csv" else "\t")
            data["values"] = [{name: typed(cell) for name, cell in row.items()} for row in rows]
            data.get("format", {}).pop("type", None)
        if "values" in data:
            del data["url"]
    for key, child in node.items() if isinstance(node, dict) else enumerate(node if isinstance(node, list) else []):
        if key not in ("values", "datasets"):
            inline(child, datasets)


def typed(cell: str) -> Any:
    if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", cell):
        return json.loads(cell)
    return cell or None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("askgrid")
    parser.add_argument("files", nargs="*", type=Path, help="each a spec, or an object of specs by name")
    parser.add_argument("--random", type=int, default=0, help="also so many seeded random specs")
    parser.add_argument("--datasets", type=Path, help="the folder with the files that data URLs name")
    parser.add_argument("--all-alike", action="store_true", help="also fail on a refusal or a noted difference")
    arguments = parser.parse_intermixed_args()

    named = [(f"seed {seed}", specs.random_spec(seed)) for seed in range(arguments.random)]
    for file in arguments.files:
        content = json.loads(file.read_text(encoding="utf-8"))
        named += [(file.name, content)] if "$schema" in content else specs.with_rows(content)

    server = ThreadingHTTPServer(("127.0.0.1", 0), Agent)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    counts: Counter[str] = Counter()
    while named:
        name, spec = named.pop(0)
        if arguments.datasets:
            inline(spec, arguments.datasets)
        svg, refusal = draw(arguments.askgrid, server.server_port, spec)
        verdict, detail = judge(spec, svg) if svg else ("refused", refusal)
        counts[verdict] += 1
        print(f"{verdict:8} {name}: {detail}".rstrip(": "), flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    sys.exit(counts["alike"] < counts.total() if arguments.all_alike else counts["SILENT"] > 0)


if __name__ == "__main__":
    main()
