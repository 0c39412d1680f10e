"""What the `simulate` stage runs."""

from quietmark.core.task import Simulator
from quietmark.goe.simulation.jumps import SimulateSettings, simulate

SIMULATOR = Simulator(SimulateSettings, simulate)
