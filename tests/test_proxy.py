"""The providers' own SDKs, through the model proxy to a scripted upstream."""

import base64
import json
import secrets
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anthropic
import openai
import pytest
from google import genai
from websockets.sync.server import serve

MASK = "{{SECRET:DOOR}}"
PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
RESPONSE = {"id": "resp_1", "object": "response", "output": []}
MESSAGE = {"id": "msg_1", "role": "assistant", "content": [], "usage": {"output_tokens": 1}}
CANDIDATE = {"candidates": [{"content": {"role": "model", "parts": [{"text": "hi"}]}}]}


class Upstream(BaseHTTPRequestHandler):
    """Answers with the server's `script`: a list is streamed as events."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers["content-length"]))
        self.server.last = self.path, self.headers, self.body
        script = self.server.script
        if isinstance(script, list):
            names = [f"event: {it['type']}\n" if "type" in it else "" for it in script]
            events = zip(names, map(json.dumps, script), strict=True)
            kind, text = "text/event-stream", "".join(f"{n}data: {d}\n\n" for n, d in events)
        else:
            kind, text = "application/json", json.dumps(script)
        self.send_response(200)
        self.send_header("content-type", kind)
        self.send_header("content-length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def proxy_to(machine, port):
    command = [machine.binary, "proxy", "--upstream", f"http://127.0.0.1:{port}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=machine.env) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


class Scene:
    def __init__(self, machine, server, url):
        self.machine, self.server, self.url = machine, server, url
        self.door, self.key = machine.store("DOOR"), machine.store("PROVIDER_KEY")

    def sent(self, masks):
        """The last request, which has this many masks, no value, and a receipt."""
        path, headers, body = self.server.last
        assert (body.count(MASK.encode()), self.door.encode() in body) == (masks, False)
        (self.machine.work / "body").write_bytes(body)
        self.machine.tacita("audit", "check", "body")
        return path, headers, body

    def openai(self):
        return openai.OpenAI(base_url=f"{self.url}/v1", api_key=self.key, max_retries=0)

    def anthropic(self):
        return anthropic.Anthropic(base_url=self.url, api_key=self.key, max_retries=0)

    def google(self):
        return genai.Client(api_key=self.key, http_options={"base_url": self.url})


@pytest.fixture(autouse=True)
def no_outer_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def scene(machine):
    with ThreadingHTTPServer(("127.0.0.1", 0), Upstream) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with proxy_to(machine, server.server_port) as url:
            yield Scene(machine, server, url)
        server.shutdown()


def test_openai_chat_responses_and_files(scene):
    client, door = scene.openai(), scene.door
    call = {"name": "open", "arguments": json.dumps({"code": door})}
    messages = [
        {"role": "assistant", "tool_calls": [{"id": "c", "type": "function", "function": call}]},
        {"role": "tool", "tool_call_id": "c", "content": door},
    ]
    scene.server.script = [{"choices": [{"delta": {"content": word}}]} for word in ("a", MASK)]
    stream = client.chat.completions.create(model="m", messages=messages, stream=True)
    assert [chunk.choices[0].delta.content for chunk in stream] == ["a", MASK]
    path, headers, body = scene.sent(masks=2)
    assert (path, headers["authorization"]) == ("/v1/chat/completions", f"Bearer {scene.key}")
    arguments = json.loads(body)["messages"][0]["tool_calls"][0]["function"]["arguments"]
    assert json.loads(arguments) == {"code": MASK}

    scene.server.script = RESPONSE
    output = {"type": "function_call_output", "call_id": "c", "output": door}
    assert client.responses.create(model="m", instructions=door, input=[output]).id == "resp_1"
    scene.sent(masks=2)

    batch = json.dumps({"custom_id": "1", "body": {"input": door}}) + "\n"
    client.files.create(file=("batch.jsonl", batch.encode()), purpose="batch")
    scene.sent(masks=1)
    client.images.edit(image=("door.png", PICTURE), prompt=door)
    assert PICTURE in scene.sent(masks=1)[2]


def test_openai_responses_over_a_websocket(machine):
    door, received = machine.store("DOOR"), []

    def answer(socket):
        for message in socket:
            received.append((socket.request.headers["authorization"], message))
            socket.send(json.dumps({"type": "response.completed", "response": RESPONSE}))

    with serve(answer, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with proxy_to(machine, server.socket.getsockname()[1]) as url:
            client = openai.OpenAI(base_url=f"{url}/v1", api_key="own")
            with client.responses.connect() as connection:
                for padding in ("", "word " * 50_000):
                    connection.response.create(model="m", input=padding + door)
                    assert connection.recv().response.id == "resp_1"

    assert len(received) == 2
    for credential, message in received:
        assert credential == "Bearer own"
        assert json.loads(message)["input"].removeprefix("word " * 50_000) == MASK
        machine.tacita("audit", "check", "-", stdin=message)


def test_anthropic_messages_and_token_counts(scene):
    client, door = scene.anthropic(), scene.door
    data = base64.b64encode(PICTURE + door.encode()).decode()
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}
    thinking = {"type": "thinking", "thinking": "Let me look.", "signature": "c2lnbmVk"}
    use = {"type": "tool_use", "id": "t", "name": "open", "input": {"data": door}}
    content = [{"type": "text", "text": door}, image]
    result = {"type": "tool_result", "tool_use_id": "t", "content": content}
    turns = [
        {"role": "assistant", "content": [thinking, use]},
        {"role": "user", "content": [result]},
    ]
    request = {"model": "m", "system": door, "messages": turns}

    scene.server.script = [
        {"type": "message_start", "message": MESSAGE},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "ping"},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "hi"}},
        {"type": "message_stop"},
    ]
    with client.messages.stream(max_tokens=9, **request) as stream:
        assert list(stream.text_stream) == ["hi"]
    _, headers, body = scene.sent(masks=3)
    assert headers["authorization"] == f"Bearer {scene.key}"
    assert headers["anthropic-version"] == client.default_headers["anthropic-version"]
    assert json.loads(body)["messages"] == json.loads(json.dumps(turns).replace(door, MASK))

    scene.server.script = {"input_tokens": 7}
    assert client.messages.count_tokens(**request).input_tokens == 7
    assert scene.sent(masks=3)[0] == "/v1/messages/count_tokens"


def test_gemini(scene):
    client, door, types = scene.google(), scene.door, genai.types
    call = types.FunctionCall(name="open", args={"code": door})
    answer = types.Part.from_function_response(name="open", response={"data": door})
    picture = types.Part.from_bytes(data=PICTURE + door.encode(), mime_type="image/png")
    signed = types.Part(function_call=call, thought_signature=door.encode())
    contents = [
        types.Content(role="model", parts=[signed]),
        types.Content(role="user", parts=[answer, picture]),
    ]
    scene.server.script = [CANDIDATE, CANDIDATE]
    config = {"system_instruction": door}
    stream = client.models.generate_content_stream(model="m", contents=contents, config=config)
    assert [chunk.text for chunk in stream] == ["hi", "hi"]

    path, headers, body = scene.sent(masks=3)
    assert path == "/v1/models/m:streamGenerateContent?alt=sse"
    assert headers["x-goog-api-key"] == scene.key
    model, user = (turn["parts"] for turn in json.loads(body)["contents"])
    assert base64.urlsafe_b64decode(model[0]["thoughtSignature"]) == door.encode()
    assert base64.urlsafe_b64decode(user[1]["inlineData"]["data"]) == picture.inline_data.data


def test_a_providers_own_tokens_go_back_to_it_unless_they_are_stored(scene):
    token, beta = secrets.token_urlsafe(48), scene.anthropic().beta
    scene.server.script = MESSAGE
    for credit, masks in ((token, 0), ({"token": token}, 0), (scene.door, 1)):
        handed = {
            "fallback_credit_token": credit,
            "resumption": {"type": "enabled", "token": token},
        }
        beta.messages.create(model="m", max_tokens=9, messages=[], **handed)
        body = scene.sent(masks)[2]
        assert (body.count(token.encode()), body.count(b"{{SECRET")) == (2 - masks, masks)

    scene.server.script = CANDIDATE
    config = {"continuation_token": secrets.token_bytes(48)}
    with scene.google() as client:
        client.models.generate_content(model="m", contents="hi", config=config)
    sent = json.loads(scene.sent(masks=0)[2])["continuationToken"]
    assert base64.urlsafe_b64decode(sent) == config["continuation_token"]


def test_what_a_provider_sealed_is_spared_and_the_text_beside_it_is_not(scene):
    door = scene.door
    recording = "data:audio/wav;base64," + base64.b64encode(PICTURE + door.encode()).decode()
    items = [
        {"type": "program", "fingerprint": door, "code": "TEXT"},
        {
            "type": "agent_message",
            "content": [{"type": "encrypted_content", "encrypted_content": door}],
        },
        {"output": {"audio": {"audio_url": recording}, "frames": [{"image_url": recording}]}},
        {"type": "compaction", "signature": door, "content": "TEXT"},
        {"type": "google_search_call", "signature": door, "arguments": {"signature": "TEXT"}},
        {"type": "function_call", "signature": "TEXT"},
    ]

    def saying(text):
        return json.loads(json.dumps(items).replace("TEXT", text))

    scene.server.script = RESPONSE
    scene.openai().responses.create(model="m", input=saying(door))
    assert json.loads(scene.server.last[2])["input"] == saying(MASK)


def test_each_sdk_understands_a_refusal(scene):
    deep = json.loads("[" * 130 + "]" * 130)
    request = {"model": "m", "messages": [], "extra_body": {"deep": deep}}
    with pytest.raises(openai.BadRequestError, match="nests deeper") as refused:
        scene.openai().chat.completions.create(**request)
    assert refused.value.code == "too_deep"

    with pytest.raises(anthropic.BadRequestError, match="nests deeper") as refused:
        scene.anthropic().messages.create(max_tokens=9, **request)
    assert refused.value.body["error"]["type"] == "invalid_request_error"

    client, config = scene.google(), {"http_options": {"extra_body": {"deep": deep}}}
    with pytest.raises(genai.errors.ClientError) as refused:
        client.models.generate_content(model="m", contents="hi", config=config)
    assert refused.value.status == "INVALID_ARGUMENT"
    assert "nests deeper" in refused.value.message
