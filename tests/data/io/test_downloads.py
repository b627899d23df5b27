import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from senseshift import api
from senseshift.cache import Cache
from senseshift.data.io import limits
from senseshift.data.readers import semeval, wug
from senseshift.data.readers.all_words import raganato
from tests.data.readers.test_all_words import FRAMEWORK, wordnet
from tests.data.saving import refused, sentences

LATIN = {"lat/corpus1/lemma/a.txt": "a b", "lat/corpus2/lemma/b.txt": "c", "__MACOSX/._lat": ""}


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(200 if self.server.body else 404)
        self.send_header("Content-Length", str(len(self.server.body)))
        self.end_headers()
        self.wfile.write(self.server.body)


@pytest.fixture
def publisher(monkeypatch):
    """A server on loopback in the place of every publisher."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = 0
        for addresses in (semeval.ADDRESSES, wug.ADDRESSES, raganato.ADDRESSES):
            for name in addresses:
                monkeypatch.setitem(addresses, name, f"http://127.0.0.1:{server.server_port}/{name}.zip")
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path / "cache")


def test_a_set_is_fetched_once(publisher, cache):
    publisher.body = zipped(LATIN)
    for _ in range(2):
        assert list(map(sentences, semeval.read_semeval(name="latin", cache=cache).periods)) == [["a b"], ["c"]]
    assert publisher.requests == 1


def test_the_english_all_words_sets_are_fetched_by_name(publisher, project):
    publisher.body = zipped({f"WSD_Evaluation_Framework/{name}": text for name, text in FRAMEWORK.items()})
    dataset = {"option": "all_words", "name": "raganato", "glosses": wordnet(project)}
    run = api.run("wsd", model="mfs", protocol="given_split", dataset=dataset)
    assert run.table("predictions")["id"].tolist() == ["test:d0.s0.t0"]
    assert (run.metrics["f1"], run.metrics["first_sense_f1"]) == (1, 0)
    with refused('pick with "option"'):
        api.run("wsd", experiment="sense_encoder", dataset={"name": "raganato"})


def test_names_in_utf8_without_the_flag(publisher, cache):
    uses = "grouping\tcontext\tindexes_target_token\n1\ta\t0:1\n2\ta\t0:1\n"
    publisher.body = zipped({"de/data/Engpa??/uses.csv": uses}).replace(b"Engpa??", "Engpaß".encode())
    assert wug.read_wug(name="dwug_de", cache=cache).targets == ("Engpaß",)


@pytest.mark.parametrize("body", [b"", b"<html>Log in</html>", zipped(LATIN)[:-30]], ids=["404", "page", "cut"])
def test_a_failed_download_is_not_kept(publisher, cache, body):
    publisher.body = body
    with refused("Cannot download", "latin.zip", "dataset.path"):
        semeval.read_semeval(name="latin", cache=cache)
    assert list(cache.entries()) == []


@pytest.mark.parametrize("name", ["../../../escaped", "lat/../../../../escaped", "{folder}/escaped"])
def test_an_archive_cannot_write_outside_its_folder(publisher, cache, tmp_path, name):
    publisher.body = zipped({**LATIN, name.format(folder=tmp_path): "x"})
    with refused("outside its folder"):
        semeval.read_semeval(name="latin", cache=cache)
    assert list(tmp_path.rglob("escaped")) == []


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [("ARCHIVE", 100, "it is over"), ("ARCHIVE", 10_000, "unpacks to over"), ("ARCHIVE_FILES", 2, "unpacks to over")],
)
def test_limits(publisher, cache, monkeypatch, limit, value, message):
    publisher.body = zipped({**LATIN, "lat/big": "a" * 20_000})
    monkeypatch.setattr(limits, limit, value)
    with refused(message):
        semeval.read_semeval(name="latin", cache=cache)


def test_either_a_path_or_a_name(publisher, cache, tmp_path):
    with refused("dataset.path", "english|german"):
        semeval.read_semeval(cache=cache)
    with refused("Give only one"):
        semeval.read_semeval(tmp_path, "latin", cache=cache)
    assert publisher.requests == 0
