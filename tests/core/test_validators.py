from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Literal
from uuid import UUID

import pytest
from annotated_types import Predicate
from pydantic import (
    AfterValidator,
    BaseModel,
    Discriminator,
    Field,
    FilePath,
    HttpUrl,
    ImportString,
    SecretStr,
    Tag,
    TypeAdapter,
    create_model,
)

from onceward.core.definitions.validators import runs_validators

Checked = Annotated[str, AfterValidator(lambda text: text)]
Cat, Dog = (create_model(name, kind=Literal[name]) for name in ("Cat", "Dog"))


class Lenient(Enum):
    A = 1

    @classmethod
    def _missing_(cls, value): ...


@dataclass
class PostInit:
    def __post_init__(self): ...


class OwnInit(BaseModel):
    def __init__(self): ...


class Deferred(BaseModel, defer_build=True):
    text: Checked


class Early(BaseModel):
    later: "Later"


class Later(BaseModel):
    text: Checked


@pytest.mark.parametrize(
    "kind",
    [
        *(int, Decimal, date, UUID, Path, HttpUrl, SecretStr, IPv4Address, Sequence[int]),
        Enum("Plain", "a b"),
        Annotated[int | float, Field(gt=0)],
        Annotated[Cat | Dog, Field(discriminator="kind")],
        create_model("Odd", function=str, type=(dict, {"type": "x", "post_init": 1})),
        create_model("Tagged", tags=(list[str], Field(default_factory=list))),
    ],
    ids=str,
)
def test_ordinary_types_run_no_application_code(kind):
    assert not runs_validators(TypeAdapter(kind).core_schema)


@pytest.mark.parametrize(
    "kind",
    [
        *(
            Checked,
            Lenient,
            PostInit,
            OwnInit,
            Deferred,
            Early,
            list[Early],
            FilePath,
            ImportString,
        ),
        create_model("Hiding", metadata=Checked),
        create_model("Made", at=(int, Field(default_factory=lambda: 1))),
        Annotated[int, Predicate(lambda n: n)],
        Annotated[
            Annotated[Cat, Tag("c")] | Annotated[Dog, Tag("d")], Discriminator(lambda _: "c")
        ],
    ],
)
def test_application_code_is_found_wherever_it_is(kind):
    assert runs_validators(TypeAdapter(kind).core_schema)
