"""What the kernels need from LLVM itself. Its vectors are generic, so any processor can run them.

Each test takes 32 bytes at once, and gives a mask with bit `i` for byte `at + i`. The caller sees
to it that those bytes exist.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic

WIDTH = 32
RANGES = 4

_intrinsic: Callable[..., Any] = intrinsic
leading_zeros: Any = numbers.leading_zeros
trailing_zeros: Any = numbers.trailing_zeros

_BYTES = ir.VectorType(ir.IntType(8), WIDTH)
_WORDS = ir.VectorType(ir.IntType(32), WIDTH // 4)


class _Block:
    """Builds code for the bytes from `data[at]` on. `cells[where:]` describes a set of bytes."""

    def __init__(self, builder: Any, data: Any, at: Any, cells: Any, where: Any) -> None:
        self.code = builder
        self._data, self._cells = builder.gep(data, [at]), builder.gep(cells, [where])

    def bytes(self, back: int = 0) -> Any:
        address = self.code.gep(self._data, [ir.IntType(64)(-back)])
        return self.code.load(self.code.bitcast(address, _BYTES.as_pointer()), align=1)

    def test(self, back: int, relation: str, value: int) -> Any:
        return self.code.icmp_unsigned(relation, self.bytes(back), _BYTES([value] * WIDTH))

    def cell(self, index: int) -> Any:
        """A cell that holds one byte four times, as that byte in every lane."""
        word = self.code.load(self.code.gep(self._cells, [ir.IntType(64)(index)]))
        first = self.code.insert_element(_WORDS(None), word, ir.IntType(32)(0))
        return self.code.bitcast(self.code.shuffle_vector(first, first, _WORDS(None)), _BYTES)

    def any(self, first: Any, *others: Any) -> Any:
        return self.code.or_(first, self.any(*others)) if others else first

    def in_ranges(self) -> Any:
        """Each range is two cells: its lowest byte, and how far the highest is above that."""
        above = [self.code.sub(self.bytes(), self.cell(2 * i)) for i in range(RANGES)]
        inside = [
            self.code.icmp_unsigned("<=", a, self.cell(2 * i + 1)) for i, a in enumerate(above)
        ]
        return self.any(*inside)


def _mask_of(build: Callable[[_Block], Any]) -> Any:
    """Make `build` a function of (data, at, cells, where) that kernels can call."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data, cells = (
            context.make_array(signature.args[i])(context, builder, args[i]).data for i in (0, 2)
        )
        lanes = build(_Block(builder, data, args[1], cells, args[3]))
        return builder.zext(builder.bitcast(lanes, ir.IntType(WIDTH)), ir.IntType(64))

    def typed(context: Any, data: Any, at: Any, cells: Any, where: Any) -> Any:
        return types.uint64(data, types.uint64, cells, types.uint64), generate

    typed.__name__ = typed.__qualname__ = build.__name__
    return intrinsic(typed)


@_mask_of
def equal(block: _Block) -> Any:
    """The bytes that equal the one in the cell."""
    return block.code.icmp_unsigned("==", block.bytes(), block.cell(0))


@_mask_of
def outside_ranges(block: _Block) -> Any:
    return block.code.not_(block.in_ranges())


@_mask_of
def outside_text(block: _Block) -> Any:
    """ASCII outside the ranges, and bytes that break RFC 3629 given the three before them."""
    code, test = block.code, block.test
    due = block.any(test(1, ">=", 0xC0), test(2, ">=", 0xE0), test(3, ">=", 0xF0))
    continues = code.and_(test(0, ">=", 0x80), test(0, "<", 0xC0))
    return block.any(
        code.and_(test(0, "<", 0x80), code.not_(block.in_ranges())),
        code.xor(due, continues),
        code.and_(test(0, ">=", 0xC0), test(0, "<", 0xC2)),
        test(0, ">", 0xF4),
        code.and_(test(1, "==", 0xE0), test(0, "<", 0xA0)),
        code.and_(test(1, "==", 0xED), test(0, ">", 0x9F)),
        code.and_(test(1, "==", 0xF0), test(0, "<", 0x90)),
        code.and_(test(1, "==", 0xF4), test(0, ">", 0x8F)),
    )


@_intrinsic
def entry_at(context: Any, cells: Any, byte: Any, row: Any) -> Any:
    """`cells[row + byte]`. The byte is known sooner, so adding it first shortens each step."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = context.make_array(signature.args[0])(context, builder, args[0]).data
        cell = builder.gep(builder.gep(first, [args[1]]), [args[2]])
        return builder.zext(builder.load(cell), ir.IntType(64))

    return types.uint64(cells, types.uint64, types.uint64), generate
