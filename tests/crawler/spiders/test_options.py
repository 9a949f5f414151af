import pytest

from fanstyle import FanstyleError
from fanstyle.crawler.pages import links
from fanstyle.crawler.spiders.options import base_url_of, listing_paths, site_ids


@pytest.mark.parametrize(
    "given",
    ["book/Harry-Potter", "/book/Harry-Potter/", "https://www.fanfiction.net/book/Harry-Potter/?&srt=1"],
)
def test_a_fandom_may_be_a_path_or_an_address(given):
    assert listing_paths([given, given]) == ("/book/Harry-Potter/",)


def test_a_fandom_is_percent_encoded_once():
    assert listing_paths(["anime/Pokémon", "anime/Pok%C3%A9mon"]) == ("/anime/Pok%C3%A9mon/",)


def test_an_id_may_be_a_number_or_an_address():
    assert site_ids("--story", [12, "012", "m.fanfiction.net/s/34/2/Slug"], links.STORY) == ("12", "34")


@pytest.mark.parametrize(
    "wrong",
    [
        lambda: listing_paths(["Harry Potter"]),
        lambda: listing_paths(["book/../secure"]),
        lambda: site_ids("--author", ["somebody"], links.AUTHOR),
        lambda: base_url_of("site", "file:///tmp"),
        lambda: base_url_of("site", "http://127.0.0.1:port"),
        lambda: base_url_of("mirror", None),
    ],
)
def test_a_wrong_target_names_its_flag(wrong):
    with pytest.raises(FanstyleError, match=r"^--"):
        wrong()
