"""The machine code that a child runs at a breakpoint. A hit takes 4 microseconds, where `ptrace` takes 50.

It is a signal handler, so the kernel restores all registers after it, and any thread can run it.
"""

from functools import cache

from iced_x86 import BlockEncoder, Code, Instruction, MemoryOperand
from iced_x86.Register import EAX, EDX, R8, R9, R10, RAX, RDI, RDX, RIP, RSI, RSP

from fuzzer.runner.footprints import BREAKPOINT, ROW

SAVED_RIP = 168  # its offset in a `ucontext_t`
WRITE, PREAD, PWRITE = 1, 17, 18  # system calls. They take RDI, RSI, RDX and R10, and keep those.
NEXT_ROW, FOREIGN, TABLE = 1, 2, 3  # labels


@cache
def handler_code() -> bytes:
    """The child appends its table, which has a `ROW` for each library."""
    do = Instruction

    def at(base: int, offset: int = 0) -> MemoryOperand:
        return MemoryOperand(base, displ=offset, displ_size=8 if base == RIP else 1)  # type: ignore[arg-type]

    def row(member: str) -> MemoryOperand:
        return at(R9, 8 * ROW.index(member))

    def label(number: int, instruction: Instruction) -> Instruction:
        instruction.ip = number
        return instruction

    def call(number: int, file: str, count: int) -> list[Instruction]:
        return [
            do.create_reg_mem(Code.MOV_R64_RM64, RDI, row(file)),
            do.create_reg_i32(Code.MOV_R32_IMM32, EDX, count),
            do.create_reg_i32(Code.MOV_R32_IMM32, EAX, number),
            do.create(Code.SYSCALL),
            do.create_reg_reg(Code.CMP_R64_RM64, RAX, RDX),
            do.create_branch(Code.JNE_REL8_64, FOREIGN),
        ]

    def position(member: str) -> list[Instruction]:
        return [do.create_reg_reg(Code.MOV_R64_RM64, R10, R8), do.create_reg_mem(Code.ADD_R64_RM64, R10, row(member))]

    encoder = BlockEncoder(64)
    encoder.add_many(
        [
            # The thread goes on at the instruction that the breakpoint replaced.
            do.create_mem(Code.DEC_RM64, at(RDX, SAVED_RIP)),
            # R9 becomes the row of its library, and R8 its offset in that library's code.
            do.create_reg_mem(Code.LEA_R64_M, R9, at(RIP, TABLE)),
            do.create_reg_i32(Code.SUB_RM64_IMM32, R9, 8 * len(ROW)),
            label(NEXT_ROW, do.create_reg_i32(Code.ADD_RM64_IMM32, R9, 8 * len(ROW))),
            do.create_mem_i32(Code.CMP_RM64_IMM8, row("size"), 0),
            do.create_branch(Code.JE_REL8_64, FOREIGN),
            do.create_reg_mem(Code.MOV_R64_RM64, R8, at(RDX, SAVED_RIP)),
            do.create_reg_mem(Code.SUB_R64_RM64, R8, row("address")),
            do.create_reg_mem(Code.CMP_R64_RM64, R8, row("size")),
            do.create_branch(Code.JAE_REL8_64, NEXT_ROW),
            # The library's own byte goes into the copy.
            do.create_reg_mem(Code.LEA_R64_M, RSI, at(RSP, -8)),
            *position("offset"),
            *call(PREAD, "library", 1),
            do.create_mem_u32(Code.CMP_RM8_IMM8, at(RSI), BREAKPOINT),
            do.create_branch(Code.JE_REL8_64, FOREIGN),
            *position("offset_in_copy"),
            *call(PWRITE, "copy", 1),
            # Its place in the copy is logged.
            do.create_mem_reg(Code.MOV_RM64_R64, at(RSI), R10),
            *call(WRITE, "log", 8),
            do.create(Code.RETNQ),
            # The trap was not ours. One inside the handler ends the process, as that one would have.
            label(FOREIGN, do.create(Code.INT3)),
            label(TABLE, do.create(Code.NOPD)),
        ]
    )
    return encoder.encode(0)[:-1]
