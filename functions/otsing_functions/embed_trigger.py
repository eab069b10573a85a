from otsing.storage.rows import Rows


def start_embedding(rows: Rows, now: float) -> None:
    """Until its caller has switched."""
