"""The fields at the start of a JPEG XL codestream (ISO/IEC 18181-1, annex D).

The decoder tells nothing until it has decoded all, which is too late to refuse a huge picture.
"""

_LONGEST = 4096  # bytes
_RATIOS = ((1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))
_ALPHA, _DEPTH, _SPOT_COLOR, _COLOR_FILTER = 0, 1, 2, 5  # kinds of extra channel


class Header:
    SIGNATURE = b"\xff\x0a"

    def __init__(self, codestream: bytes) -> None:
        self._unread = int.from_bytes(codestream[len(self.SIGNATURE) : _LONGEST], "little")
        self.size = self._size()
        self.orientation, self.bits = 1, 8
        self.is_animated = self.has_depth = False
        self.keeps_colors = False  # as lossless coding must; lossy coding turns them into XYB
        if self._take(1):  # all else is at its default
            return
        if self._take(1):
            self._read_extra_fields()
        self.bits = self._bits()
        self._take(1)  # whether 16 bits suffice while decoding
        extra_channels = self._number((0, 0), (1, 0), (2, 4), (1, 12))
        self.has_depth = _DEPTH in [self._extra_channel() for _ in range(extra_channels)]
        self.keeps_colors = not self._take(1)

    def _read_extra_fields(self) -> None:
        self.orientation = 1 + self._take(3)
        if self._take(1):
            self._size()  # for display
        if self._take(1):
            self._skip_preview_size()
        if self._take(1):
            self.is_animated = True
            self._number((100, 0), (1000, 0), (1, 10), (1, 30))  # ticks a second, as a fraction
            self._number((1, 0), (1001, 0), (1, 8), (1, 10))
            self._number((0, 0), (0, 3), (0, 16), (0, 32))  # loops
            self._take(1)  # whether it has time codes

    def _size(self) -> tuple[int, int]:
        small = self._take(1)
        height = self._length(small)
        if ratio := self._take(3):
            across, down = _RATIOS[ratio - 1]
            return height * across // down, height
        return self._length(small), height

    def _length(self, small: int) -> int:
        return 8 * (self._take(5) + 1) if small else self._number((1, 9), (1, 13), (1, 18), (1, 30))

    def _skip_preview_size(self) -> None:
        widths = (0, 0, 5, 9) if self._take(1) else (6, 8, 10, 12)
        self._take(widths[self._take(2)])
        if not self._take(3):  # no ratio, so the width follows the height
            self._take(widths[self._take(2)])

    def _bits(self) -> int:
        if not self._take(1):
            return self._number((8, 0), (10, 0), (12, 0), (1, 6))
        bits = self._number((32, 0), (16, 0), (24, 0), (1, 6))
        self._take(4)  # how many of a float's bits are its exponent
        return bits

    def _extra_channel(self) -> int:
        if self._take(1):
            return _ALPHA
        kind = self._number((0, 0), (1, 0), (2, 4), (18, 6))
        self._bits()
        self._number((0, 0), (3, 0), (4, 0), (1, 3))  # its reduction
        self._take(8 * self._number((0, 0), (0, 4), (16, 5), (48, 10)))  # its name
        if kind == _COLOR_FILTER:
            self._number((1, 0), (0, 2), (3, 8), (19, 8))
        self._take({_ALPHA: 1, _SPOT_COLOR: 64}.get(kind, 0))
        return kind

    def _number(self, *ranges: tuple[int, int]) -> int:
        """Two bits choose among four ranges, each given as its start and its bits."""
        start, bits = ranges[self._take(2)]
        return start + self._take(bits)

    def _take(self, count: int) -> int:
        self._unread, value = divmod(self._unread, 1 << count)
        return value
