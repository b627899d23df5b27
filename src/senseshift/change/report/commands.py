"""Writes the commands that a change run suggests next, from the command that repeats it."""

import shlex
from collections.abc import Mapping
from itertools import islice

from senseshift.change.result import ChangeResult

#: The file of the words that deserve a closer look.
CANDIDATES_FILE = "candidates.txt"
#: The datasets that `induce` reads with the same settings, and with any targets. Shared tasks are tied to their gold.
_FOR_INDUCE = ("dated", "corpora", "sotu")
#: The dataset's settings that name its words.
_WORD_KEYS = ("dataset.targets", "dataset.gold_binary", "dataset.gold_graded")
#: The settings outside the dataset that the next command keeps, so that it finds the same cache and the same store.
_KEPT_KEYS = ("cache_dir", "tracking.uri")
#: The default encoder reads so many uses in about ten minutes on two cores, besides its reference sample.
_USES_IN_TEN_MINUTES = 4000
#: More uses of a word than `induce` takes by default are never suggested.
_MOST_USES = 400


def induce_command(settings: Mapping[str, str], command: str, candidates: int) -> str:
    """Return the `induce` command for a run's candidates, less its `dataset.targets`, or "" if there can be none.

    Args:
        settings: The run's settings by dotted key, as a user would type them.
        command: The command that repeats the run.
        candidates: How many candidates it has.
    """
    # The candidates of a control come from altered text, which `induce` would not see.
    if not candidates or settings.get("dataset") not in _FOR_INDUCE or settings.get("control") != "none":
        return ""
    arguments = shlex.split(command)
    chosen = arguments
    if "--config-dir" in arguments:
        # The user's own files may set anything, so the settings that were typed are not enough.
        chosen = [f"{key}={value}" for key, value in settings.items() if not key.endswith("._target_")]
    dataset = [one for one in chosen if _key(one).startswith("dataset.") and _key(one) not in _WORD_KEYS]
    kept = [one for one in arguments if _key(one) in _KEPT_KEYS]
    max_uses = min(_MOST_USES, _USES_IN_TEN_MINUTES // candidates)
    return shlex.join(
        ["senseshift", "induce", f"dataset={settings['dataset']}", *dataset, *kept, f"max_uses={max_uses}"]
    )


def evidence_command(command: str) -> str:
    """Return the command that repeats a run, less its `dataset.targets`. The page's script adds the reader's word."""
    return shlex.join(one for one in shlex.split(command) if _key(one) != "dataset.targets")


def kept_targets(result: ChangeResult) -> list[str]:
    """Return the words that must stay among the targets when a run is repeated for another word.

    Gold that matches no target is refused, and so is a model that scores only targets if it can score none of them.
    """
    scored = result.scores.dropna(subset="score")
    needed = [result.gold.binary, result.gold.graded, scored["word"] if scored["is_target"].all() else ()]
    return list(dict.fromkeys(result.as_typed.get(word, word) for words in needed for word in islice(words, 1)))


def _key(argument: str) -> str:
    """Return the name of the setting that an argument gives."""
    return argument.partition("=")[0].lstrip("+~")
