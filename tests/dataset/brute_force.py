"""The definitions, by enumeration. They share no code with the product."""

from collections import defaultdict
from functools import cache
from itertools import combinations, permutations, product


@cache
def can_supply(chunks, needs):
    return any(
        all(
            sum(size for size, at in zip(chunks, places, strict=True) if at == split) >= needs[split]
            for split in range(3)
        )
        for places in product(range(3), repeat=len(chunks))
    )


def count_everything(works, sizes, namesakes=frozenset()):
    stories = defaultdict(list)
    for author, fandom, words in works:
        stories[author, fandom].append(words // sizes.chunk_words)
    train, val, test = sizes.needs
    full, rare = (train, val, test), (max(1, round(train / 20)), 0, test)

    def have(needs, *cells):
        return all(can_supply(tuple(sorted(stories.get(cell, ()))), needs) for cell in cells)

    authors, fandoms = (sorted({cell[side] for cell in stories}) for side in (0, 1))
    valid = [cell for cell in stories if have(full, cell)]
    counts = dict.fromkeys(
        ("traditional", "zero-knowledge", "high-imbalance", "cross-fandom", "probe", "learning-curve"), 0
    )
    for a, b in combinations(authors, 2):
        for p, q in set(permutations(fandoms, 2)) - namesakes:
            counts["zero-knowledge"] += have(full, *product((a, b), (p, q)))
            counts["high-imbalance"] += have((3 * train, val, test), (a, p), (b, q)) and have(
                rare, (a, q), (b, p)
            )
        for p, q in set(combinations(fandoms, 2)) - namesakes:
            grid = list(product((a, b), (p, q)))
            counts["traditional"] += have(full, *grid)
            counts["learning-curve"] += have((2 * train, val, test), *grid)
            for c, d in (a, b), (b, a):
                counts["probe"] += have((train, 0, 0), (c, p), (c, q)) and have((0, 0, test), (d, p), (d, q))
            for r in set(fandoms) - {p, q} - {other for one, other in namesakes if one in (p, q)}:
                counts["cross-fandom"] += have((train, val, 0), *grid) and have((0, 0, test), (a, r), (b, r))
    pairs = [(p, q) for (a, p), (b, q) in combinations(valid, 2) if a != b and (p, q) not in namesakes]
    counts["separate-fandoms"] = sum(p != q for p, q in pairs)
    counts["same-fandom"] = sum(p == q for p, q in pairs)

    def is_tested_in(author, r):
        others = (p for p in fandoms if p != r and (p, r) not in namesakes)
        return have((0, 0, test), (author, r)) and any(have((train, val, 0), (author, p)) for p in others)

    counts["unseen-fandom"] = sum(
        is_tested_in(a, r) and is_tested_in(b, r) for a, b in combinations(authors, 2) for r in fandoms
    )
    return len(valid), counts["separate-fandoms"], counts["same-fandom"], counts
