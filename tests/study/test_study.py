import json
from dataclasses import replace
from random import Random

import pytest

from stega_core.errors import InvalidInput
from stega_lab.study import preference
from stega_lab.study.detectors import Accuracy, accuracy, is_held_out, stock_phrases
from stega_lab.study.experiment import run_study
from stega_lab.study.plan import Plan
from stega_lab.study.samples import Sample, load

PLAN = Plan(24, 6, 12, words=20, thresholds=(), temperatures=(0.8,))


@pytest.fixture(scope="module")
def out(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    run_study(model, PLAN, folder)
    return folder


@pytest.mark.thorough
def test_the_coders_rank_as_in_the_paper_and_the_crudest_is_caught(out):
    flc, vlc, ac = json.loads((out / "results.json").read_text())["curves"]
    assert flc["bits_per_word"] > 3 > vlc["bits_per_word"] > ac["bits_per_word"] > 1
    assert flc["perplexity"] > vlc["perplexity"] > ac["perplexity"]
    assert flc["detection"]["model-aware"]["interval"][0] > 0.5
    assert "FLC, unfiltered" in (out / "table.md").read_text()
    assert len(list(out.glob("figure-*.png"))) == 6


@pytest.mark.thorough
def test_a_study_resumes_to_the_same_results_and_refuses_another_plan(out, model):
    results = (out / "results.json").read_text()
    (out / "stories" / "vlc" / "00000.json").unlink()
    run_study(model, PLAN, out)
    assert (out / "results.json").read_text() == results
    with pytest.raises(InvalidInput, match="new folder"):
        run_study(model, replace(PLAN, words=21), out)


@pytest.mark.thorough
def test_twins_share_a_prompt_and_so_a_side_of_the_split(out):
    carriers, controls = (load(out / "stories" / name) for name in ("shipped", "same-sampler"))
    assert [s.prompt for s in carriers] == [s.prompt for s in controls]
    assert set(map(is_held_out, carriers)) == {True, False}
    assert not {s.text for s in carriers} & {s.text for s in controls}


def test_the_signature_detectors_learn_stock_phrases_and_tell_a_folder_of_texts(
    out, model, tmp_path
):
    rng, words = (
        Random(0),
        ["valve", "pressure", "gauge", "reading", "shows", "that", "the", "pump", "needs", "oil"],
    )
    (tmp_path / "image").write_bytes(b"\0" + b"Not a text. " * 999)
    with pytest.raises(InvalidInput, match="too little text"):
        run_study(model, PLAN, out, human=tmp_path)
    paragraphs = [f"Check {' '.join(rng.choices(words, k=60))}." for _ in range(30)]
    (tmp_path / "manual.txt").write_text("\n\n".join(paragraphs))
    against = run_study(model, PLAN, out, human=tmp_path)["signature_against"]
    assert against["human"]["detection"]["trained on words"]["accuracy"] > 0.7
    assert "| human |" in (out / "table.md").read_text()

    def texts(closer):
        return [Sample(str(n), "", f"A{n} came. {closer(n)} it was fine.") for n in range(60)]

    others = texts(lambda n: f"B{n}")
    others = [replace(sample, text=f"C{sample.text}") for sample in others]
    assert accuracy(stock_phrases, texts(lambda n: "At last"), others).share == 1
    assert accuracy(stock_phrases, texts(lambda n: f"D{n}"), others).share == 0.5


def test_the_intervals_are_wilsons():
    assert Accuracy(50, 100).interval() == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert Accuracy(50, 100).interval(5) == pytest.approx((0.3753, 0.6247), abs=1e-4)


@pytest.mark.thorough
def test_the_preference_test_is_blind_and_scores_its_answers(out, deploy):
    assert len({pair.kinds for pair in preference.pairs(out, 6, Random(0))}) == 2
    result = deploy().run("preference", out, "--pairs", 2, stdin=b"neither\nA\n")
    shown, _, score = result.stdout.decode().partition("Preferred in 2 pairs")
    assert "neither 50.0%" in score and "carrier" not in shown
