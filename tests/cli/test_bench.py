"""The benchmark's parts work. No test judges a speed."""

import pytest

from bot.settings import Settings
from stega_core import StegaError
from stega_lab.bench import contenders, report, rounds, startup


@pytest.mark.thorough
def test_the_engine_reads_back_the_story_that_it_times_and_a_start_is_timed(model, tmp_path):
    course = rounds.lay_course(Settings(_env_file=None, threads=1), model, tmp_path)
    assert len(course.story) == 200 and 134e6 < course.weight_bytes < 136e6
    assert contenders.engine(course, "auto")["read"]() > 0
    assert list(startup.starts(course, tmp_path)) == ["engine", "transformers"]


def test_a_contender_that_a_signal_ends_is_not_blamed_on_memory(tmp_path):
    place = {"model": "", "folder": tmp_path, "cache_dir": None, "gguf": ""}
    course = contenders.Course(**place, threads=1, weight_bytes=2**14, context=[], story=[])
    with rounds._Contender("memory", course) as contender:
        assert contender.rate("write") > 0
        contender.terminate()
        contender.wait()
        with pytest.raises(StegaError, match=r"memory failed \(Terminated.*\)\.$"):
            contender.rate("write")


def test_the_report_divides_medians_and_leaves_out_an_absent_peer():
    medians = {
        "write": {"engine": 60, "transformers": 8, "memory": 80},
        "read": {"engine": 240},
        "one at a time": {"engine": 0.5},
        "eight at once": {"engine": 1.5},
        "start": {"engine": 2, "transformers": 5},
    }
    figures = {task: {name: [x] for name, x in row.items()} for task, row in medians.items()}
    about = dict.fromkeys(["model", "cpu", "backend", "threads"], "")
    ratios = report({"medians": medians, "rounds": figures, **about}).partition("the others\n")[2]
    assert [float(line.split()[-1]) for line in ratios.splitlines()] == [7.5, 0.75, 30, 3, 0.4]
