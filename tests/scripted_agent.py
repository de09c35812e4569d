"""Runs one agent against a scripted model. It is started in a network namespace of its own.

Standard input gives the commands to run and the tool calls that the model makes. Standard output
gets what the commands printed and every request that reached the model.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8900
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}


def anthropic(number, call):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Finished."}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
    stop = {"stop_reason": "tool_use" if call else "end_turn"}
    return [
        {"type": "message_start", "message": {**message, "model": "scripted", "usage": USAGE}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": USAGE},
        {"type": "message_stop"},
    ]


def responses(number, call):
    text = [{"type": "output_text", "text": "Finished."}]
    item = {"type": "message", "role": "assistant", "content": text}
    if call:
        item = {"type": "function_call", "call_id": f"call_{number}", "name": call[0]}
        item["arguments"] = json.dumps(call[1])
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": USAGE}},
    ]


def gemini(_, call):
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "Finished."}
    content = {"role": "model", "parts": [part]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


APIS = {"/messages": anthropic, "/responses": responses, ":streamGenerateContent": gemini}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.requests.append(body)
        path = self.path.partition("?")[0]
        api = next((api for ending, api in APIS.items() if path.endswith(ending)), None)
        if api is None:
            return self.send_error(404)
        calls = self.server.calls
        call = calls.pop(0) if calls and json.loads(body).get("tools") else None
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in api(len(self.server.requests), call):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def main():
    script = json.load(sys.stdin)
    assert [name for _, name in socket.if_nameindex() if name.startswith(("eth", "en", "wl"))] == []
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH14x", b"lo", IFF_UP))
    server = ThreadingHTTPServer(("127.0.0.1", PORT), Model)
    server.calls, server.requests = script["calls"], []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    printed = []
    try:
        for command in script["commands"]:
            ran = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=400
            )
            printed.append({"status": ran.returncode, "output": ran.stdout + ran.stderr})
    finally:
        subprocess.run(["tacita", "daemon", "stop"], capture_output=True)
    json.dump({"printed": printed, "requests": server.requests}, sys.stdout)


if __name__ == "__main__":
    main()
