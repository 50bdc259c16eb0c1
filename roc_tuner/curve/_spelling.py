"""Coding many short strings, such as groups' names, as numpy codes integers.

A string is spelled as words: integers that each hold eight of its bytes.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._blocks import blocks
from ._inputs import Positions

# (strings, words), padded with zero bytes.
Words = NDArray[np.uint64]
_MOST_BYTES = 64
# Odd, and with no pattern in its bits: 2**64 over the golden ratio.
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


def spell_array(strings: NDArray[np.str_]) -> Words | None:
    """Spell numpy's strings; None unless all are short and Latin."""
    letters = np.ascontiguousarray(strings).view(np.uint32).reshape(len(strings), -1)
    width = letters.shape[1]
    if width > _MOST_BYTES or letters.max() > 255:
        return None
    padded = np.zeros((len(strings), _whole_words(width)), np.uint8)
    padded[:, :width] = letters
    return padded.view(np.uint64)


def spell_objects(strings: NDArray[Any]) -> Words | None:
    """Spell Python's strings in UTF-8, which sorts as they do; None if any is unfit."""
    words = np.zeros((len(strings), 1), np.uint64)
    for block in blocks(len(strings)):  # Each string is then fetched from memory once.
        if (part := _spell_list(strings[block].tolist())) is None:
            return None
        if part.shape[1] > words.shape[1]:
            narrow, words = words, np.zeros((len(strings), part.shape[1]), np.uint64)
            words[: block.start, : narrow.shape[1]] = narrow[: block.start]
        words[block, : part.shape[1]] = part
    return words


def _spell_list(strings: list[Any]) -> Words | None:
    try:
        # The zeros let the last string be read at full width.
        text = "\0".join(strings).encode() + bytes(_MOST_BYTES + 1)
    except (TypeError, UnicodeError):
        return None
    ends = (np.frombuffer(text, np.uint8)[:-_MOST_BYTES] == 0).nonzero()[0]
    starts = np.concatenate([[0], ends[:-1] + 1])
    lengths = ends - starts
    width = _whole_words(int(lengths.max(initial=1)))
    if len(ends) != len(strings) or width > _MOST_BYTES:
        return None
    from_each_byte = np.ndarray(len(text) - width, f"V{width}", text, strides=(1,))
    words = from_each_byte[starts].view(np.uint64).reshape(len(strings), -1)
    own_bytes = np.tri(width + 1, width, -1, np.uint8) * np.uint8(255)
    words &= own_bytes.view(np.uint64).take(lengths, axis=0)
    return words


def _whole_words(n_bytes: int) -> int:
    return -(-n_bytes // 8) * 8


def encode_words(words: Words) -> tuple[Positions, NDArray[Any]]:
    """Return a row for each string in sorted order, and each row's code."""
    twins = _find_twins(words)
    firsts = (twins == np.arange(len(twins))).nonzero()[0]
    examples, codes = _sort_out(words.take(firsts, axis=0))
    code_of = np.empty(len(words), np.min_scalar_type(len(examples)))
    code_of[firsts] = codes
    return firsts.take(examples), code_of.take(twins)


def _find_twins(words: Words) -> Positions:
    """Point most rows to one that stands for their string, and the rest to themselves.

    Rows are compared in full, so a poor hash costs time, and never exactness.
    """
    n_rows, n_words = words.shape
    hashes, n_bits = np.zeros(n_rows, np.uint64), n_rows.bit_length()
    for word in words.T:
        hashes ^= word
        hashes *= _SCRAMBLE
    hashes >>= np.uint64(64 - n_bits)
    slots = hashes.view(np.int64)
    rows = np.arange(n_rows, dtype=np.min_scalar_type(n_rows))
    holder = np.empty(1 << n_bits, rows.dtype)
    holder[slots] = rows
    twins = holder.take(slots).astype(np.intp)
    others = np.flatnonzero(words.take(twins, axis=0) != words) // n_words
    twins[others] = others
    return twins


def _sort_out(words: Words) -> tuple[Positions, Positions]:
    """Do the work of `encode_words` by sorting, a word at a time."""
    codes, examples = np.zeros(len(words), np.intp), np.zeros(1, np.intp)
    for word in words.view(">u8").T.astype(np.uint64, order="C"):
        # A shared prefix, or the tail of a random name, tells no more strings apart.
        if (word.take(examples).take(codes) == word).all():
            continue
        distinct, places = np.unique(word, return_inverse=True)
        if len(examples) > 1:
            pairs = codes * len(distinct) + places
            distinct, places = np.unique(pairs, return_inverse=True)
        codes, examples = places, np.empty(len(distinct), np.intp)
        examples[codes] = np.arange(len(codes))
    return examples, codes
