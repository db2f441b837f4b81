"""The part that runs in a target's interpreter. It needs Python 3.9, NumPy and the framework, and nothing of opfuzz."""
