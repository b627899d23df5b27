"""`senseshift completion`: a bash and zsh script with every option and setting in it, so that Tab starts no Python."""

import shlex
from collections.abc import Iterator

from senseshift.commands import TOOLS
from senseshift.runs.config.catalogue import catalogue
from senseshift.runs.tasks import TASKS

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
    """Print the script that completes commands, options and settings in bash and zsh."""
    words = {task: {"-m", "--cfg", "--config-dir", "--help", *_task_words(task)} for task in TASKS}
    words |= {name: {f"{key}=" for key in tool.settings} for name, tool in TOOLS.items()}
    cases = "\n".join(f"    *:{name}) words={shlex.quote(' '.join(sorted(own)))} ;;" for name, own in words.items())
    print(_SCRIPT % (shlex.quote(" ".join(words)), cases))


def _task_words(task: str) -> Iterator[str]:
    """Yield each `key=` and `group=option` that a task's command takes."""
    for group, options in catalogue(task).items():
        for option, keys in options.items():
            yield from (f"{key}=" for key in keys)
            if group:
                yield f"{group}={option}"
