"""An application's own Celery tasks, which the recipes call."""

import os
import sqlite3
from contextlib import closing

from celery import Celery

URL = os.environ["WAREHOUSE_REDIS_URL"]
app = Celery("warehouse", broker=URL, backend=URL, set_as_current=False)


def execute(statement, *values):
    with closing(sqlite3.connect(os.environ["WAREHOUSE_FILE"], timeout=30)) as db, db:
        return db.execute(statement, values).fetchall()


@app.task(name="ship", shared=False)
def ship(order):
    execute("INSERT INTO shipments VALUES (NULL, ?)", order)
    return "Shipped."


@app.task(name="ship_once", shared=False)
def ship_once(key, order):
    execute("INSERT INTO shipments VALUES (?, ?) ON CONFLICT (effect_key) DO NOTHING", key, order)
    return "Shipped."
