"""Sizes far above real use, past which an input is refused."""

#: Characters in one line of a table, a word list, or a vertical or CoNLL-U file.
LINE = 50_000_000
#: Characters in one cell. War and Peace has three million.
FIELD = 20_000_000
#: Characters of running text that are handled at once. A longer line is cut at a space, so it needs one.
PASSAGE = 1_000_000
#: Characters in a target.
WORD = 1000
#: Lines at the top of a table that are searched for its header.
TITLE_LINES = 50
XML_DEPTH = 100
#: Bytes of a download, and of an unpacked zip archive.
ARCHIVE = 20 * 2**30
ARCHIVE_FILES = 100_000
#: Bytes of an unpacked xlsx workbook.
WORKBOOK = 2 * 2**30
