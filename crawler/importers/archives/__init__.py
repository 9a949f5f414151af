"""Containers of other files: zip, gzip and WARC."""
