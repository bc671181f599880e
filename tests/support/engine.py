"""Stands in for the `vllm` command: it lists its model, and notes how it was started."""

import json
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


def install(folder):
    """Returns the environment in which `vllm` is this program, and a function that lists its starts."""
    program, notes = folder / "bin" / "vllm", folder / "starts.jsonl"
    program.parent.mkdir()
    program.write_text(f"#!{sys.executable}\nNOTES = {str(notes)!r}\n{Path(__file__).read_text()}")
    program.chmod(0o755)
    # The launcher looks among Python's own scripts first, where a real `vllm` may be.
    (program.parent / "sitecustomize.py").write_text(
        "import sysconfig\n"
        "paths = sysconfig.get_paths\n"
        f"sysconfig.get_paths = lambda *a, **k: paths(*a, **k) | {{'scripts': {str(program.parent)!r}}}\n"
    )
    environment = os.environ | {"PYTHONPATH": str(program.parent)}
    return environment, lambda: [json.loads(line) for line in notes.read_text().splitlines()]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


class Handler(BaseHTTPRequestHandler):
    def status(self):
        """As in vLLM, the flag's key wins over the variable's."""
        key = sys.argv[sys.argv.index("--api-key") + 1] if "--api-key" in sys.argv else os.getenv("VLLM_API_KEY")
        return 401 if key and self.headers["Authorization"] != f"Bearer {key}" else 200

    def do_GET(self):
        self.send_response(self.status())
        self.end_headers()
        self.wfile.write(json.dumps({"data": [{"id": sys.argv[2], "owned_by": "vllm"}]}).encode())

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(self.status())
        self.end_headers()
        self.wfile.write(b'data: {"choices": [{"delta": {"content": "OK"}, "finish_reason": "stop"}]}\n\n')


if __name__ == "__main__":
    if sys.argv[2] == "too-big":
        sys.exit(
            "Traceback (most recent call last):\n  ...\ntorch.OutOfMemoryError: CUDA out of memory.\nshutting down"
        )
    worker = subprocess.Popen(["sleep", "120"])
    with Path(globals()["NOTES"]).open("a") as file:
        start = {
            "arguments": sys.argv[1:],
            "pids": [os.getpid(), worker.pid],
            "gpus": os.getenv("CUDA_VISIBLE_DEVICES"),
        }
        print(json.dumps(start), file=file)
    HTTPServer(("127.0.0.1", int(sys.argv[-1])), Handler).serve_forever()
