"""The only stand-in in these tests: a chat completions server that follows a script."""

import json
import queue
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Call:
    """One tool call. An argument may be a function of the results so far, by their calls' names."""

    def __init__(self, name, tool, /, **arguments):
        self.name, self.tool, self.arguments = name, tool, arguments

    def spelled(self, results):
        arguments = {k: v(results) if callable(v) else v for k, v in self.arguments.items()}
        function = {"name": self.tool, "arguments": json.dumps(arguments)}
        return {"id": self.name, "type": "function", "function": function}


class Model(ThreadingHTTPServer):
    """A step is a `Call`, a list of them, the text of a reply, or a function to run on the way."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.steps = queue.SimpleQueue()
        self.turns = []  # requests that offered tools
        self.asides = []  # the others: titles, smart approval, and requests that were withheld
        self.results = {}  # the text that each call's result first arrived as
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def play(self, *steps):
        for step in steps:
            self.steps.put(step)

    def heard(self):
        return json.dumps([self.turns, self.asides], ensure_ascii=False)

    def answer(self, request):
        if not request.get("tools"):
            self.asides.append(request)
            return {"content": "APPROVE"}
        for message in request["messages"]:
            if message["role"] == "tool":
                self.results.setdefault(message["tool_call_id"], message["content"])
        self.turns.append(request)
        while callable(step := "Nothing more." if self.steps.empty() else self.steps.get()):
            step()
        if isinstance(step, str):
            return {"content": step}
        calls = step if isinstance(step, list) else [step]
        spelled = [{"index": at, **call.spelled(self.results)} for at, call in enumerate(calls)]
        return {"content": None, "tool_calls": spelled}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.path.endswith("/chat/completions"):
            self.send_error(404)
            return
        message = {"role": "assistant", **self.server.answer(request)}
        streamed = request.get("stream")
        choice = {
            "index": 0,
            "delta" if streamed else "message": message,
            "finish_reason": "tool_calls" if "tool_calls" in message else "stop",
        }
        body = json.dumps({"id": "scripted", "model": "scripted", "choices": [choice]})
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.end_headers()
        self.wfile.write((f"data: {body}\n\ndata: [DONE]\n\n" if streamed else body).encode())

    def log_message(self, *_):
        pass
