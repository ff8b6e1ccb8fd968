import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT

PROGRAM = """
import logging; logging.basicConfig(); logging.getLogger("cnsolve").setLevel("INFO")
from cnsolve.outer import answer
print(answer())
"""


@pytest.fixture
def package(tmp_path):
    """A copy of the package, with a kernel whose helper and constant are in other files."""
    package = shutil.copytree(ROOT / "solver", tmp_path / "cnsolve")
    (package / "constant.py").write_text("VALUE = 1")
    (package / "inner.py").write_text(
        "from cnsolve._jit.decorators import inline\nfrom cnsolve.constant import VALUE\n"
        "@inline\ndef helper(): return VALUE"
    )
    (package / "outer.py").write_text(
        "from cnsolve._jit.decorators import kernel\nfrom cnsolve import (\n    inner,\n)\n"
        "@kernel\ndef answer(): return inner.helper()"
    )
    return package


def run(package, cache):
    environment = os.environ | {"CNSOLVE_CACHE_DIR": str(cache)}
    command = [sys.executable, "-B", "-c", PROGRAM]
    done = subprocess.run(
        command, cwd=package.parent, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return int(done.stdout), "compiling" in done.stderr


def test_a_kernel_is_cached_until_its_file_is_damaged_or_any_source_changes(package, tmp_path):
    cache = tmp_path / "cache"
    assert run(package, cache) == (1, True)
    assert run(package, cache) == (1, False)

    [compiled] = cache.iterdir()
    compiled.write_bytes(compiled.read_bytes()[:-100])
    assert run(package, cache) == (1, True)

    (package / "constant.py").write_text("VALUE = 2")
    assert run(package, cache) == (2, True)

    with (package / "_jit" / "linked_only.py").open("a") as pipeline:
        pipeline.write("\n")
    assert run(package, cache) == (2, True)


def test_it_works_with_nowhere_to_keep_the_cache(package):
    assert run(package, package / "outer.py" / "cache") == (1, True)


CLOSURES = """
from cnsolve._jit.decorators import kernel, subroutine
from cnsolve._jit.records import new_record

def counter(step):
    @subroutine
    def count(record, times):
        return step + count(record, times - 1) * record.factor if times else 0
    return kernel(lambda record, times: count(record, times))

def counted(step, field):
    fields = type("Fields", (), {"__annotations__": {"factor": int, field: int}})
    return counter(step)(new_record(fields, factor=1), 3)
"""


def test_closures_of_one_function_that_were_cached_apart_stay_apart(package, tmp_path):
    (package / "closures.py").write_text(CLOSURES)

    def answer(expression):
        (package / "outer.py").write_text(
            f"from cnsolve.closures import counted\ndef answer(): return {expression}"
        )
        return run(package, tmp_path / "cache")

    assert [answer("counted(1, 'a')"), answer("counted(2, 'b')")] == [(3, True), (6, True)]
    assert answer("10 * counted(1, 'a') + counted(2, 'b')") == (36, False)
