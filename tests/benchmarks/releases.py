"""Installs an earlier commit to compare with. It imports little: a child's peak memory starts from its parent's."""

import subprocess
import sys
from pathlib import Path


def installed(commit):
    """A commit's files, and a Python that has it with the libraries that it pinned. Both are kept for the next run."""
    repository = Path(__file__).parents[2]
    digest = subprocess.check_output(["git", "rev-parse", commit], cwd=repository, text=True).strip()
    tree = repository / ".venv" / "releases" / digest
    python = tree / "venv/bin/python"
    if not (tree / "venv/bin/arena").exists():
        tree.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "archive", commit], cwd=repository)
        subprocess.run(["tar", "-x", "-C", tree], input=archive, check=True)
        subprocess.run([sys.executable, "-m", "venv", tree / "venv"], check=True)
        install = [python, "-m", "pip", "install", "--quiet", "--constraint", "constraints.txt", "."]
        subprocess.run(install, cwd=tree, stdout=sys.stderr, check=True)
    return tree, python
