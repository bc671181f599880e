"""Stands in for the `vllm` command: it lists its model, and notes how it was started."""

import json
import os
import subprocess
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


def install(folder):
    """Copies this file into `folder` as `vllm`.

    Returns the environment in which the launcher finds it, and a function that lists its starts.
    """
    program = folder / "bin" / "vllm"
    notes = folder / "starts.jsonl"
    program.parent.mkdir()
    program.write_text(f"#!{sys.executable}\nNOTES = {str(notes)!r}\n{Path(__file__).read_text()}")
    program.chmod(0o755)
    # The launcher looks among Python's own scripts first, where a real `vllm` may be.
    (program.parent / "sitecustomize.py").write_text(
        "import sysconfig\n"
        "paths = sysconfig.get_paths\n"
        f"sysconfig.get_paths = lambda *a, **k: paths(*a, **k) | {{'scripts': {str(program.parent)!r}}}\n"
    )
    # The checkout is named too, or a command would import whichever copy of the project is installed.
    checkout = Path(__file__).parents[2]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(program.parent), str(checkout)])}

    def starts():
        return [json.loads(line) for line in notes.read_text().splitlines()]

    return environment, starts


def is_running(pid):
    """Returns whether the process exists and is not a zombie."""
    listing = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    state = listing.stdout.strip()
    return bool(state) and not state.startswith("Z")


class Handler(BaseHTTPRequestHandler):
    """Lists the model for any GET, and answers "OK" to any POST."""

    def status(self):
        """Returns 401 if the request lacks a key that is set, else 200. As in vLLM, the flag wins over the variable."""
        key = os.getenv("VLLM_API_KEY")
        if "--api-key" in sys.argv:
            key = sys.argv[sys.argv.index("--api-key") + 1]
        if key and self.headers["Authorization"] != f"Bearer {key}":
            return HTTPStatus.UNAUTHORIZED
        return HTTPStatus.OK

    def do_GET(self):
        self.send_response(self.status())
        self.end_headers()
        listing = {"data": [{"id": _model(), "owned_by": "vllm"}]}
        self.wfile.write(json.dumps(listing).encode())

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(self.status())
        self.end_headers()
        self.wfile.write(b'data: {"choices": [{"delta": {"content": "OK"}, "finish_reason": "stop"}]}\n\n')


def _model():
    _program, _subcommand, model, *_flags = sys.argv
    return model


def _serve(notes):
    if _model() == "too-big":
        sys.exit(
            "Traceback (most recent call last):\n  ...\ntorch.OutOfMemoryError: CUDA out of memory.\nshutting down"
        )
    worker = subprocess.Popen(["sleep", "120"])  # a child that must not outlive the engine
    start = {
        "arguments": sys.argv[1:],
        "pids": [os.getpid(), worker.pid],
        "gpus": os.getenv("CUDA_VISIBLE_DEVICES"),
    }
    with notes.open("a") as file:
        print(json.dumps(start), file=file)
    port = int(sys.argv[-1])
    HTTPServer(("127.0.0.1", port), Handler).serve_forever()


if __name__ == "__main__":
    _serve(notes=Path(globals()["NOTES"]))  # `install` defines it at the top of the copy
