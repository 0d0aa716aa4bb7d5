"""A member of staff, and whose runs they may see."""

from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass

from onceward.core.api.commands import check_name
from onceward.core.errors import ConfigurationError

MOST_OWNERS = 10_000


@dataclass(frozen=True, slots=True)
class Staff:
    """`name` is journalled with their decisions. With no more than that, they see nothing."""

    name: str
    _: KW_ONLY
    owners: Collection[str] = ()
    prefix: str | None = None
    """They also see every owner whose name begins so, such as "acme:"."""
    everyone: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.owners, str) or len(self.owners) > MOST_OWNERS:
            raise ConfigurationError(f"Staff: owners takes a list of up to {MOST_OWNERS} names.")
        if not isinstance(self.everyone, bool):
            raise ConfigurationError("Staff: everyone is True or False.")
        prefix = () if self.prefix is None else (self.prefix,)
        for name in (self.name, *self.owners, *prefix):
            try:
                check_name(name if isinstance(name, str) else "")
            except ValueError as error:
                raise ConfigurationError(f"Staff: a name or a prefix {error}.") from None

    def sees(self, owner: str) -> bool:
        by_prefix = self.prefix is not None and owner.startswith(self.prefix)
        return self.everyone or by_prefix or owner in self.owners
