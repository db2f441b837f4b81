"""What runs in NumPy's own interpreter, beside `fuzzer/runner`. It imports nothing of opfuzz."""
