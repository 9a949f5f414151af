import pytest

from fanstyle.crawler.importers.downloads.addresses import author_of, site_of, story_id_of


@pytest.mark.parametrize(
    ("address", "story_id"),
    [
        ("http://m.fanfiction.net/s/7/2/Tides", "7"),
        ("HTTPS://WWW.FICTIONPRESS.COM/S/7", "fictionpress:7"),
        ("https://web.archive.org/web/2015id_/http://www.fanfiction.net/s/7/", "7"),
        ("http://archiveofourown.org/collections/x/works/7?view_adult=true", "ao3:7"),
        ("https://www.wattpad.com/story/7-tides", "wattpad:7"),
        ("https://forums.example.com/threads/tides-2.7/", "example:7"),
        ("https://quill.tumblr.com/post/7/tides", "tumblr:7"),
        ("https://sea.example.co.uk/viewstory.php?sid=7", "sea.example:7"),
        ("https://example.org/2014/05/tides/", "example:2014/05/tides"),
        ("https://www.fanfiction.net/", None),
        ("", None),
    ],
)
def test_a_storys_id(address, story_id):
    assert story_id_of(address) == story_id


@pytest.mark.parametrize(
    ("story", "names", "links", "author_id"),
    [
        ("fanfiction.net", "Lee, Ann", ["https://www.fanfiction.net/u/42/x"], "42"),
        ("fanfiction.net", "quill", [], "name:quill"),
        ("", "quill", [], "name:quill"),
        ("ao3.org", "Wren", ["/users/quill/pseuds/Wren"], "ao3:quill"),
        ("ao3.org", "Wren (quill), ash", [], "ao3:quill,ash"),
        ("ao3.org", "Anonymous", ["https://archiveofourown.org/"], "ao3:Anonymous"),
        ("wattpad.com", "Ann", ["https://www.wattpad.com/user/quill"], "wattpad:quill"),
        ("tumblr.com", "Ann", ["https://quill.tumblr.com/"], "tumblr:quill"),
        ("example.com", "Lee, Ann", [], "example:Lee_ Ann"),
        (
            "example.com",
            "Ann, Bo",
            ["//example.com/members/ann.1/", "//example.com/members/bo.2/"],
            "example:1,2",
        ),
    ],
)
def test_an_authors_id(story, names, links, author_id):
    assert author_of(site_of(story), names, links)[0] == author_id
