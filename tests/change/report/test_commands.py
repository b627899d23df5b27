import pytest

from senseshift.change.report.commands import evidence_command, induce_command
from senseshift.change.report.summary import next_step

SETTINGS = {"dataset": "dated", "control": "none", "dataset._target_": "x", "dataset.path": "my books", "seed": "2"}
COMMAND = (
    "senseshift change experiment=change_best dataset=dated 'dataset.path=my books' +dataset.where.gender=F "
    "'dataset.targets=[gare]' dataset.gold_binary=gold.txt model.dim=10 cache_dir=cache"
)


def test_induce_gets_the_datasets_settings_and_none_of_its_words():
    assert induce_command(SETTINGS, COMMAND, 100) == (
        "senseshift induce dataset=dated 'dataset.path=my books' +dataset.where.gender=F cache_dir=cache max_uses=40"
    )
    assert induce_command(SETTINGS, COMMAND, 2).endswith("max_uses=400")


def test_settings_from_a_users_own_files_are_spelt_out():
    command = induce_command(SETTINGS, "senseshift change --config-dir mine experiment=mine", 100)
    assert command == "senseshift induce dataset=dated 'dataset.path=my books' max_uses=40"


@pytest.mark.parametrize("other", [{"control": "planted"}, {"dataset": "semeval"}])
def test_no_command_is_given_that_would_mislead_or_fail(other):
    assert not induce_command(SETTINGS | other, COMMAND, 100)


def test_the_command_for_evidence_keeps_all_but_the_targets():
    assert evidence_command(COMMAND) == COMMAND.replace(" 'dataset.targets=[gare]'", "")


def test_the_terminal_names_the_candidates_where_they_lie(tmp_path):
    folder = tmp_path / "a run"
    folder.mkdir()
    assert not next_step(SETTINGS, COMMAND, folder)
    (folder / "candidates.txt").write_text("gare\ntrain\n")
    assert next_step(SETTINGS, COMMAND, folder).endswith(f"max_uses=400 'dataset.targets={folder}/candidates.txt'")
