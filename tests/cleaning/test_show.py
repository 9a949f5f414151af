import fanstyle
from fanstyle.cli.cleaning import clean
from tests.cleaning.samples import BODY, add, story


def test_a_story_is_shown_shortened_unless_all_of_it_is_asked_for(workspace, capsys):
    add(workspace, story(["A/N: Thanks for the reviews!", *BODY], BODY))
    fanstyle.clean(data=workspace.root, workers=1)
    clean(workspace.root, show="1")
    short = capsys.readouterr().out
    assert "[-note: A/N: Thanks for the reviews!-]\nMara crossed the yard" in short
    assert "Nothing was removed." in short
    assert BODY[4] not in short
    clean(workspace.root, show="1", full=True)
    assert capsys.readouterr().out.count("\n".join(BODY)) == 2
