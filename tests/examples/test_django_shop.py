import subprocess
import sys

import redis

from onceward.workers.servers import ChildProcess
from tests.support.cluster import ROOT, Cluster
from tests.support.waiting import until

SHOP = ROOT / "examples" / "django_shop"


def test_a_tool_uses_the_orm_and_its_task_goes_to_the_shops_broker(
    sqlite_url, redis_url, module_redis_url, tmp_path
):
    env = {
        "SHOP_SECRET_KEY": "test",
        "SHOP_DATABASE": str(tmp_path / "shop.sqlite3"),
        "SHOP_BROKER_URL": module_redis_url,
        "PYTHONPATH": str(SHOP),
        "PYTHONUNBUFFERED": "1",
    }
    with Cluster(sqlite_url, redis_url, tmp_path, env=env) as cluster:

        def python(*arguments):
            command = [sys.executable, *arguments]
            return subprocess.check_output(command, env=cluster.env, cwd=SHOP, text=True)

        cluster.worker("shop.agents:fleet", wait=False)
        python("manage.py", "migrate", "--run-syncdb")
        printed = python("-m", "shop.try_it")
        assert printed == "Refunded 1999 cents for order 1.\nThere is no order to refund.\n"
        assert printed in (SHOP / "README.md").read_text()

        with (
            redis.Redis.from_url(module_redis_url) as shops,
            redis.Redis.from_url(redis_url) as ours,
        ):
            [message] = shops.lrange("celery", 0, -1)
            assert b"shop.tasks.mail_refund_notice" in message
            assert not [name for name in shops.scan_iter() if b"onceward" in name]
            assert not ours.exists("celery")

        alone = ["--pool=solo", "--without-mingle", "--without-gossip"]
        command = [sys.executable, "-m", "celery", "-A", "shop", "worker", *alone]
        worker = ChildProcess(command, tmp_path / "celery.log", env=cluster.env, cwd=SHOP)
        cluster.processes.append(worker)
        until(lambda: "We have refunded order 1." in worker.output())
