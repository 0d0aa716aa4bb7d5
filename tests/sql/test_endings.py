from decimal import Decimal

from onceward.models.reads.endings import read_ending
from onceward.models.tables.engine import RUNS
from tests.support.rig import Rig
from tests.turns.parts import Act, acting


def test_the_quick_read_of_an_ended_run_gives_all_that_a_read_does(postgres_url, redis_url):
    with Rig(postgres_url, redis_url) as rig:
        run_id = rig.run(acting(Act())).id
        counts = {"requests": 2, "input_tokens": 30, "output_tokens": 20, "usage_checksum": 52}
        rig.write(RUNS.update().values(**counts, cached_tokens=7, reasoning_tokens=3, cost_nanos=5))
        run = rig.client.get(run_id)
        assert run.model and run.usage.cost == Decimal("5e-9")
        assert read_ending(rig.backend.database, "alice", run_id) == run
