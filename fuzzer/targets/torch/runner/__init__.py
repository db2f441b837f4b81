"""What runs in PyTorch's own interpreter, beside `fuzzer/runner`. It imports nothing of opfuzz."""
