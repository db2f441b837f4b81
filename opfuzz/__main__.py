import sys

if not sys.flags.safe_path:  # `python -m` puts the working folder first, where a user's own `storage.py` may lie
    sys.path.append(sys.path.pop(0))

from opfuzz.cli import main

main()
