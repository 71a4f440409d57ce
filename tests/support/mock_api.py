"""A stand-in for the model, on loopback, so that the real client calls tools and asks its questions."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


def call(tool, **arguments):
    return {"type": "tool_use", "name": tool, "input": arguments}


def bash(command):
    return call("Bash", command=command, description="A step")


class MockApi:
    """`replies` has the texts and calls that answer each prompt. After them comes "PROMPT: done"."""

    def __init__(self, replies):
        self.replies = replies
        self.requests = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.api = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def tool_results(self):
        """Those of the last request."""
        blocks = (block for message in self.requests[-1]["messages"] for block in blocks_of(message))
        return [block for block in blocks if block["type"] == "tool_result"]

    def reply_to(self, request):
        self.requests.append(request)
        is_answered = False
        for message in reversed(request["messages"] if request.get("tools") else []):
            is_answered |= message["role"] == "assistant"
            texts = [block.get("text", "").strip() for block in blocks_of(message)]
            if prompt := next((text for text in reversed(texts) if text in self.replies), None):
                return [f"{prompt}: done"] if is_answered else self.replies[prompt]
        return ["ok"]


def blocks_of(message):
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.partition("?")[0] != "/v1/messages" or not request.get("stream"):
            self.send_error(404)
            return
        reply = self.server.api.reply_to(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for kind, fields in _events(request["model"], reply, len(self.server.api.requests)):
            self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode())

    def log_message(self, *_):
        pass


def _events(model, reply, number):
    usage = {"input_tokens": 10, "output_tokens": 10}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model, "content": []}
    yield "message_start", {"message": message | {"usage": usage}}
    for index, part in enumerate(reply):
        if isinstance(part, str):
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": part}
        else:
            block = part | {"id": f"toolu_{number}_{index}", "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(part["input"])}
        yield "content_block_start", {"index": index, "content_block": block}
        yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    reason = "end_turn" if isinstance(reply[-1], str) else "tool_use"
    yield "message_delta", {"delta": {"stop_reason": reason}, "usage": usage}
    yield "message_stop", {}
