import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fanstyle.core.records.fandoms import group_tags, is_crossover, reason_for_no_fandom


def grouped(*tags, merges=None, is_own=False):
    """The earlier tag has more stories."""
    return group_tags({tag: -at for at, tag in enumerate(tags)}, merges or {}, tags if is_own else ())


@pytest.mark.parametrize("is_own", [False, True])
@pytest.mark.parametrize(
    "tags",
    [
        ("Frozen", "Frozen (2013)", "Frozen (Disney Movies)", "Frozen - Fandom", "Frozen, 2013"),
        ("The Salt Road - A. B. Wren", "Salt Road (TV 2019)", "Salt Road Trilogy - All Media Types"),
        ("Wren & Finch & Related Fandoms", "wren and finch", "Wren and Finch series, A. B. Marsh"),
        ("Pokémon", "Pocket Monsters | Pokemon (Anime)", "Pokemon/ポケモン"),
        ("山道 - 墨客 | Shāndào - Mò Kè", "Shan Dao (Cartoon)"),
        ("Lantern - Marsh", "Lantern"),
        ("Lantern (TV) RPF", "Lantern RPF"),
    ],
)
def test_tags_of_one_canon_are_one_fandom_named_after_the_largest(tags, is_own):
    assert set(grouped(*tags, is_own=is_own).fandoms.values()) == {tags[0]}
    assert not is_crossover(tags)


@pytest.mark.parametrize(
    "tags",
    [
        ("Avatar (Cameron Movies)", "Avatar: The Last Airbender"),
        ("Lantern (TV)", "Lantern (TV) RPF", "Lantern - Wren (Song)"),
        ("Lantern", "Lantern (Band)"),
        ("Fate/Zero", "Fate/Grand Order"),
        ("Love, Simon", "Love, Victor"),
        ("दिल", "दाल"),
        ("C", "C++", "C#"),
        ("???", "!!!", "(TV)", "The"),
    ],
)
def test_other_titles_are_other_fandoms(tags):
    found = grouped(*tags)
    assert not found.merged
    assert not found.namesakes
    assert is_crossover(tags)


@pytest.mark.parametrize("is_own", [False, True])
@pytest.mark.parametrize(
    "tags", [("Ghosts (TV 2019)", "Ghosts (TV 2021)"), ("Emma - J. Austen", "Emma - Kaoru Mori")]
)
def test_another_year_or_surname_makes_a_namesake(tags, is_own):
    bare = tags[0].split()[0]
    found = grouped(*tags, bare, is_own=is_own)
    assert found.merged == {tags[0]: [tags[0], bare]}
    assert found.namesakes == {tags, tags[::-1]}


@pytest.mark.parametrize(
    "labels",
    [
        ("News - Sport", "News - Politics", "News"),
        ("News - World Politics", "News - Local Sport"),
        ("topic (1)", "topic (2)"),
        ("Essays (formal)", "Essays (informal)"),
        ("News | Sport", "News | Politics"),
        ("1.1", "11"),
    ],
)
def test_a_users_subdivisions_of_one_heading_stay_apart(labels):
    found = grouped(*labels, is_own=True)
    assert not found.merged
    assert not found.namesakes


def test_the_table_overrules_the_rule():
    tags = "Oz (TV)", "Oz - L. Frank Baum", "Sherlock (TV)", "Sherlock Holmes", "Sherlock Holmes (1984)"
    merges = {"Oz (TV)": "Oz (TV)", "Sherlock (TV)": "Sherlock Holmes"}
    found = grouped(*tags, merges=merges)
    assert found.merged == {"Sherlock Holmes": list(tags[2:])}
    assert not found.namesakes
    assert is_crossover(tags[:2], merges)
    assert not is_crossover(tags[2:], merges)


def test_a_tag_in_two_languages_joins_a_storys_other_tags():
    assert not is_crossover(["Salt Road", "Shio no Michi", "Shio no Michi | Salt Road"])


@settings(max_examples=60, derandomize=True)
@given(st.lists(st.lists(st.sampled_from([*"Ab()/é塩, ", " - ", " | ", "2013", " RPF"])).map("".join)))
def test_any_tags_are_grouped_alike_in_any_order(tags):
    found = group_tags(dict.fromkeys(tags, 1), {}, tags[::2])
    assert found == group_tags(dict.fromkeys(reversed(tags), 1), {}, tags[::2])
    assert all(found.fandoms[fandom] == fandom for fandom in found.fandoms.values())


@pytest.mark.parametrize(
    ("category", "of_a_site", "of_a_user"),
    [
        ("Book X-overs", "crossover", "crossover"),
        ("Misc. Books", "no_fandom", "no_fandom"),
        ("Original Work", "no_fandom", "no_fandom"),
        ("No Fandom", "no_fandom", "no_fandom"),
        ("Screenplays", "no_fandom", None),
        ("Other", "no_fandom", None),
        ("Rosario + Vampire", None, None),
    ],
)
def test_catch_alls(category, of_a_site, of_a_user):
    assert reason_for_no_fandom(category) == of_a_site
    assert reason_for_no_fandom(category, is_own=True) == of_a_user


def test_a_grouping_narrows_to_the_tags_of_one_language():
    found = grouped("Oz", "Oz (TV)", "Ghosts (TV 2019)", "Ghosts (TV 2021)", "Up", "Up (2009)")
    narrow = found.among({"Oz", "Oz (TV)", "Ghosts (TV 2019)", "Up"})
    assert (narrow.merged, narrow.namesakes) == ({"Oz": ["Oz", "Oz (TV)"]}, set())
