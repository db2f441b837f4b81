"""A footprint is the code that cases ran: basic blocks of the library's native code, and statements of its Python."""
