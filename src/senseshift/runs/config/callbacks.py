"""The group `callbacks`, which holds one `_target_`, or several under names of their own."""

from collections.abc import Mapping
from typing import Any

GROUP = "callbacks"


def listed_callbacks(values: Mapping[str, Any]) -> dict[str, Any]:
    """Each one's settings, by its key."""
    if "_target_" in values:
        return {GROUP: values}
    return {f"{GROUP}.{name}": settings for name, settings in values.items()}
