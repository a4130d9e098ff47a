"""A scripted model that speaks Anthropic's Messages API on loopback, while an agent runs.

Its arguments are a JSON file of turns and the agent's command. A turn is a text, or a tool's name
and input. It prints what the agent said to the model before each turn.
"""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

turns, heard = json.loads(Path(sys.argv[1]).read_text()), []


def events(turn):
    if isinstance(turn, str):
        block, reason = {"type": "text", "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": turn}
    else:
        call = {"id": f"call_{len(heard)}", "name": turn[0], "input": {}}
        block, reason = {"type": "tool_use", **call}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"message_{len(heard)}", "role": "assistant", "model": "scripted"}
    yield "message_start", {"message": {**message, "content": [], "usage": usage}}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": usage}
    yield "message_stop", {}


def news(messages):
    """All that follows the model's last turn."""
    own = [at for at, it in enumerate(messages) if it["role"] == "assistant"]
    return json.dumps(messages[max(own, default=-1) + 1 :])


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        turn = "Fine."
        # A request without tools is for a title or the like.
        if request.get("tools") and request.get("stream"):
            heard.append(news(request["messages"]))
            turn = turns.pop(0) if turns else turn
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for name, fields in events(turn):
            data = json.dumps({"type": name, **fields})
            self.wfile.write(f"event: {name}\ndata: {data}\n\n".encode())


# The port is free, since this runs in a network namespace of its own.
server = ThreadingHTTPServer(("127.0.0.1", 8080), Model)
threading.Thread(target=server.serve_forever, daemon=True).start()
agent = subprocess.run(sys.argv[2:], stdout=sys.stderr, timeout=300, check=False)
print(json.dumps(heard))
sys.exit(agent.returncode)
