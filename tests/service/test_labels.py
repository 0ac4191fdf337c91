import pytest

from bot.service import labels
from bot.values import Label
from stega_core.story import envelope

LABEL = Label(kind="file", name="door.key", caption="the back door")


@pytest.fixture
def keyring(service):
    return service.deployment.keyring


def test_the_database_and_the_master_key_do_not_open_a_label_without_its_secret(keyring, written):
    row = written.rows[0]
    sealed = labels.seal(keyring, row, b"kept", LABEL)
    assert labels.unseal(keyring, row, b"kept", sealed) == LABEL
    assert labels.unseal(keyring, row, b"a guess", sealed) is None


def test_a_label_that_was_sealed_before_revision_0007_opens(keyring, written):
    row = written.rows[0]
    key = keyring.current.derive("label", salt=row.salt, size=64)
    sealed = envelope.seal(
        key, b'{"kind":"file","name":"door.key","caption":"the back door"}', row.series
    )
    assert labels.unseal(keyring, row, b"kept", sealed) == LABEL
