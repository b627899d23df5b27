"""Finding runs by what users call them."""

from tests.runs.jobs import MFS, jobs, store


def test_a_name_means_the_run_that_still_has_it_and_a_renamed_run_is_announced(senseshift):
    for seed in (1, 2):
        senseshift(*MFS, f"seed={seed}", "save_model=true", "tracking.name=mine")
    older, newer = (run.info.run_id for run in jobs())
    predict = ("predict", "run=mine", "text=a bank")

    store().client.update_run(newer, name="bad")
    said = senseshift(*predict).err
    assert said.startswith(f"Tagging with the model of run {older[:8]}\n")
    assert "now called" not in said
    assert newer[:8] in senseshift("predict", "run=bad", "text=a bank").err

    store().client.delete_run(older)
    assert f"Taking the run {newer[:8]} for mine. It is now called bad." in senseshift(*predict).err
