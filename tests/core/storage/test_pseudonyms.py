import re

import pytest

from fanstyle.core.errors import FanstyleError
from fanstyle.core.storage.pseudonyms import author_pseudonym, load_key, story_pseudonym
from fanstyle.core.storage.workspace import Workspace


def test_the_key_is_made_once_and_only_its_owner_may_read_it(tmp_path):
    workspace = Workspace(tmp_path)
    assert load_key(workspace) == load_key(workspace)
    assert workspace.key_file.stat().st_mode & 0o777 == 0o600


def test_pseudonyms_differ_by_workspace_and_by_kind(tmp_path):
    one, other = (load_key(Workspace(tmp_path / name)) for name in "ab")
    assert re.fullmatch("a_[0-9a-f]{20}", author_pseudonym(one, "17"))
    assert author_pseudonym(one, "17") != author_pseudonym(other, "17")
    assert author_pseudonym(one, "17")[2:] != story_pseudonym(one, "17")[2:]


@pytest.mark.parametrize("content", [b"", b"abcd", b"\xff" * 64])
def test_a_damaged_key_is_refused_and_left_alone(tmp_path, content):
    workspace = Workspace(tmp_path)
    workspace.key_file.write_bytes(content)
    with pytest.raises(FanstyleError, match=r"pseudonym\.key is damaged"):
        load_key(workspace)
    assert workspace.key_file.read_bytes() == content
