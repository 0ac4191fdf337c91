import pytest

from stega_lab.measure.faults import FaultRun


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_nothing_is_lost_in_a_short_fault_run(database, deploy, model, request):
    postgres = request.getfixturevalue("postgres") if database == "postgresql" else None
    figures = FaultRun(deploy(database), postgres, users=4, seed=1).run(16, model, 5, 2)
    assert not [name for name in figures if name.startswith("BAD")], figures
    assert figures["Requests: hidden"] and figures["Strikes: SIGKILL in a database stall"]
