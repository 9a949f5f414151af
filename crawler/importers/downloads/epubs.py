"""E-books."""

from fanstyle.crawler.importers.fanficfare.epub import read, recognises

__all__ = ["read", "recognises"]
