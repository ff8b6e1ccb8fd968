import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from support import ROOT


def allows(name, version, **platform):
    lines = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    return all(
        version in each.specifier
        for each in map(Requirement, lines)
        if each.name == name and (not each.marker or each.marker.evaluate(platform))
    )


def test_only_intel_macs_are_held_to_the_last_numba_with_a_wheel_for_them():
    assert allows("numba", "0.62.1", sys_platform="darwin", platform_machine="x86_64")
    assert not allows("numba", "0.63.0", sys_platform="darwin", platform_machine="x86_64")
    assert allows("numba", "0.63.0", sys_platform="darwin", platform_machine="arm64")


@pytest.mark.interop
def test_the_interop_extra_installs_one_pygame():
    pytest.importorskip("pygame")
    assert len(set(packages_distributions()["pygame"])) == 1
