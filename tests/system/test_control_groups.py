"""Default threads and memory inside control groups, laid out as the kernel shows them."""

import os
import sys
from types import SimpleNamespace

import psutil
import pytest

from cnsolve import OptionError, Solver
from cnsolve._support.resources import memory_budget, thread_count, usable_memory

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has control groups")

GB = 1 << 30
CORES, MEMORY = 64, 256 * GB
V1_UNLIMITED = 9223372036854771712
V2 = {"": "cgroup2 cgroup2 rw"}
V1 = {"cpu,cpuacct": "cgroup cgroup rw,cpu,cpuacct", "memory": "cgroup cgroup rw,memory"}

# Each has the mounts, /proc/self/cgroup, the groups' files, and the threads and bytes they allow.
LAYOUTS = {
    "no limit": (V2, "0::/user", {"user/cpu.max": "max 100000", "user/memory.max": "max"}, 64, 256),
    "no control groups": ({}, "", {}, 64, 256),
    "a container": (V2, "0::/", {"cpu.max": "150000 100000", "memory.max": 3 * GB}, 2, 3),
    "a systemd unit, in a slice with less memory": (
        V2,
        "0::/work.slice/label.service",
        {
            "work.slice/cpu.max": "800000 100000",
            "work.slice/memory.max": 2 * GB,
            "work.slice/label.service/cpu.max": "10000 100000",
            "work.slice/label.service/memory.max": 6 * GB,
            "work.slice/other.service/memory.max": GB,
        },
        1,
        2,
    ),
    "a Slurm task, limited by its job": (
        V2,
        "0::/slurmstepd.scope/job_7/step_0/task_0",
        {
            "slurmstepd.scope/job_7/memory.max": 4 * GB,
            "slurmstepd.scope/job_7/step_0/memory.max": "max",
            "slurmstepd.scope/job_7/step_0/task_0/memory.max": "max",
            "slurmstepd.scope/job_7/step_0/task_0/cpuset.cpus.effective": "4-7,12",
        },
        5,
        4,
    ),
    "the same on version 1": (
        V1 | {"unified": V2[""]},
        "4:memory:/slurm/job_7/step_0\n2:cpu,cpuacct:/slurm/job_7\n0::/",
        {
            "memory/memory.limit_in_bytes": V1_UNLIMITED,
            "memory/slurm/job_7/memory.limit_in_bytes": 5 * GB,
            "memory/slurm/job_7/step_0/memory.limit_in_bytes": V1_UNLIMITED,
            "cpu,cpuacct/cpu.cfs_quota_us": -1,
            "cpu,cpuacct/cpu.cfs_period_us": 100_000,
            "cpu,cpuacct/slurm/job_7/cpu.cfs_quota_us": 300_000,
            "cpu,cpuacct/slurm/job_7/cpu.cfs_period_us": 100_000,
        },
        3,
        5,
    ),
    "version 1 with no limit": (
        V1,
        "4:memory:/",
        {"memory/memory.limit_in_bytes": V1_UNLIMITED},
        64,
        256,
    ),
}


@pytest.fixture
def enter(tmp_path, monkeypatch):
    """Puts the process on a large machine, in the groups that its arguments describe."""
    import proclimits

    def enter(mounts, membership, files):
        mount_lines = (f"1 1 0:1 / {tmp_path / at} rw - {kind}\n" for at, kind in mounts.items())
        kernel_files = {
            "_PROC_SELF_MOUNTINFO": "".join(mount_lines),
            "_PROC_SELF_CGROUP": membership,
            "_PROC_MEMINFO": f"MemTotal: {MEMORY >> 10} kB",
            "_SYS_CPU_ONLINE": f"0-{CORES - 1}",
        }
        usage = {
            name.replace(limit, used): 0
            for name in files
            for limit, used in [("memory.max", "memory.current"), ("limit_in", "usage_in")]
            if limit in name
        }
        for name, content in (files | usage | kernel_files).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")
        for name in kernel_files:
            monkeypatch.setattr(f"proclimits._cgroup.{name}", tmp_path / name)
        proclimits.clear_cache()

    monkeypatch.setattr(os, "cpu_count", lambda: CORES)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(CORES))
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=MEMORY))
    yield enter
    proclimits.clear_cache()


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_tightest_limit_above_the_process_holds(enter, name):
    *layout, threads, gigabytes = LAYOUTS[name]
    enter(*layout)
    assert (thread_count(None), usable_memory()) == (threads, gigabytes * GB)


def test_the_table_is_sized_from_the_limit(enter):
    enter(V2, "0::/job", {"job/memory.max": GB})
    assert memory_budget(None) == GB // 4
    with pytest.raises(OptionError, match="more than the 1GB"):
        Solver(memory="2GB")


def test_affinity_narrows_a_quota(enter, monkeypatch):
    enter(V2, "0::/job", {"job/cpu.max": "800000 100000"})
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 5, 6})
    assert thread_count(None) == 3
