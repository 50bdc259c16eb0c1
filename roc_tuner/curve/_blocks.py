"""Working through long arrays a block at a time."""

from collections.abc import Iterator

BLOCK_SIZE = 16_384


def blocks(n_rows: int, size: int = BLOCK_SIZE, *, start: int = 0) -> Iterator[slice]:
    """Cut rows into runs whose temporaries stay in cache, and need no fresh memory."""
    return (slice(i, min(i + size, n_rows)) for i in range(start, n_rows, size))
