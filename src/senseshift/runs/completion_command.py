"""`senseshift completion`: a bash and zsh script with every option and setting in it, so that Tab starts no Python."""

import shlex
from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from senseshift.runs.tasks import TASKS
from senseshift.runs.tools import TOOLS

_SCRIPT = """\
if [ -n "${ZSH_VERSION-}" ]; then autoload -U +X bashcompinit && bashcompinit; fi
_senseshift() {
  local line="${COMP_LINE:0:$COMP_POINT}" words word
  local typed="${line##* }"
  case "$COMP_CWORD:${COMP_WORDS[1]}" in
    1:*) words=%s ;;
%s
  esac
  COMPREPLY=()
  for word in $(compgen -W "$words" -- "$typed"); do
    case "$word" in *=) ;; *) word="$word " ;; esac
    # bash replaces only what follows the "=", and offers a group's name before its options.
    if [[ "$typed" != *=* && "$word" == *=* ]]; then word="${word%%%%=*}="
    elif [[ -z "${ZSH_VERSION-}" ]]; then word="${word#*=}"; fi
    if [ -n "$word" ]; then COMPREPLY+=("$word"); fi
  done
}
complete -o default -o nospace -F _senseshift senseshift"""


def completion() -> None:
    words = {task: {"-m", "--cfg", "--config-dir", "--help", *_task_words(task)} for task in TASKS}
    words |= {name: {f"{key}=" for key in tool.keys} for name, tool in TOOLS.items()}
    cases = "\n".join(f"    *:{name}) words={shlex.quote(' '.join(sorted(own)))} ;;" for name, own in words.items())
    print(_SCRIPT % (shlex.quote(" ".join(words)), cases))


def _task_words(task: str) -> Iterator[str]:
    for root in (Path(str(files(f"senseshift.conf.{name}"))) for name in (task, "common")):
        for file in root.rglob("*.yaml"):
            text, group = file.read_text(encoding="utf-8"), file.parent.name if file.parent != root else ""
            if group:
                yield f"{group}={file.stem}"
            yield from _keys(yaml.safe_load(text), f"{group}." if group and "@package _global_" not in text else "")


def _keys(settings: Mapping[str, Any], prefix: str) -> Iterator[str]:
    for key, value in settings.items():
        if key not in ("defaults", "hydra", "_target_"):
            yield from _keys(value, f"{prefix}{key}.") if isinstance(value, dict) else [f"{prefix}{key}="]
