"""A model hub on loopback that serves one directory as the repository `acme/tiny`."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL_NAME = "acme/tiny"


class FakeHub(ThreadingHTTPServer):
    def __init__(self, directory):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.directory, self.url = directory, f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.corrupts_weights = False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.requests.append((self.command, self.path))
        path = hub.directory / self.path.partition("/resolve/")[2].partition("/")[2]
        content = path.read_bytes() if path.is_file() else b""
        self.send_response(200 if content else 404)
        self.send_header("X-Repo-Commit", "1" * 40)
        self.send_header("Content-Length", str(len(content)))
        self.send_header(
            *(("ETag", hashlib.sha256(content).hexdigest()) if content else ("X-Error-Code", "EntryNotFound"))
        )
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content[::-1] if hub.corrupts_weights and path.suffix == ".onnx" else content)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass
