"""A scripted Messages API on loopback. Its token counts decide how full the window is."""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUMMARY = "<summary>Some work was done.</summary>"
ids = itertools.count()


def answer(text="Done.", tokens=20_000, *calls, thinking=""):
    """One reply of the model. Each call is (tool, input)."""
    return {"text": text, "tokens": tokens, "calls": calls, "thinking": thinking}


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (list, dict)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


class Request:
    def __init__(self, body):
        messages = body["messages"]
        replies = [n for n, message in enumerate(messages) if message["role"] == "assistant"]
        self.body, self.turns = body, len(replies)
        self.text = "\n".join(strings([body.get("system"), messages]))
        self.opening = "\n".join(strings(messages[: min(replies, default=len(messages))]))
        self.news = "\n".join(strings(messages[max(replies, default=-1) + 1 :]))


class Api(ThreadingHTTPServer):
    """`script` is a list of answers, or a function from a Request to one. A str is an error."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []
        self.summariser = lambda request: answer(SUMMARY, 1000)
        self.requests, self.summaries, self.other_hosts = [], [], []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def decide(self, body):
        request = Request(body)
        if "detailed summary of the conversation" in request.news:
            self.summaries.append(request)
            return self.summariser(request)
        if not body.get("tools"):  # A title for the session, or the like.
            return answer("Aside", 10)
        self.requests.append(request)
        if callable(self.script):
            return self.script(request)
        return self.script.pop(0) if self.script else answer("The script has run out.")

    def handle_error(self, request, client_address):
        """Claude Code drops its connections when it ends."""


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_CONNECT(self):
        self.server.other_hosts.append(self.path)
        self.send_error(403)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if "count_tokens" in self.path:
            return self.finish_with(200, json.dumps({"input_tokens": 50}))
        if not self.path.startswith("/v1/messages"):
            return self.send_error(404)
        chosen = self.server.decide(body)
        if isinstance(chosen, str):
            error = {"type": "invalid_request_error", "message": chosen}
            return self.finish_with(400, json.dumps({"type": "error", "error": error}))
        events = list(stream(chosen, body["model"]))
        if not body.get("stream"):
            whole = {**events[0]["message"], "content": [{"type": "text", "text": chosen["text"]}]}
            return self.finish_with(200, json.dumps(whole))
        text = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        return self.finish_with(200, text, "text/event-stream")

    def finish_with(self, status, text, kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())


def stream(chosen, model):
    third = chosen["tokens"] // 3
    usage = {"input_tokens": chosen["tokens"] - 2 * third, "output_tokens": 1}
    usage.update(cache_creation_input_tokens=third, cache_read_input_tokens=third)
    message = {"id": f"msg_{next(ids)}", "type": "message", "role": "assistant", "model": model}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    parts = [({"type": "text", "text": ""}, {"type": "text_delta", "text": chosen["text"]})]
    parts = parts if chosen["text"] else []
    if chosen["thinking"]:
        block = {"type": "thinking", "thinking": chosen["thinking"], "signature": ""}
        parts.insert(0, (block, {"type": "signature_delta", "signature": "signed"}))
    for name, given in chosen["calls"]:
        block = {"type": "tool_use", "id": f"toolu_{next(ids)}", "name": name, "input": {}}
        parts.append((block, {"type": "input_json_delta", "partial_json": json.dumps(given)}))
    for index, (block, delta) in enumerate(parts):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = {"stop_reason": "tool_use" if chosen["calls"] else "end_turn"}
    yield {"type": "message_delta", "delta": reason, "usage": {"output_tokens": 20}}
    yield {"type": "message_stop"}
