import json
import sqlite3
from contextlib import closing
from types import MappingProxyType

import pytest
import sqlalchemy as sa
from pydantic import create_model
from pydantic_ai import BinaryContent, BinaryImage
from sqlalchemy import orm

from onceward import Agent, Attachment, tool
from onceward.core.engine.results import encode_result
from onceward.testing import Call, Harness, ScriptedModel

PNG, JPEG = b"\x89PNG\r\n\x1a\n\xff\xfe IEND", b"\xff\xd8\xff\xe0 \xff\xd9"


def given(value):
    return json.loads(encode_result(value).data)


def test_sqlite_rows_and_other_containers_give_their_data():
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        rows = database.execute("select 1 as id, 2 as id, 'a' as item").fetchall()
    assert given({"rows": rows}) == {"rows": [{"id": 1, "id_": 2, "item": "a"}]}
    assert given([MappingProxyType({"a": 1}), {"a": 1}.values()]) == [{"a": 1}, [1]]


def test_sqlalchemy_rows_and_objects_give_their_columns():
    class Base(orm.DeclarativeBase): ...

    class Order(Base):
        __tablename__ = "orders"
        id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
        item: orm.Mapped[str]
        password: orm.Mapped[str] = orm.mapped_column(default="hush")

    engine, data = sa.create_engine("sqlite://"), {"id": 1, "item": "kettle"}
    Base.metadata.create_all(engine)
    with orm.Session(engine) as session:
        session.add(order := Order(item="kettle"))
        session.commit()
        assert given([order, session.query(Order)]) == [data, [data]]
        assert given(session.execute(sa.select(Order.id, Order.item)).all()) == [data]
        session.commit()
    assert given(order) == {"id": 1, "item": "<not loaded>"}
    engine.dispose()


@pytest.mark.parametrize(
    "holder",
    [
        PNG,
        Attachment(data=PNG, media_type="image/png"),
        BinaryContent(PNG, media_type="image/jpeg"),
        BinaryImage(PNG, media_type="image/png"),
        create_model("Shot", data=bytes)(data=PNG),
    ],
    ids=lambda it: type(it).__name__,
)
def test_images_are_taken_out_of_a_result_for_the_model(holder):
    shown = encode_result(["The kettle", holder, {"back": JPEG}]).for_model
    assert [(it.data, it.media_type) for it in shown.images] == [
        (PNG, "image/png"),
        (JPEG, "image/jpeg"),
    ]
    assert b'"[Image 1]"' in shown.data
    assert json.loads(shown.data)[::2] == ["The kettle", {"back": "[Image 2]"}]


def test_bytes_are_an_image_only_if_whole():
    assert encode_result(PNG).for_model.media_type == "image/png"
    assert encode_result(PNG[:-4]).for_model is encode_result([PNG[:-4]]).for_model is None


@pytest.mark.parametrize(("result", "images"), [(PNG, [PNG]), (["Both", PNG, JPEG], [PNG, JPEG])])
def test_the_model_is_sent_a_tools_images_as_files(result, images):
    def look(request):
        parts = request.messages[-1].parts
        sent.extend(request.read_file(it.artifact_id) for it in parts if it.kind == "file")
        return "Seen."

    sent, photo = [], tool(name="photo")(lambda: result)
    with Harness(Agent("clerk", model=ScriptedModel([Call(photo), look]), tools=[photo])) as h:
        assert h.run("clerk", "Look").text == "Seen."
    assert sent == images
