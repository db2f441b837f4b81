"""Lines that call a kernel directly, through `paddle._C_ops`."""
