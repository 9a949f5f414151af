"""Stories are cleaned many at a time, and must not feel their neighbours."""

import random

from fanstyle.cleaning.notes.model import load_model
from fanstyle.cleaning.options import CleanOptions
from fanstyle.cleaning.story import clean_chapters
from fanstyle.cleaning.training.augmentation import invented_passages
from fanstyle.cleaning.word_hashes import Words, word_hashes
from tests.cleaning.samples import BODY, cleaned, story


def test_a_story_is_cleaned_alike_alone_and_among_others():
    rng, passages = random.Random(0), invented_passages()

    def chapter():
        top, end = (rng.choice(passages).paragraphs * rng.choice((0, 1, 1, 20)) for _ in range(2))
        return [*top, *rng.choices(['"Never closed', *BODY], k=rng.choice((0, 1, 5, 60))), *end]

    stories = [story(chapter(), chapter()) for _ in range(30)]
    assert clean_chapters(stories, CleanOptions(), load_model()) == list(map(cleaned, stories))


def test_hashes_keep_their_values():
    """Stored fingerprints and the shipped model hold them."""
    text = "Wasn't É1 中 😀 internationalisation"
    assert (word_hashes(text) % 1000).tolist() == [229, 267, 700, 774]
    assert (Words(text).hashes % 1000).tolist() == [773, 162, 291, 785, 987]


def test_a_word_has_one_hash_whatever_else_the_text_holds():
    plain = word_hashes("It wasn't Extraordinarily far, 12 miles").tolist()
    assert word_hashes("«it WASN'T extraordinarily far»\n12 miles: 月光 é").tolist()[:-3] == plain
    assert len({*plain, *word_hashes("extraordinary extraordinariness").tolist()}) == 8
