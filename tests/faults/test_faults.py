"""Every planted fault still fits the source, and a few are run. `make faults` runs them all."""

import json

import pytest

import symbayes as sb
from tests.faults.planting import FAULTS, examine, faulty_copy, judge, python


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_a_fault_changes_one_line_that_is_found_once(fault):
    assert "\n" not in fault.old + fault.new and fault.old != fault.new
    assert fault.model or fault.command or (fault.is_trusted and fault.test)
    compile(fault.planted(), fault.file, "exec")


@pytest.mark.parametrize(
    ("name", "catcher"),
    [
        ("a squared likelihood", "checker"),
        ("a mean that does not exist", "checker"),
        ("an observed event that is dropped", "checker"),
        ("the checker drops a Jacobian", "checker"),
        ("costs read the wrong way round", "checker"),
        ("a wrong sixth Gaussian moment", "crosscheck"),
        ("a Beta's CDF written out with its shapes swapped", "crosscheck"),
        ("a normal family that declares its sd as its variance", "crosscheck"),
        ("a series that stops early, and drops its tail", "crosscheck"),
    ],
)
def test_a_fault_is_caught(name, catcher):
    found = examine(FAULTS[name])
    assert found.catcher == catcher, found.detail


def test_a_fault_that_its_model_does_not_meet_is_a_miss():
    found = examine(FAULTS["a squared likelihood"]._replace(model="h ~ Beta(2, 2); ask mean(h)"))
    assert not found.catcher and "the answer should change" in found.detail


@pytest.mark.parametrize(
    ("sound", "faulty"),
    [("proved", "proved"), ("proved", "unchecked"), ("proved", "a crash"), ("refuted", "refuted")],
)
def test_only_a_refutation_that_the_fault_brings_about_is_a_catch(sound, faulty):
    runs = ({"answers": answer, "verdict": verdict, "why": ""} for answer, verdict in (("1", sound), ("2", faulty)))
    assert not judge(FAULTS["a squared likelihood"], *runs).catcher


def test_verify_names_the_step_and_both_numbers(tmp_path):
    fault, path = FAULTS["a ball for the normal CDF that is slightly off"], tmp_path / "saved.json"
    (model := tmp_path / "model.bayes").write_text(fault.model.replace("; ", "\n"))
    program = ("-c", "from symbayes.cli import main; main()")
    with faulty_copy(fault) as folder:
        assert python(folder, *program, "derive", str(model), "-o", str(path)).returncode == 0
        assert python(folder, *program, "verify", str(path)).returncode == 0
        done = python(folder, *program, "verify", str(path), "--crosscheck", "-f", "json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["status"], report["answers"]) == (1, "refuted", [])
    assert report["crosscheck"]["values"] == ["0.08075665923", "0.0807567241"]
    assert json.loads(path.read_text("utf-8"))["steps"][report["bad_step"] - 1]["rule"] == "enclosure"
    assert "its value is 0.08075665923, but its decimal is 0.0807567241" in done.stderr
    assert not sb.verify(path).accepted  # sound code refutes it without the crosscheck
