from tests.released.surface import promised, surface


def test_everything_that_was_promised_is_still_there():
    assert sorted(promised() - set(surface())) == []


def test_nothing_becomes_public_by_accident():
    """To promise more, run `python -m tests.released.surface`."""
    assert sorted(set(surface()) - promised()) == []
