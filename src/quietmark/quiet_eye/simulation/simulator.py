"""What the `simulate` stage runs."""

from quietmark.core.task import Simulator
from quietmark.quiet_eye.simulation.archers import SimulateSettings, simulate

SIMULATOR = Simulator(SimulateSettings, simulate)
