"""Files stand in for the payment and mail services. Each request adds a line, even a repeat."""

import json
import os
import time
from pathlib import Path

FOLDER = Path(os.environ.get("DESK_FOLDER", ".desk"))


def send(service: str, reference: str, **fields: object) -> None:
    FOLDER.mkdir(exist_ok=True)
    with (FOLDER / service).open("a") as file:
        print(json.dumps({"reference": reference, **fields}), file=file)
    time.sleep(1)  # It has happened, and the reply is still on its way. Try `kill -9` now.


def has(service: str, reference: str) -> bool:
    path = FOLDER / service
    lines = path.read_text().splitlines() if path.exists() else []
    return any(json.loads(line)["reference"] == reference for line in lines)
