"""What runs in Paddle's own interpreter, beside `fuzzer/runner`. It imports nothing of opfuzz."""
