import http.client
import json
from contextlib import closing

import pytest

from senseshift.annotate.server import make_app
from senseshift.annotate.serving import listen, serving
from senseshift.errors import InputError
from tests.annotate.sessions import Person


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    file = tmp_path_factory.mktemp("served") / "labels.tsv"
    with listen(None) as listener, serving(make_app(Person(file).session, "secret", [], []), listener):
        yield listener.getsockname(), file


def ask(served, path, body=None, **changed):
    (host, port), _ = served
    headers = {"Origin": f"http://{host}:{port}", "X-Token": "secret", "Content-Type": "application/json"} | changed
    with closing(http.client.HTTPConnection(host, port)) as connection:
        sent = {name: value for name, value in headers.items() if value}
        connection.request("POST" if body else "GET", path, body and json.dumps({"word": "bank", **body}), sent)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers


def test_it_listens_on_loopback_and_refuses_a_taken_port(served):
    (host, port), _ = served
    assert host == "127.0.0.1"
    with pytest.raises(InputError, match="not free"):
        listen(port)


@pytest.mark.parametrize(
    "headers",
    [
        {"X-Token": ""},
        {"X-Token": "sécret"},
        {"Origin": ""},
        {"Origin": "http://other.invalid"},
        {"Host": "other.invalid", "Origin": "http://other.invalid"},
    ],
)
def test_only_its_own_page_can_read_or_write(served, headers):
    assert ask(served, "/api/next", {"kind": "mixed"}, **headers)[0] == 403
    assert ask(served, "/api/define", {"sense": "planted"}, **headers)[0] == 403
    assert "planted" not in ask(served, "/api/next", {"kind": "mixed"})[1]


def test_the_page_holds_no_data_and_may_load_nothing_from_elsewhere(served):
    status, page, headers = ask(served, "/", **{"X-Token": ""})
    assert status == 200 and "secret" not in page and "//" not in page
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert [ask(served, path)[0] for path in ("/docs", "/api/next", "/main.js")] == [404, 404, 200]


def test_an_answer_is_saved_before_the_next_use_comes_and_a_stale_one_is_refused(served):
    use = json.loads(ask(served, "/api/define", {"sense": "river"})[1])["use"]
    state = json.loads(ask(served, "/api/answer", {"use": use["key"], "sense": "river"})[1])
    assert use["right"] in served[1].read_text() and state["use"]["key"] != use["key"]
    assert ask(served, "/api/answer", {"use": use["key"], "status": "unclear"})[0] == 409
    assert json.loads(ask(served, "/api/undo", {"change": state["undo"]["id"]})[1])["use"]["key"] == use["key"]
