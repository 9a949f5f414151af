"""The practice site: invented authors and stories, served on loopback in fanfiction.net's markup."""

from fanstyle.core.records.sizes import Sizes

# What its prolific authors can supply in each of their fandoms.
PRACTICE_SIZES = Sizes(train_words=4000, val_words=2000, test_words=2000, chunk_words=200)
