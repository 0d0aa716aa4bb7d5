"""What a worker of the first release loads: the agents that it could have had."""

from onceward import Fleet
from tests.chaos.workloads.turns import AGENTS

fleet = Fleet(AGENTS)
