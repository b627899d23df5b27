"""The options of `control`: ways to alter any corpus so that the right answer is known."""

from senseshift.change.controls.base import Control, Material, NoControl, Shuffled, without_history
from senseshift.change.controls.planting import Planted

__all__ = ["Control", "Material", "NoControl", "Planted", "Shuffled", "without_history"]
