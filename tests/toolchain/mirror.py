"""A conda channel, a package index and NVIDIA's archives on this machine, with tiny packages and faults on demand."""

import hashlib
import io
import json
import os
import ssl
import sys
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from rattler import Subdir

from nvccfix._toolchain.fetch.pins import PLATFORM

_PACKAGES = (".whl", ".tar.bz2", ".tar.xz", ".zip")
SUBDIR = str(Subdir.current())
FETCH = """
import sys
from nvccfix._toolchain.fetch.wants import *
from nvccfix._toolchain.fetch.pins import read_pin
from nvccfix._toolchain.fetch.store import pin_of
try:
    for call in sys.argv[1:]:
        print(eval(call))
except FetchError as error:
    sys.exit(str(error))
"""


def fetch_command(*calls, before=""):
    return [sys.executable, "-c", before + FETCH, *calls]


class Mirror:
    """`requests` lists each path asked for. While `gate` is closed, a package's download stops half way."""

    def __init__(self, certificate=None):
        self.files, self.requests, self.records = {}, [], {}
        self.gate, self.is_stalled = threading.Event(), threading.Event()
        self.gate.set()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.server.handle_error = lambda *_: None  # clients are killed in mid-request
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server.server_port}"
        self.files["/conda-forge/noarch/repodata.json"] = b'{"packages": {}}'
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.gate.set()
        self.server.shutdown()
        self.server.server_close()

    def _handler(mirror):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                mirror.requests.append(self.path)
                path = urlsplit(self.path).path
                body = mirror.files.get(path, b"")
                self.send_response(200 if body else 404)
                self.send_header("Content-Type", "text/html" if path.endswith("/") else "application/octet-stream")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                if self.command == "GET":
                    self.wfile.write(body[: len(body) // 2])
                    if path.endswith(_PACKAGES) and not mirror.gate.is_set():
                        mirror.is_stalled.set()
                        mirror.gate.wait()
                    self.wfile.write(body[len(body) // 2 :])

            do_HEAD = do_GET

            def log_message(self, *_):
                pass

        return Handler

    def downloads(self):
        return [os.path.basename(path) for path in self.requests if path.endswith(_PACKAGES)]

    def conda(self, name, version, files=(), depends=(), is_forged=False):
        index = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": list(depends)}
        contents = {**dict(files), "info/index.json": json.dumps(index), "info/files": "\n".join(dict(files))}
        file, body = f"{name}-{version}-0.tar.bz2", tarred(contents, "bz2")
        self.records[file] = {**index, "subdir": SUBDIR, "size": len(body), "sha256": _hash(body, is_forged)}
        self.files[f"/conda-forge/{SUBDIR}/{file}"] = body
        self.files[f"/conda-forge/{SUBDIR}/repodata.json"] = json.dumps({"packages": self.records}).encode()

    def wheel(self, name, version, files=(), requires=(), is_forged=False):
        stem = f"{name.replace('-', '_')}-{version}"
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        contents = {
            **dict(files),
            f"{stem}.dist-info/METADATA": metadata + "".join(f"Requires-Dist: {r}; extra == 'all'\n" for r in requires),
            f"{stem}.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            f"{stem}.dist-info/RECORD": "".join(f"{path},,\n" for path in dict(files)),
        }
        file, body, page = f"{stem}-py3-none-any.whl", zipped(contents), f"/simple/{name}/"
        self.files[f"/files/{file}"] = body
        link = f'<a href="/files/{file}#sha256={_hash(body, is_forged)}">{file}</a>'
        self.files[page] = self.files.get(page, b"<!DOCTYPE html>") + link.encode()

    def archive(self, name, version, files, release="11.8.0", platform=None, is_forged=False):
        """Lays it out as NVIDIA's server does, and adds it to the release's manifest."""
        platform = platform or PLATFORM.replace("aarch64", "sbsa")
        top = f"{name}-{platform}-{version}-archive"
        contents = {f"{top}/{path}": text for path, text in {"LICENSE": name, **files}.items()}
        ending, body = (".zip", zipped(contents)) if "windows" in platform else (".tar.xz", tarred(contents, "xz"))
        path, manifest = f"{name}/{platform}/{top}{ending}", f"/redist/redistrib_{release}.json"
        entries = json.loads(self.files.get(manifest, '{"release_date": "2022-10-03"}'))
        file = {"relative_path": path, "sha256": _hash(body, is_forged), "size": str(len(body))}
        entries[name] = {"license": "CUDA Toolkit", "version": version, platform: file}
        self.files |= {f"/redist/{path}": body, manifest: json.dumps(entries).encode()}

    def variables(self, home):
        """An environment in which this is the only server that anything knows of."""
        steering = ("PIP_", "UV_", "CONDA", "MAMBA", "SSL_CERT", "REQUESTS_CA", "CURL_CA", "XDG_")
        kept = {k: v for k, v in os.environ.items() if not k.startswith(steering) and not k.lower().endswith("_proxy")}
        return {
            **kept,
            "HOME": str(home),
            "CONDA_CHANNEL_ALIAS": self.url,
            "NVCCFIX_CUDA_REDIST": f"{self.url}/redist",
            "PIP_INDEX_URL": f"{self.url}/simple",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_NO_CACHE_DIR": "1",
            "PIP_RETRIES": "0",
            "UV_HTTP_RETRIES": "0",
        }


def tarred(contents, compression=""):
    """Each value is a file's text, or the type and link target of another kind of member."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode=f"w:{compression}") as tar:
        for path, content in contents.items():
            member = tarfile.TarInfo(path)
            if isinstance(content, str):
                member.size, member.mode = len(content), 0o755
                tar.addfile(member, io.BytesIO(content.encode()))
            else:
                member.type, member.linkname = content
                tar.addfile(member)
    return archive.getvalue()


def zipped(contents):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        for path, text in contents.items():
            members.writestr(zipfile.ZipInfo(path), text)
    return archive.getvalue()


def _hash(body, is_forged):
    return hashlib.sha256(b"another file" if is_forged else body).hexdigest()
