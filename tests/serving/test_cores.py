import pytest

from docjury.serving import cores

TWO_A_CORE = [f"{cpu % 4},{cpu % 4 + 4}" for cpu in range(8)]
INTEL_HYBRID = ["0-1", "0-1", "2-3", "2-3", "4", "5", "6", "7"]
ONE_A_CORE = list(map(str, range(8)))


@pytest.mark.parametrize(
    ("siblings", "performance", "capacities", "allowed", "threads"),
    [
        (TWO_A_CORE, "", [], range(8), 4),
        (TWO_A_CORE, "", [], [0, 4], 1),
        (TWO_A_CORE, "", [], [0, 1, 6], 3),
        (INTEL_HYBRID, "0-3", [], range(8), 2),
        (INTEL_HYBRID, "0-3", [], [5, 6, 7], 3),
        (ONE_A_CORE, "0-1,6", [], range(8), 3),
        (ONE_A_CORE, "", [414] * 4 + [870] * 3 + [1024], range(8), 4),
        ([], "", [], range(8), 8),
    ],
)
def test_a_thread_for_each_fast_physical_core_that_is_allowed(
    tmp_path, monkeypatch, siblings, performance, capacities, allowed, threads
):
    files = {f"system/cpu/cpu{cpu}/topology/thread_siblings_list": one for cpu, one in enumerate(siblings)}
    files |= {f"system/cpu/cpu{cpu}/cpu_capacity": one for cpu, one in enumerate(capacities)}
    for name, text in (files | ({"cpu_core/cpus": performance} if performance else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(cores, "_DEVICES", tmp_path)
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr("os.sched_getaffinity", lambda _: set(allowed), raising=False)
    monkeypatch.delenv("DOCJURY_THREADS", raising=False)
    assert cores.embedded_threads() == threads
    monkeypatch.setenv("DOCJURY_THREADS", "7")
    assert cores.embedded_threads() == 7
