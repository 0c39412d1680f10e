"""What the `simulate` stage runs."""

from quietmark.core.task import Simulator
from quietmark.shot.simulation.shooters import SimulateSettings, simulate

SIMULATOR = Simulator(SimulateSettings, simulate)
