"""An OpenAI-compatible chat endpoint on the given loopback port, which follows the script in sales.py."""

import json
import sys
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import sales


def text_of(message: dict[str, Any]) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else " ".join(part.get("text", "") for part in content)


def deltas(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A tool's call for a question, and the answer for a tool's result."""
    questions = [text_of(message) for message in messages if message["role"] == "user"]
    question = questions[-1]
    if messages[-1]["role"] == "tool":
        answer = sales.answer(question, len(questions), text_of(messages[-1]))
        return [{"content": token} for token in sales.tokens(answer)]
    function = {
        "name": "change_data" if "delete" in question else "run_sql",
        "arguments": json.dumps({"sql": sales.sql_for(question)}),
    }
    call = {"index": 0, "id": f"call_{uuid.uuid4().hex[:8]}", "type": "function", "function": function}
    return [{"content": token} for token in sales.tokens(sales.PREAMBLE)] + [{"tool_calls": [call]}]


class Chat(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        script = deltas(request["messages"])
        finish = "tool_calls" if "tool_calls" in script[-1] else "stop"
        head = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for delta in [{"role": "assistant"}, *script, {}]:
            choice = {"index": 0, "delta": delta, "finish_reason": None if delta else finish}
            self.send_event(json.dumps({**head, "choices": [choice]}))
            time.sleep(0.003)
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        self.send_event(json.dumps({**head, "choices": [], "usage": usage}))
        self.send_event("[DONE]")

    def send_event(self, data: str) -> None:
        self.wfile.write(f"data: {data}\n\n".encode())


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Chat).serve_forever()
