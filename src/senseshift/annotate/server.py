"""The web application behind the page, which only translates requests into calls of a `Session`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from fastapi import FastAPI
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from senseshift.annotate.editing import Outdated
from senseshift.annotate.guard import guard
from senseshift.annotate.labels import Answer, Sense
from senseshift.annotate.next_steps import Step
from senseshift.annotate.queue import Kind, Request
from senseshift.annotate.session import Session
from senseshift.errors import InputError

_LONGEST_DEFINITION = 5000


class Asking(BaseModel):
    """What each request of the page says: its word, and which uses it wants to be shown."""

    word: str
    kind: Kind = "mixed"
    name: str = ""
    skipped: frozenset[str] = frozenset()
    only_new: bool = False


class Answering(Asking):
    """An answer for the use with the key `use`."""

    use: str
    sense: str = ""
    status: Literal["", "unclear", "not_this_word"] = ""
    #: The person's earlier answer, if the page showed one.
    replaces: str = ""


class Defining(Asking):
    """A new sense, or with `shown` a new name or definition for that one."""

    shown: Sense | None = None
    sense: str
    definition: str = Field("", max_length=_LONGEST_DEFINITION)


class Merging(Asking):
    """A sense to merge into another, or without `into` to remove."""

    sense: str
    into: str = ""


class Undoing(Asking):
    """The id of the change to take back."""

    change: str


class Restoring(Asking):
    """Whether the labels that have gone from the table are to be put back."""

    restore: bool


def make_app(session: Session, token: str, notes: Sequence[str], steps: Sequence[Step]) -> FastAPI:
    """Return the application that serves the page, and answers those of its requests that carry the token.

    `notes` are shown on the page, and so are the `steps` that follow the labelling.
    """
    # The pages of the API's documentation would load scripts from the network.
    app = FastAPI(openapi_url=None)
    app.middleware("http")(guard(token))

    def state(asking: Asking, again: str = "") -> dict[str, Any]:
        request = Request(asking.kind, asking.name, asking.skipped, asking.only_new)
        return session.state(asking.word, request, again)

    @app.post("/api/start")
    def start() -> dict[str, Any]:
        names = {"words": list(session.words), "annotator": session.annotator, "file": session.store.path.name}
        return names | {"caution": session.caution, "notes": notes, "steps": [step._asdict() for step in steps]}

    @app.post("/api/next")
    def next_use(asking: Asking) -> dict[str, Any]:
        return state(asking)

    @app.post("/api/figures")
    def figures(asking: Asking) -> dict[str, Any]:
        return session.figures(asking.word)

    @app.post("/api/answer")
    def answer(asking: Answering) -> dict[str, Any]:
        with session.editing(asking.word) as editor:
            editor.answer(asking.use, Answer("" if asking.status else asking.sense, asking.status), asking.replaces)
        return state(asking)

    @app.post("/api/define")
    def define(asking: Defining) -> dict[str, Any]:
        with session.editing(asking.word) as editor:
            if asking.shown:
                editor.revise_sense(asking.shown, asking.sense, asking.definition)
            else:
                editor.add_sense(asking.sense, asking.definition)
        return state(asking)

    @app.post("/api/merge")
    def merge(asking: Merging) -> dict[str, Any]:
        with session.editing(asking.word) as editor:
            if asking.into:
                editor.merge(asking.sense, asking.into)
            else:
                editor.remove_sense(asking.sense)
        return state(asking)

    @app.post("/api/undo")
    def undo(asking: Undoing) -> dict[str, Any]:
        with session.editing(asking.word) as editor:
            change = editor.undo(asking.change)
        is_one_answer = len(change.edits) == 1 and change.senses_before == change.senses_after
        return state(asking, change.edits[0].use if is_one_answer else "")

    @app.post("/api/missing")
    def missing(asking: Restoring) -> dict[str, Any]:
        with session.editing(asking.word) as editor:
            if asking.restore:
                editor.restore_missing()
            else:
                editor.forget_missing()
        return state(asking)

    @app.exception_handler(InputError)
    def refuse(request: object, error: InputError) -> JSONResponse:
        return JSONResponse({"error": str(error)}, 409 if isinstance(error, Outdated) else 400)

    @app.exception_handler(OSError)
    def report_failure(request: object, error: OSError) -> JSONResponse:
        cause = error.strerror or error
        message = f"Nothing was saved: {cause}. Make room, or close {session.store.path.name} elsewhere, and try again."
        return JSONResponse({"error": message}, 507)

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app
