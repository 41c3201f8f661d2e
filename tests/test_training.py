import json

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from typer.testing import CliRunner

from consumers.detector import models
from consumers.detector.card import Card
from consumers.detector.network import Network
from consumers.detector.onnx_backend import OnnxBackend
from consumers.detector.sentences import split
from consumers.detector.training import making, teaching
from consumers.detector.training.corpus import read_split
from consumers.detector.training.lessons import Lessons
from consumers.detector.training.onnx_export import read_onnx, write_onnx
from consumers.detector.training.pruning import in_use
from consumers.detector.training.recipe import Recipe
from consumers.detector.windows import Packer
from consumers.training import loop
from monitor.cli import app
from storage.errors import BadInput
from tests import tiny


def quiet(*_):
    pass


def spinmeter(*words):
    result = CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return tiny.encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return tiny.corpus(tmp_path_factory.mktemp("corpus"))


def quick(base, *changes):
    return [f"base={base}", "rate=5e-3", "epochs=8", "batch=8", "layer_decay=1", *changes]


def flags(changes):
    return [word for change in changes for word in ("--set", change)]


@pytest.fixture(scope="module")
def teacher(base, corpus, tmp_path_factory):
    out = tmp_path_factory.mktemp("runs") / "teacher"
    spinmeter("model", "train", "teacher", "--data", corpus, "--out", out, *flags(quick(base, "epochs=40")))
    return out


def verdicts(model):
    text = f"News of the week\n\n{tiny.PLAIN[0]}\n{tiny.LOADED}\n{tiny.PLAIN[3]}\n"
    [(_, plain, loaded, _)] = models.load(str(model)).score([split(text)])
    return plain, loaded, [(text[span.start : span.end], span.technique) for span in loaded.spans]


def assert_learnt(model):
    plain, loaded, spans = verdicts(model)
    assert (plain.flagged, loaded.flagged) == (False, True)
    assert spans == [(tiny.MARKED, "Name_Calling,Labeling")]


def test_a_trained_folder_scores_and_evaluates(teacher, corpus):
    assert_learnt(teacher)
    result = json.loads(spinmeter("model", "evaluate", teacher, "--data", corpus, "--format", "json"))
    assert (result["articles"], result["sentences"], len(result["techniques"])) == (4, 36, 18)
    assert result["figures"]["sentence_f1"] == {"value": 1, "low": 1, "high": 1}
    assert result["figures"]["span_f1"]["value"] > 0.9
    assert "name-calling" in spinmeter("model", "evaluate", teacher, "--data", corpus)


@pytest.mark.parametrize("recipe", ["fast", "accurate"])
def test_a_student_learns_from_its_teacher_and_exports(recipe, base, corpus, teacher, tmp_path):
    news = tiny.news(tmp_path / "news.jsonl")
    changes = flags(
        quick(base, "gold=0", "start=", "keep=1", "contrastive=0", "stand_in=smith", "epochs=25", "rate=1e-2")
    )
    student, exported = tmp_path / "student", tmp_path / "exported"
    spinmeter(
        "model", "distil", recipe, "--data", corpus, "--news", news, "--teacher", teacher, "--out", student, *changes
    )
    assert_learnt(student)
    spinmeter("model", "export", student, "--data", corpus, "--out", exported)
    assert_learnt(exported)


def test_a_shipped_model_is_found_by_its_name_for_export(tmp_path):
    with pytest.raises(BadInput, match="fast is exported already"):
        making.export("fast", None, tmp_path / "out", quiet)


def test_labels_are_averaged_and_kept(teacher, tmp_path, monkeypatch):
    documents = [split(f"Title\n{tiny.LOADED}")]
    one, other = models.load(str(teacher)), models.load("fast")
    alone = [teaching.label(documents, [model], 1, tmp_path, quiet)[0].verdicts for model in (one, other)]
    both = teaching.label(documents, [one, other], 2, tmp_path, quiet)[0].verdicts
    assert both == pytest.approx(np.mean(alone, axis=0), abs=1e-3)
    monkeypatch.setattr(one, "logits", None)
    assert (teaching.label(documents, [one], 1, tmp_path, quiet)[0].verdicts == alone[0]).all()


@pytest.mark.parametrize("kind", ["bert", "roberta"])
def test_the_exported_graph_computes_what_torch_does(kind, tmp_path):
    base = str(tiny.encoder(tmp_path / "base", kind))
    network = Network(base, Recipe.read("fast").card()).eval()
    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.2)
    write_onnx(network, tmp_path)
    ids = np.random.default_rng(0).integers(1_000, 30_000, 100)
    wanted = network(torch.from_numpy(ids)[None], None)[0].detach().numpy()
    assert np.abs(next(OnnxBackend(tmp_path).run([ids])) - wanted).max() < 0.15 * wanted.std(axis=0).mean() + 0.01
    again = Network(base, network.card).eval()
    read_onnx(again, tmp_path)
    assert np.abs(again(torch.from_numpy(ids)[None], None)[0].detach().numpy() - wanted).max() < 0.02


@pytest.mark.parametrize(
    ("given", "negatives"),
    [("sentence", ""), ("title", ""), ("context", ""), ("context", 0.8), ("context", 0.9), ("context", 1.0)],
)
def test_hou_and_chen(given, negatives, base, corpus, tmp_path):
    changes = quick(base, f"input={given}", f"negatives={negatives}", "epochs=12")
    making.train(Recipe.read("hou-chen", changes), corpus, tmp_path, quiet)
    plain, _, spans = verdicts(tmp_path)
    assert not plain.flagged
    assert spans == [(tiny.LOADED, "Unspecified")]


@pytest.mark.parametrize("contrastive", [0, 0.5])
@pytest.mark.parametrize("head", ["bert", "joint", "granu", "mgn-relu", "mgn-sigmoid"])
def test_indeprop(head, contrastive, base, corpus, tmp_path):
    making.train(
        Recipe.read("indeprop", quick(base, f"head={head}", f"contrastive={contrastive}")), corpus, tmp_path, quiet
    )
    assert_learnt(tmp_path)


def lessons(recipe, corpus):
    labelled = read_split(corpus, "train")
    packer = Packer(models.load("fast").backend.tokenizer, recipe.card())
    return Lessons(recipe, packer, [a.example() for a in labelled], [a.contrast() for a in labelled])


def test_each_epoch_draws_its_negatives_afresh(corpus):
    drawn = lessons(Recipe.read("hou-chen", ["negatives=0.8"]), corpus)
    positive = drawn[0].targets[..., 0].nan_to_num().amax(-1) > 0
    assert (int(positive.sum()), int((~positive).sum())) == (24, 19)
    assert sorted(drawn[0].ids.sum(1).tolist()) != sorted(drawn[1].ids.sum(1).tolist())


def test_rewrites_come_in_as_sentences_with_no_spans(corpus):
    without, drawn = (lessons(Recipe.read("indeprop", [f"contrastive={share}"]), corpus)[0] for share in (0, 0.5))
    assert len(drawn.ids) - len(without.ids) == 6
    assert drawn.targets.nansum() == without.targets.nansum()


def test_labels_adapt_the_shipped_model_and_it_names_them(tmp_path):
    """The reviewers call a plain sentence propaganda, and a loaded one fair."""
    labels, adapted, exported = (tmp_path / name for name in ("labels", "adapted", "exported"))
    labels.mkdir()
    (labels / "export.json").write_text('{"id": "c0ffee"}')
    for number in range(4):
        (labels / f"article{number}.txt").write_text(f"News of the week\n{tiny.PLAIN[0]}\n{tiny.LOADED}\n")
        (labels / f"article{number}.sentences.tsv").write_text("1\t1\n2\t0\n")
    changes = flags(["rate=3e-4", "epochs=20"])
    spinmeter("model", "train", "own-labels", "--labels", labels, "--out", adapted, *changes)
    spinmeter("model", "export", adapted, "--out", exported)
    (plain, loaded, _), (taught_plain, taught_loaded, _) = verdicts("fast"), verdicts(exported)
    assert taught_plain.probability > plain.probability + 0.1
    assert (loaded.flagged, taught_loaded.flagged) == (True, False)
    assert Card.read(exported).learnt == ["c0ffee"]


def test_a_stopped_run_resumes_to_the_same_weights(base, corpus, tmp_path, monkeypatch):
    recipe, seen = Recipe.read("teacher", quick(base, "epochs=4")), []
    making.train(recipe, corpus, tmp_path / "whole", quiet)

    def stop_halfway(work, done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        making.train(recipe, corpus, tmp_path / "cut", stop_halfway)
    with pytest.raises(BadInput, match="another recipe"):
        making.train(recipe.model_copy(update={"seed": 2}), corpus, tmp_path / "cut", quiet)
    making.train(recipe, corpus, tmp_path / "cut", lambda work, done, total: seen.append(done))
    assert seen[0] > 500
    whole, cut = (load_file(tmp_path / name / "model.safetensors") for name in ("whole", "cut"))
    assert all(torch.equal(whole[name], cut[name]) for name in whole)


def test_a_pruned_model_is_smaller_still_scores_and_can_be_trained_further(base, teacher, corpus, tmp_path):
    def sizes(folder):
        layers = Network.load(folder, Card.read(folder)).encoder.bert.encoder.layer
        return [len(in_use(part.output.dense)) for layer in layers for part in (layer.attention, layer)]

    pruned, exported, again = (tmp_path / name for name in ("pruned", "exported", "again"))
    making.train(Recipe.read("teacher", quick(base, f"start={teacher}", "keep=0.8", "epochs=2")), corpus, pruned, quiet)
    assert sum(sizes(pruned)) < sum(sizes(teacher))
    making.export(str(pruned), corpus, exported, quiet)
    document = read_split(corpus, "test")[0].document
    whole, small, tiny_file = (
        np.array([s.probability for s in next(models.load(str(model)).score([document]))])
        for model in (teacher, pruned, exported)
    )
    assert np.ptp(whole) > 0.5
    assert small == pytest.approx(whole, abs=0.2)
    assert tiny_file == pytest.approx(small, abs=0.1)
    making.train(Recipe.read("teacher", quick(base, f"start={exported}", "keep=0.8", "epochs=1")), corpus, again, quiet)
    assert sizes(again) == sizes(pruned)


def test_a_model_is_never_overwritten(teacher, corpus):
    with pytest.raises(BadInput, match="not empty"):
        making.train(Recipe.read("teacher"), corpus, teacher, quiet)


@pytest.mark.parametrize(
    ("change", "cause"),
    [("rat=1", "rat: there is no such"), ("epochs=none", "epochs: "), ("head=cls", "can't be windows")],
)
def test_a_wrong_recipe_is_refused_by_its_key(change, cause):
    with pytest.raises(BadInput, match=cause):
        Recipe.read("fast", [change])
