import time

from onceward import Agent, Fleet, tool
from onceward.testing import Call, ScriptedModel
from tests.support.world import World


@tool
def nap() -> None:
    world = World()
    world.record("naps")
    time.sleep(0 if world.count("hurry") else 0.5)


fleet = Fleet([Agent("napping", model=ScriptedModel([Call(nap), "done"]), tools=[nap])])
