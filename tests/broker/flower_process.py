import json
import os
import sys
import urllib.error
import urllib.request
from base64 import b64encode

from onceward.workers.servers import ChildProcess, free_port
from tests.support.waiting import until

PROGRAM = """
import sys
from onceward.workers.monitoring.flower import run_flower
run_flower(sys.argv[1], port=int(sys.argv[2]), basic_auth="ops:pass,word")
"""


class Flower(ChildProcess):
    def __init__(self, folder, url):
        self.port = free_port()
        command = [sys.executable, "-c", PROGRAM, url, str(self.port)]
        env = os.environ | {"FLOWER_READ_ONLY": "false"}
        super().__init__(command, folder / "flower.log", env=env)

    def request(self, path, data=None, credentials=b"ops:pass,word"):
        headers = {"Authorization": f"Basic {b64encode(credentials).decode()}"}
        request = urllib.request.Request(f"http://127.0.0.1:{self.port}{path}", data, headers)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(request, timeout=60) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            with error:
                return error.code, ""
        except urllib.error.URLError:
            return None, "{}"

    def json(self, path):
        return json.loads(self.request(path)[1] or "{}")

    def wait_for_events(self):
        self.wait_until(lambda: self.json("/api/workers?status=1"))

    def wait_for_inspection(self):
        until(lambda: any("stats" in it for it in self.json("/api/workers?refresh=1").values()))

    def task(self, search, state):
        def find():
            tasks = self.json(f"/api/tasks?search={search}").values()
            return [task for task in tasks if task["state"] == state]

        [task] = until(find, what=f"a task with {search} in state {state}")
        return task
