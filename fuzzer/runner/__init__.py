"""The part that runs in a target's interpreter. It needs Python 3.9, NumPy and the library, and nothing of opfuzz.

Each library's own part, its adapters, is in `fuzzer/targets/LIBRARY/runner`.
"""
