"""What the interval and the paired tests of a WSD job count as independent."""

from collections.abc import Sequence
from dataclasses import dataclass

from senseshift.data.types import Usage
from senseshift.data.units import ENOUGH_UNITS
from senseshift.fingerprint import fingerprint
from senseshift.wsd.splits import SplitProtocol, UnseenDocuments, sentence_of


@dataclass(frozen=True)
class CountedUnits:
    """The unit of each example, and what kind of thing the units are."""

    #: By the example's position.
    names: list[str]
    #: "sentence", "document", "work", "author", or the column that the user named.
    kind: str
    #: Sentences that tell the user so.
    notes: tuple[str, ...] = ()


def counted_units(
    usages: Sequence[Usage], tested: Sequence[Usage], protocol: SplitProtocol, table_unit: str | None
) -> CountedUnits:
    """Return the units: a table's authors or works if enough of them are tested, and else what is held out whole.

    Args:
        usages: All examples.
        tested: Those that some split tests.
        protocol: The job's protocol.
        table_unit: The kind of unit that the examples name in their metadata, if they do.
    """
    if isinstance(protocol, UnseenDocuments):
        kind = table_unit or "document"
        note = f"Each fold holds out whole {kind}s, and the interval and the paired tests count each once."
        return CountedUnits([protocol.unit(usage) for usage in usages], kind, (note,) if table_unit else ())
    held_out = [fingerprint(protocol.unit(usage))[:12] for usage in usages]
    if not table_unit:
        return CountedUnits(held_out, "sentence")
    count = len({usage.metadata["unit"] for usage in tested if "unit" in usage.metadata})
    # A two-sided test of five units cannot reach the 5% level even if all agree.
    if count <= ENOUGH_UNITS:
        note = (
            f"The tests come from {count} {table_unit}{'' if count == 1 else 's'}, too few to tell how the model does "
            "on others. The interval and the paired tests count sentences, and hold for these texts alone."
        )
        return CountedUnits(held_out, "sentence", (note,))
    # All copies of a sentence count with the first, wherever they stand.
    first_unit: dict[str, str] = {}
    names = [
        first_unit.setdefault(sentence_of(usage), usage.metadata.get("unit", own))
        for usage, own in zip(usages, held_out, strict=True)
    ]
    note = f"The interval and the paired tests count each {table_unit} once, of which there are {count:,}."
    return CountedUnits(names, table_unit, (note,))
