"""Before Python 3.11.5, a possessive repeat of a group can keep what its last, failed turn has read."""

import pkgutil
import re
from importlib import import_module
from re import _constants, _parser

import fanstyle


def repeats_a_group_possessively(parsed):
    if isinstance(parsed, tuple) and parsed[0] is _constants.POSSESSIVE_REPEAT:
        repeated = parsed[1][2]
        return len(repeated) > 1 or repeated[0][0].name not in ("LITERAL", "NOT_LITERAL", "ANY", "IN")
    is_nested = isinstance(parsed, tuple | list | _parser.SubPattern)
    return is_nested and any(map(repeats_a_group_possessively, parsed))


def test_a_group_is_repeated_inside_an_atomic_group_instead():
    assert repeats_a_group_possessively(_parser.parse("x(?:ab)++"))
    assert not repeats_a_group_possessively(_parser.parse("x[ab]++(?>(?:ab)+)"))
    modules = [import_module(one.name) for one in pkgutil.walk_packages(fanstyle.__path__, "fanstyle.")]
    assert [
        f"{module.__name__}.{name}"
        for module in modules
        for name, one in vars(module).items()
        if isinstance(one, re.Pattern) and repeats_a_group_possessively(_parser.parse(one.pattern, one.flags))
    ] == []
