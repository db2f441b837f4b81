"""Installs a user's own operators, as docs/operators.md says."""

import os
import re
import tomllib

from tests.servers import ROOT

PAGE = (ROOT / "docs/operators.md").read_text()
DECLARATION, PROJECT = (re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1] for language in ("python", "toml"))


def install_plugin(declaration, folder, monkeypatch):
    (folder / "my_ops.py").write_text(declaration)
    (metadata := folder / "my_ops-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: my-ops\nVersion: 1.0\n")
    [(group, entries)] = tomllib.loads(PROJECT)["project"]["entry-points"].items()
    (metadata / "entry_points.txt").write_text(f"[{group}]\nmy_ops = {entries['my_ops']}\n")
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    monkeypatch.chdir(folder)
