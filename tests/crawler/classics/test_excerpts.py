from itertools import pairwise

from fanstyle.crawler.classics.excerpts import excerpt


def test_an_excerpt_has_five_stretches_from_all_along_the_book_and_is_not_cut_again():
    cut = excerpt("\n\n".join(f"{number}" + " word" * 49 for number in range(2000)))
    numbers = [int(line.split()[0]) for line in cut.split("\n")]
    assert len(cut.split()) == 12_500
    assert [numbers[0], *(b for a, b in pairwise(numbers) if b != a + 1)] == [175, 575, 975, 1375, 1775]
    assert excerpt(cut) == cut
