"""Fleets that both this version and the released one can load."""

import os
import signal

import onceward
from onceward import Agent, Fleet, History, NotDone, tool
from onceward.testing import Call, ScriptedModel
from tests.fleet.app import calling, guarded, work
from tests.support.world import World


def fleet_with(*, approval):
    @tool(approval=approval, timeout=3)
    def resend() -> None:
        """The first attempt dies before it has any effect."""
        World().record("resend")
        if World().count("resend") == 1:
            os.kill(os.getpid(), signal.SIGKILL)

    resend.reconciler(lambda: NotDone())
    return Fleet(
        [
            Agent("once", model=calling("work", ""), tools=[work], history=History(turns=1)),
            Agent("asks", model=calling("guarded", ""), tools=[guarded]),
            Agent("resends", model=ScriptedModel([Call(resend), "done"]), tools=[resend]),
        ],
        on_start=lambda: World().record("code", onceward.__file__),
    )


fleet, stricter = fleet_with(approval=False), fleet_with(approval=True)
