"""A stand-in for the server that records what the client sends, and can misbehave as a real one never would."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

RUN = {"id": "1", "verdict": "pass", "url": "", "reports": [], "races": [], "warnings": []}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_call(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, answer, headers = self.server.answer(self.path, self.headers, body)
        answer = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(answer), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_POST = do_PUT = handle_call

    def log_message(self, *args):
        pass


class ScriptedServer(ThreadingHTTPServer):
    """`script` maps the end of a path to a list of (status, body, headers), each given once before the usual answer."""

    def __init__(self, case):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls, self.script = [], {}
        self.missing = {"binaries": [], "sources": []}
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        case.addCleanup(self.server_close)
        case.addCleanup(self.shutdown)

    def answer(self, path, headers, body):
        self.calls.append((path, headers, body))
        path = path.partition("?answered=")[0]
        for ending, answers in self.script.items():
            if path.endswith(ending) and answers:
                return answers.pop(0)
        if path.endswith("/uploads"):
            return 200, {"upload": "u", "missing": self.missing}, {}
        if path.endswith("/finish"):
            return 200, {"run": "1", "verdict": "pass"}, {}
        return 200, RUN if "/result" in path else {}, {}

    def bodies(self, part):
        return [body for path, _, body in self.calls if path.split("/")[5:] == part.split("/")]

    def last_bundle(self):
        """The last envelope, with the keys "project" and "tree" (its lines) added."""
        path, _, body = [call for call in self.calls if call[0].endswith("/uploads")][-1]
        line, rest = body.split(b"\n", 1)
        envelope = json.loads(line)
        size = sum(part["size"] for part in envelope["parts"] if part["type"] == "tree")
        return envelope | {"project": unquote(path.split("/")[4]), "tree": rest[:size].decode().splitlines()}
