from contextlib import ExitStack, closing

import pytest

from onceward.adapters.broker.client import Broker
from onceward.core.engine.wakeups import TurnWakeUp
from onceward.core.errors import Unavailable
from onceward.workers.servers import ChildProcess, find_redis, free_port
from tests.broker.harness import Worker
from tests.support.certificates import make_certificate
from tests.support.waiting import until


@pytest.fixture(scope="module")
def urls(tmp_path_factory):
    """Of a Redis and of its Sentinel, which speak only TLS."""
    folder = tmp_path_factory.mktemp("tls")
    make_certificate(folder)
    common = (
        "bind 127.0.0.1\nport 0\ntls-cert-file cert\ntls-key-file key\ntls-ca-cert-file cert\n"
        "tls-auth-clients no\ntls-replication yes\n"
    )
    port, sentinel_port = free_port(), free_port()
    (folder / "redis.conf").write_text(f'{common}tls-port {port}\nsave ""')
    (folder / "sentinel.conf").write_text(
        f"{common}tls-port {sentinel_port}\nsentinel monitor main 127.0.0.1 {port} 1"
    )
    with ExitStack() as stack:
        for arguments, ready in (
            (["redis.conf"], "ready to accept"),
            (["sentinel.conf", "--sentinel"], "+monitor"),
        ):
            log = folder / f"{arguments[0]}.log"
            it = stack.enter_context(ChildProcess([find_redis(), *arguments], log, cwd=folder))
            it.wait_until(lambda it=it, ready=ready: ready in it.output().lower())
        trust = f"ssl_ca_certs={folder / 'cert'}"
        yield {
            "rediss": f"rediss://127.0.0.1:{port}/1?{trust}",
            "sentinels": f"sentinels://127.0.0.1:{sentinel_port}/2?master_name=main&{trust}",
        }


@pytest.mark.parametrize("scheme", ["rediss", "sentinels"])
def test_a_worker_and_a_client_speak_tls_to_a_server_that_they_trust(urls, scheme, tmp_path):
    url = urls[scheme]
    wary = Broker(url.partition("ssl_ca_certs")[0])
    with closing(wary), pytest.raises(Unavailable, match="certificate verify failed"):
        wary.ping()
    with Worker(tmp_path, url) as worker, closing(Broker(url)) as broker:
        until(lambda: broker.subscribe_worker("w"))
        assert broker.publish([TurnWakeUp(f"t-{n}", "a") for n in range(50)])
        worker.expect("turn", "t-49")
        worker.expect("consuming", True)
        assert broker.count_subscribers(["w"]).subscribed_for
        assert worker.warnings() == []
