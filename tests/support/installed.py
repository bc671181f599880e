"""Run by .ci/check-wheel with the Python of a bare installation, in an empty folder."""

import json
import runpy
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

support = runpy.run_path(str(Path(__file__).with_name("commands.py")))
command = Path(sys.executable).with_name("arena")

refusal = subprocess.run([command, "serve", "--port", "0"], capture_output=True, text=True, timeout=120)
assert refusal.returncode == 2 and 'pip install "pairwise-arena[local]"' in refusal.stderr, refusal.stderr

refusal = subprocess.run([command, "label"], capture_output=True, text=True, timeout=120)
assert refusal.returncode == 2 and 'pip install "pairwise-arena[local]"' in refusal.stderr, refusal.stderr

subprocess.run([command, "init"], check=True)
scripted = runpy.run_path(str(Path(__file__).with_name("scripted.py")))
with scripted["ScriptedServer"](ash=None, birch=None) as server:
    support["write_config"](
        Path("arena.toml"), [{"name": name, "url": server.url} for name in server.scripts], '[page]\nlanguage = "fr"'
    )
    with support["ArenaProcess"](Path.cwd()) as arena, urlopen(arena.url) as page:
        assert b"est la meilleure" in page.read()

Path("votes.csv").write_text("model_a,model_b,winner\nash,birch,model_b\n")
fit = support["run"]("ranking.fit", "votes.csv", "--format", "json", "--verify", "--out", "site")
assert json.loads(fit.stdout)["standings"][0]["model"] == "birch", fit.stderr
print("The wheel works outside the checkout.")
