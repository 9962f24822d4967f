"""Bytes to text."""

from typing import IO

from clsearch.errors import ClsearchError
from clsearch.formats import limits

BOM = "\ufeff"
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_WINDOWS = ["cp1252", "cp1251"]
_SAMPLE_BYTES = 1 << 18


def encoding_of(data: bytes) -> str:
    is_wide = data.startswith((b"\xff\xfe", b"\xfe\xff")) or data.count(0) > len(data) / 20
    # A guess can overrule valid UTF-8 that looks untidy, and would garble a whole file for one bad byte.
    text = data.decode(errors="ignore")
    if not is_wide and len(text) - len(text.encode("ascii", "ignore")) >= len(data) - len(text.encode()):
        return "utf_8"
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=_WIDE if is_wide else _WINDOWS, threshold=1.0).best()
    if match is None:
        raise ClsearchError("it is not text in a known encoding; name the encoding with --encoding")
    return match.encoding


def telling_sample(stream: IO[bytes]) -> bytes:
    """The first lines that are not plain ASCII: only they say anything about an encoding."""
    sample = b""
    while len(sample) < _SAMPLE_BYTES // 8 and (block := stream.read(_SAMPLE_BYTES)):
        if b"\0" in block and stream.tell() == len(block):  # UTF-16, whose lines do not end at a byte 10
            return block
        block += stream.readline(limits.RECORD_CHARS)
        if not block.isascii():
            sample += b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
    return sample


def undecodable(encoding: str) -> str:
    return f"it holds bytes that are not {encoding} text; mend them, or name the encoding with --encoding"
