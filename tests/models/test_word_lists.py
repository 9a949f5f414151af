from fanstyle.models.word_lists import brown_words, most_frequent_words


def test_the_word_list_is_counted_without_tags_case_or_punctuation(tmp_path):
    (tmp_path / "ca01").write_text("The/at cat/nn saw/vbd the/at 1/2/cd dog's/nn$ well-fed/jj ./.")
    (tmp_path / "README").write_text("not/x a/x sample/x")
    assert most_frequent_words(tmp_path) == [("the", 2), ("cat", 1), ("dog's", 1), ("saw", 1)]
    assert brown_words()[:3] == ("the", "of", "and")


def test_the_word_list_agrees_with_an_independent_count(shared_data):
    lines = (shared_data / "brown_top5000.tsv").read_text().splitlines()[1:]
    words = tuple(word for word, _ in map(str.split, lines) if "-" not in word)
    assert brown_words()[: len(words)] == words
