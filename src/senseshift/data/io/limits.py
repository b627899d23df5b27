"""The largest sizes that an input may have. They lie far above real use, and an input past one is refused."""

#: The most characters in one line of a table, a word list, or a vertical or CoNLL-U file.
LINE = 50_000_000
#: The most characters in one cell. War and Peace has three million.
FIELD = 20_000_000
#: The most characters of running text that are handled at once. A longer line is cut at a space, so it needs one.
PASSAGE = 1_000_000
#: The most characters in a target word.
WORD = 1000
#: So many lines at the top of a table are searched for its header.
TITLE_LINES = 50
#: The deepest nesting of XML elements.
XML_DEPTH = 100
#: The most bytes of a download, and of an unpacked zip archive.
ARCHIVE = 20 * 2**30
#: The most files in a zip archive.
ARCHIVE_FILES = 100_000
#: The most bytes of an unpacked xlsx workbook.
WORKBOOK = 2 * 2**30
