"""A small Hub on loopback, which answers the requests that huggingface-hub makes for LFS uploads and downloads."""

import base64
import hashlib
import json
import re
import socket
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

TOKEN = "hf_loopback"
REPO = r"(?P<name>[^/]+/[^/]+)"


@dataclass
class Repository:
    private: bool
    commits: dict[str, dict[str, bytes]] = field(default_factory=lambda: {"0" * 40: {}})

    @property
    def head(self):
        return list(self.commits)[-1]

    @property
    def files(self):
        return self.commits[self.head]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, content, status=200, headers=()):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def refuse(self, status, code):
        return self.reply({"error": code}, status, {"X-Error-Code": code})

    def route(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path, trusted = self.path.partition("?")[0], self.headers.get("Authorization") == f"Bearer {TOKEN}"
        self.server.requests.append((self.command, path))
        routes = {
            "/api/repos/create": self.create,
            "/api/validate-yaml": lambda: self.reply({}),
            r"/lfs/(?P<oid>\w+)": self.store,
            rf"/{REPO}\.git/info/lfs/objects/batch": self.batch,
            f"/api/models/{REPO}/preupload/main": self.preupload,
            f"/api/models/{REPO}/commit/main": self.commit,
            f"/api/models/{REPO}/tree/(?P<revision>[^/]+)": self.tree,
            f"/api/models/{REPO}(?:/revision/(?P<revision>[^/]+))?": self.info,
            f"/{REPO}/resolve/(?P<revision>[^/]+)/(?P<file>.+)": self.resolve,
        }
        found = [(match, answer) for pattern, answer in routes.items() if (match := re.fullmatch(pattern, path))]
        if not found:
            return self.refuse(404, "NoSuchRoute")
        if self.command == "POST" and not trusted:
            return self.refuse(401, "Unauthorized")
        arguments, answer = found[0][0].groupdict(), found[0][1]
        if "name" in arguments:
            self.name = arguments.pop("name")
            self.repository = self.server.repositories.get(self.name)
            if self.repository is None or (self.repository.private and not trusted):
                return self.refuse(404 if trusted else 401, "RepoNotFound")
            revision = arguments.pop("revision", None)
            self.sha = self.repository.head if revision in (None, "main") else revision
            if self.sha not in self.repository.commits:
                return self.refuse(404, "RevisionNotFound")
            self.files = self.repository.commits[self.sha]
        return answer(**arguments)

    do_GET = do_HEAD = do_POST = do_PUT = route

    def create(self):
        asked = json.loads(self.body)
        name = f"{asked['organization']}/{asked['name']}"
        status = 409 if name in self.server.repositories else 200
        private = asked.get("private") or asked.get("visibility") == "private"
        self.server.repositories.setdefault(name, Repository(private))
        self.reply({"url": f"{self.server.url}/{name}"}, status)

    def preupload(self):
        paths = [file["path"] for file in json.loads(self.body)["files"]]
        modes = {path: "lfs" if path.endswith(".safetensors") else "regular" for path in paths}
        self.reply({"files": [{"path": path, "uploadMode": modes[path], "shouldIgnore": False} for path in paths]})

    def batch(self):
        objects = json.loads(self.body)["objects"]
        for each in objects:
            each["actions"] = {"upload": {"href": f"{self.server.url}/lfs/{each['oid']}"}}
        self.reply({"transfer": "basic", "objects": objects})

    def store(self, oid):
        self.server.blobs[oid] = self.body
        self.reply({})

    def commit(self):
        files = dict(self.files)
        for line in map(json.loads, self.body.splitlines()):
            value = line["value"]
            if line["key"] == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif line["key"] == "lfsFile":
                files[value["path"]] = self.server.blobs[value["oid"]]
        sha = hashlib.sha1(self.sha.encode() + self.body).hexdigest()
        self.repository.commits[sha] = files
        self.reply({"commitOid": sha, "commitUrl": f"{self.server.url}/{self.name}/commit/{sha}"})

    def info(self):
        siblings = [{"rfilename": path} for path in self.files]
        self.reply({"id": self.name, "sha": self.sha, "private": self.repository.private, "siblings": siblings})

    def tree(self):
        self.reply(
            [
                {"type": "file", "path": path, "size": len(content), "oid": hashlib.sha1(content).hexdigest()}
                for path, content in self.files.items()
            ]
        )

    def resolve(self, file):
        if file not in self.files:
            return self.refuse(404, "EntryNotFound")
        etag = hashlib.sha1(self.files[file]).hexdigest()
        return self.reply(self.files[file], headers={"X-Repo-Commit": self.sha, "ETag": f'"{etag}"'})


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """The client is logged in to the small Hub, has an empty cache, and can look up no other host."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.url, server.repositories, server.blobs, server.requests = (
        f"http://127.0.0.1:{server.server_port}",
        {},
        {},
        [],
    )
    look_up = socket.getaddrinfo

    def only_this_hub(host, port, *arguments, **options):
        assert (host, port) == server.server_address, f"a test tried to reach {host}:{port}"
        return look_up(host, port, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_this_hub)
    # The client reads its environment once, at import, so its constants are set instead.
    settings = {
        "ENDPOINT": server.url,
        "HUGGINGFACE_CO_URL_TEMPLATE": server.url + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "cache"),
        "HF_TOKEN_PATH": str(tmp_path / "token"),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_XET": True,
    }
    for name, value in settings.items():
        monkeypatch.setattr(constants, name, value)
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
