"""Deleting from the artifact stores what belonged to runs that are gone."""

from functools import partial

from onceward.adapters.stores.files import FileStore
from onceward.core.errors import Unavailable
from onceward.models.engine import store_folders
from onceward.models.engine.store_folders import Area
from onceward.service.backend import Backend

_BATCH = 100


def clear(backend: Backend, owner: str | None) -> int:
    """Clear one owner's discarded areas, or everyone's. Returns how many must be cleared again.

    An area is forgotten only if it was quiet before its bytes were deleted.
    """
    find = partial(store_folders.discarded, owner=owner, limit=_BATCH)
    unquiet = backend.read(partial(find, quiet=False))
    for area in unquiet:
        _delete(backend, area)
    while batch := backend.read(partial(find, quiet=True)):
        for area in batch:
            _delete(backend, area)
        backend.commit("forget areas", partial(store_folders.forget, cleared=batch))
    return len(unquiet)


def _delete(backend: Backend, area: Area) -> None:
    store = backend.store_at(area.location)
    try:
        if isinstance(store, FileStore) and not store.root.is_dir():
            # Finding nothing to delete on a machine that lacks the volume proves nothing.
            raise Unavailable(
                f"This machine has no directory {store.root}. Mount the artifact store, or set "
                "ONCEWARD_ARTIFACT_URL to where it is.",
                code="store_unavailable",
            )
        store.delete_run(area.run_id)
    except Unavailable as error:
        raise Unavailable(
            f"{error.message} Bytes of removed runs remain there, and are on record. "
            "Repeat the command to delete them.",
            code=error.code,
        ) from None
