import ast
import re
import subprocess
import sys
import tomllib

import pytest
from support import ROOT

# Each part may import only itself and those before it.
LAYERS = ["_jit", "_game", "_exact", "_depth", "_agents", "_matches", "_contest", "data", "cli"]


def sources(*folders):
    return [path for folder in folders for path in sorted((ROOT / folder).rglob("*.py"))]


def nodes(path, kind):
    return [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, kind)]


def imported(path):
    names = [alias.name for node in nodes(path, ast.Import) for alias in node.names]
    for node in nodes(path, ast.ImportFrom):
        names += [f"{node.module}.{alias.name}" for alias in node.names]
    return {name.split(".")[1] for name in names if name.startswith("cnsolve.")}


def test_imports_point_one_way():
    for path in sources("solver", "data", "cli"):
        if path.name == "__main__.py":
            continue
        part = next((part for part in path.relative_to(ROOT).parts if part in LAYERS), "_contest")
        assert not imported(path) & set(LAYERS[LAYERS.index(part) + 1 :]), path


def test_only_the_command_prints():
    for path in sources("solver", "data"):
        prints = [call for call in nodes(path, ast.Call) if ast.unparse(call.func) == "print"]
        assert all(re.search(r"file=(?!sys\.)", ast.unparse(call)) for call in prints), path


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = {path.parent.relative_to(ROOT) for path in sources("solver", "data", "cli")}
    found = {".".join(["cnsolve", *folder.parts]).replace(".solver", "") for folder in folders}
    assert found == set(listed)


@pytest.mark.parametrize("arguments", ["--help", "generate --help", "--version"])
def test_help_loads_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "cnsolve", *arguments.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    modules = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in modules
    assert not modules & {"numba", "numpy", "pyarrow"}
