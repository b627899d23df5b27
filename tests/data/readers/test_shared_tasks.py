import pytest

from senseshift.data.readers.diacr_ita import read_diacr_ita
from senseshift.data.readers.semeval import read_semeval
from senseshift.data.types import Gold
from tests.data.saving import refused, sentences, write


def test_semeval(tmp_path):
    for period in "12":
        write(tmp_path / f"corpus{period}/lemma/a.txt.gz", f"Roma attack_nn {period}\n")
        write(tmp_path / f"corpus{period}/token/a.txt.gz", f"Romae attacks {period}\n")
    write(tmp_path / "targets.txt", "Roma\nattack_nn\n")
    write(tmp_path / "truth/binary.txt", "attack_nn\t1\nRoma\t0\n")
    write(tmp_path / "truth/graded.txt", "Roma\t0.1\nattack_nn\t0.7\n")
    dataset = read_semeval(tmp_path)
    assert list(map(sentences, dataset.periods)) == [["Roma attack_nn 1"], ["Roma attack_nn 2"]]
    assert dataset.targets == ("Roma", "attack_nn")
    assert dataset.gold == Gold({"Roma": False, "attack_nn": True}, {"Roma": 0.1, "attack_nn": 0.7})
    assert len(dataset.files) == 5
    assert sentences(read_semeval(tmp_path, layer="token").periods[1]) == ["Romae attacks 2"]


@pytest.mark.parametrize("name", ["T{}.txt.gz", "corpus_{}.txt"])
def test_diacr_ita(tmp_path, name):
    write(tmp_path / name.format(0), "Le\tDET\til\nlucciole\tNOUN\tlucciola\n\nSì\tINTJ\tsì\n\n")
    write(tmp_path / name.format(1), "Tac\tNOUN\ttac")
    write(tmp_path / "gold.txt", "lucciola 1\ntac 0\n")
    dataset = read_diacr_ita(tmp_path)
    assert list(map(sentences, dataset.periods)) == [["il lucciola", "sì"], ["tac"]]
    assert dataset.gold.binary == {"lucciola": True, "tac": False}
    assert sentences(read_diacr_ita(tmp_path, layer="token").periods[0]) == ["Le lucciole", "Sì"]


@pytest.mark.parametrize(("read", "message"), [(read_semeval, "corpus1/lemma"), (read_diacr_ita, "organisers")])
def test_a_folder_without_the_corpus(tmp_path, read, message):
    file = write(tmp_path / "targets.txt", "a")
    with refused(message):
        read(tmp_path)
    with refused("is a file"):
        read(file)
