"""Each site's words for a rating, on fanfiction.net's scale."""

import re

_RATINGS = {
    "k": "K",
    "k+": "K+",
    "t": "T",
    "m": "M",
    "general audiences": "K",
    "general": "K",
    "teen and up audiences": "T",
    "teen": "T",
    "mature": "M",
    "explicit": "M",
}
_LEAD = re.compile(r"\A(?:rated:? )?(?:fiction )?")


def rating_of(site_rating: str | None) -> str | None:
    """K, K+, T or M. It is None for `Not Rated`, and for words that are on no known scale."""
    return _RATINGS.get(_LEAD.sub("", " ".join((site_rating or "").lower().split())))
