import os

import pytest

from mplgames.core.storage.files import write_atomically


def test_a_file_is_overwritten_on_a_disk_that_refuses_chmod(tmp_path, monkeypatch):
    def refuse(*args, **options):
        raise PermissionError(1, "Operation not permitted")

    monkeypatch.setattr(os, "chmod", refuse)
    for data in (b"old", b"new"):
        write_atomically(tmp_path / "game.json", data)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "game.json").touch(0o600)
    write_atomically(path, b"new")
    assert path.stat().st_mode & 0o777 == 0o600
