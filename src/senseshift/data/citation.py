"""How the source of a quotation is named in pages and tables."""


def cite(author: str | None, title: str | None, document: str | None, year: int | None, line: int | None) -> str:
    """Name a quotation's source by its author, title, year and line, leaving out what is not known.

    The document's name stands in for a missing title.

    Example:
        >>> cite("Fontane", "Effi Briest", "DEU043.xml", 1895, 212)
        'Fontane, Effi Briest (1895), line 212'
    """
    source = ", ".join(part for part in (author, title or document) if part)
    if year is not None:
        date = f"{-year} BCE" if year < 0 else str(year)
        source = f"{source} ({date})" if source else date
    if line is not None:
        source = f"{source}, line {line}" if source else f"line {line}"
    return source
