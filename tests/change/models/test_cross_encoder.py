import shutil

import pytest
import torch
from transformers import AutoTokenizer, BertForSequenceClassification

from senseshift.change.models.cross_encoder import CrossEncoder
from senseshift.data.types import Usage
from tests import samples
from tests.jobs import job, result


def with_head(tiny_bert, folder, labels):
    shutil.copytree(tiny_bert, folder)
    torch.manual_seed(0)
    model = BertForSequenceClassification.from_pretrained(tiny_bert, id2label=dict(enumerate(labels))).eval()
    model.save_pretrained(folder)
    return model


def use(marked):
    left, target, right = marked.split("*")
    return Usage(marked, target, left + target + right, len(left), len(left + target))


@pytest.mark.parametrize(("labels", "label"), [(["score"], None), (["other", "same"], "same")])
def test_it_gives_the_models_own_probability_for_the_text_around_each_target(labels, label, tiny_bert, tmp_path):
    model = with_head(tiny_bert, tmp_path / "model", labels)
    scorer = CrossEncoder(encoder=str(tmp_path / "model"), label=label, max_length=17, markers=("< ", " >"))
    first = [use("cow " * 40 + "hay mud *bank* fish boat" + " cow" * 40), use("*bank* mud")]
    second = [use("cow cow key desk file loan *bank*"), use("*bank* loan")]
    read = ["hay mud < bank > fish boat", "< bank > mud"], ["key desk file loan < bank >", "< bank > loan"]
    logits = model(**AutoTokenizer.from_pretrained(tiny_bert)(*read, padding=True, return_tensors="pt")).logits
    expected = logits.softmax(dim=1)[:, 1] if label else logits.sigmoid()[:, 0]
    assert scorer.similarities(first, second) == pytest.approx(expected.tolist(), abs=1e-6)


def test_a_job_scores_every_target(tiny_bert, project, workspace):
    with_head(tiny_bert, project / "model", ["score"])
    found = result("change", workspace, *samples.CHANGE, "model=cross_encoder", "model.encoder=model", "max_pairs=50")
    assert found.scores["score"].between(0, 1).all()
    assert len(found.pairs) == 45 * len(samples.TARGETS)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ((), "means a shared sense: other, same."),
        (("model.label=same", "model.max_length=4"), "leaves no room"),
        (("model.encoder=headless", "model.label=LABEL_1"), "has no trained head"),
    ],
)
def test_a_model_that_cannot_serve_fails_the_checks(settings, cause, tiny_bert, project, workspace):
    with_head(tiny_bert, project / "model", ["other", "same"])
    shutil.copytree(tiny_bert, project / "headless")
    built = job("change", workspace, *samples.CHANGE, "model=cross_encoder", "model.encoder=model", *settings)
    assert cause in built.check(workspace).fault
