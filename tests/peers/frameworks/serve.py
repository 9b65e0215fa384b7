"""Starts a framework's agent and its scripted model on loopback, and prints the agent's URL. Usage: serve.py NAME

Both are stopped when stdin closes, which it does however the test ends.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

HERE = Path(__file__).resolve().parent
CLOSED = "127.0.0.1:9"
# There is no telemetry and no look for cloud credentials, and whatever still tries to leave meets a closed port.
ENVIRONMENT = {
    "GCE_METADATA_HOST": CLOSED,
    "GCE_METADATA_IP": CLOSED,
    "NO_GCE_CHECK": "true",
    "AWS_EC2_METADATA_DISABLED": "true",
    "DO_NOT_TRACK": "1",
    "OTEL_SDK_DISABLED": "true",
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_ENDPOINT": f"http://{CLOSED}",
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    "http_proxy": f"http://{CLOSED}",
    "https_proxy": f"http://{CLOSED}",
    "no_proxy": "127.0.0.1,localhost",
    "OPENAI_API_KEY": "none",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONPATH": str(HERE),
    "PATH": os.environ["PATH"],
}


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def agent_command(name: str, port: int, home: Path) -> list[str | Path]:
    if name != "langgraph":
        return [sys.executable, HERE / f"{name}_agent.py", str(port)]
    shutil.copy(HERE / "langgraph_agent.py", home)
    project = {"dependencies": ["."], "graphs": {"sales": "./langgraph_agent.py:graph"}}
    (home / "langgraph.json").write_text(json.dumps(project))
    options = ["--no-browser", "--no-reload", "--host", "127.0.0.1", "--port", str(port)]
    return [Path(sys.executable).with_name("langgraph"), "dev", *options]


def address(name: str, port: int) -> str:
    origin = f"http://127.0.0.1:{port}"
    if name != "langgraph":
        return origin
    search = Request(f"{origin}/assistants/search", b"{}", {"Content-Type": "application/json"})
    assistants = json.load(build_opener(ProxyHandler({})).open(search))
    return f"{origin}/a2a/{assistants[0]['assistant_id']}"


def serve(name: str, home: Path) -> None:
    port = free_port()
    model_port = free_port()
    environment = ENVIRONMENT | {"HOME": str(home), "OPENAI_BASE_URL": f"http://127.0.0.1:{model_port}/v1"}
    commands = [[sys.executable, HERE / "model.py", str(model_port)], agent_command(name, port, home)]
    with open(home / "log", "w") as log:
        children = [
            subprocess.Popen(command, cwd=home, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            for command in commands
        ]
    try:
        while not (listens(port) and listens(model_port)):
            if any(child.poll() is not None for child in children):
                sys.exit((home / "log").read_text())
            time.sleep(0.2)
        print(address(name, port), flush=True)
        sys.stdin.read()
    finally:
        for child in children:
            child.terminate()
            child.wait()


with tempfile.TemporaryDirectory() as folder:
    serve(sys.argv[1], Path(folder))
