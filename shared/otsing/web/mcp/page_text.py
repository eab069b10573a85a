"""A stored page's main text, in parts of a size that a model can take."""

PART_CHARACTERS = 12_000


def parts(text: str) -> list[str]:
    """Each ends with a line if it can, or else with a word. Together they are the text."""
    found, start = [], 0
    while (end := start + PART_CHARACTERS) < len(text):
        breaks = (text.rfind(sign, end - PART_CHARACTERS // 4, end) + 1 for sign in "\n ")
        end = next(filter(None, breaks), end)
        found.append(text[start:end])
        start = end
    return [*found, text[start:]]
