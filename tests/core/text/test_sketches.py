from fanstyle.core.text.sketches import Sketches
from fanstyle.crawler.practice.catalogue import make_catalogue


def test_stories_from_one_small_grammar_match_only_themselves():
    entries = [entry for entry in make_catalogue() if entry.language == "Spanish"]
    texts = [
        "\n".join(line for n in range(len(one.chapter_words)) for line in one.story_paragraphs(n + 1))
        for one in entries
    ]
    sketches = Sketches("x", map(Sketches("x").sketch, texts))
    assert [sketches.copied_in(text) for text in texts] == [[place] for place in range(len(texts))]
