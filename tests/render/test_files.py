import os

import pytest

from symbayes.errors import InputError
from symbayes.files import check_writable, write_atomically


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.txt"
    path.write_text("old")
    return path


@pytest.mark.parametrize(
    ("failure", "raised"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError(28, "full"), InputError)]
)
def test_a_failed_write_changes_nothing(old, failure, raised):
    with pytest.raises(raised), write_atomically(old) as file:
        file.write(b"half")
        raise failure
    assert old.read_text() == "old" and os.listdir(old.parent) == [old.name]


def test_a_link_and_a_private_mode_survive(old):
    old.chmod(0o600)
    link = old.with_name("link.txt")
    link.symlink_to(old)
    with write_atomically(link) as file:
        file.write(b"new")
    assert link.is_symlink() and old.read_text() == "new" and old.stat().st_mode & 0o777 == 0o600


def test_places_that_cannot_be_written(old):
    with pytest.raises(InputError, match="no folder"):
        check_writable(old.parent / "absent" / "new.txt")
    with pytest.raises(InputError, match="is a folder"):
        check_writable(old.parent)
    with pytest.raises(InputError, match="input"):
        check_writable(old, [f"{old.parent}/./{old.name}"])
