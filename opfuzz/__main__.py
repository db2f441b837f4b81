from opfuzz.cli import main

main()
