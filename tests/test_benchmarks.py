"""The one command in front of the benchmarks."""

from pathlib import Path

import pytest

from benchmarks import __main__ as command

RESULTS = (Path(__file__).parents[1] / "docs/results.md").read_text()


def test_it_lists_each_benchmark_and_the_manual_names_it(capsys):
    assert command.main([]) == 0
    listed = [line for line in capsys.readouterr().out.splitlines() if not line.startswith(" ")]
    assert listed == list(command.RUNS)
    assert [name for name in listed if f"`{name}`" not in RESULTS] == []


def test_a_benchmark_gets_its_files_and_further_arguments_and_may_fail(tmp_path, monkeypatch, capfd):
    (tmp_path / "echo.py").write_text("import sys; print(sys.argv[1:]); sys.exit('--fail' in sys.argv)")
    (tmp_path / "a b.pdf").touch()
    monkeypatch.setattr(command, "FOLDER", tmp_path)
    monkeypatch.setattr(command, "RUNS", {"echo": ["DATA/*.pdf --pages 4"]})
    assert command.main(["echo", "--data", str(tmp_path)]) == 0
    assert str([str(tmp_path / "a b.pdf"), "--pages", "4"]) in capfd.readouterr().out
    assert command.main(["echo", "--data", str(tmp_path), "--", "--fail"]) == 1


def test_missing_data_is_named_before_anything_runs(tmp_path, capfd):
    with pytest.raises(SystemExit):
        command.main(["kills", "field_cases", "--data", str(tmp_path)])
    printed = capfd.readouterr()
    assert "DATA/field_cases/cases.jsonl is needed" in printed.err
    assert printed.out == ""
