"""As much of a W&B server as the real client needs to upload a run, on loopback."""

import gzip
import json
import re
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_DELETED = "was previously created and deleted; try a new run id"


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.strays = [], []
        self.runs = defaultdict(lambda: {"history": [], "exit_code": None})
        self.is_down = lambda: False
        self.deleted = set()
        self.resumed = []  # the runs of which the client asked how far they had come
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def variables(self):
        """These keep the client here. As its proxy, we get whatever it means for another host."""
        proxies = dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"], self.url)
        proxies["NO_PROXY"] = "127.0.0.1"
        return {
            **proxies,
            **{name.lower(): value for name, value in proxies.items()},
            "WANDB_ERROR_REPORTING": "false",
            "WANDB_X_DISABLE_STATS": "true",
            "WANDB_X_DISABLE_META": "true",
            "WANDB_X_DISABLE_MACHINE_INFO": "true",
            "WANDB_X_STATS_COREWEAVE_METADATA_BASE_URL": self.url,
        }

    def answer(self, path, body):
        if stream := re.fullmatch(r"/files/[^/]+/[^/]+/([^/]+)/file_stream", path):
            return self._stream(self.runs[stream[1]], json.loads(body))
        if path != "/graphql":
            return {}
        query, given = (json.loads(body).get(key) for key in ("query", "variables"))
        if "upsertBucket" in query and given.get("name") in self.deleted:
            return {"errors": [{"message": f"run {given['name']} {_DELETED}"}]}
        if "upsertBucket" in query:
            return {"data": {"upsertBucket": self._upsert(given)}}
        if "RunResumeStatus" in query:
            self.resumed.append(given["name"])
        if "createRunFiles" in query:
            files = [{"name": name, "uploadUrl": f"{self.url}/upload"} for name in given["files"]]
            return {"data": {"createRunFiles": {"runID": "x", "uploadHeaders": [], "files": files}}}
        if "createArtifact(" in query:
            artifact = {"id": "x", "state": "COMMITTED", "artifactSequence": {}}
            return {"data": {"createArtifact": {"artifact": artifact}}}
        viewer = {"id": "x", "entity": "team", "username": "team"}
        return {"data": {"viewer": viewer, "project": None}}

    def _upsert(self, given):
        name = given.get("name") or given["id"]
        self.runs[name] |= {key: value for key, value in given.items() if value is not None}
        project = {"id": "x", "name": self.runs[name].get("project"), "entity": {"name": "team"}}
        return {"bucket": {"id": name, "name": name, "project": project}, "inserted": True}

    def _stream(self, run, sent):
        lines = sent.get("files", {}).get("wandb-history.jsonl", {}).get("content", [])
        run["history"] += map(json.loads, lines)
        run["exit_code"] = sent.get("exitcode", run["exit_code"])
        return {}

    def handle_error(self, request, client_address):
        pass  # the client hangs up when it gives up


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Content-Encoding") == "gzip":
            body = gzip.decompress(body)
        is_stray = not self.path.startswith("/")
        (self.server.strays if is_stray else self.server.requests).append(self.path)
        if is_stray or self.server.is_down():
            return self.send_error(403 if is_stray else 503)
        answer = json.dumps(self.server.answer(self.path, body)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", len(answer))
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_POST = do_PUT = do_CONNECT = _serve

    def log_message(self, *arguments):
        pass
