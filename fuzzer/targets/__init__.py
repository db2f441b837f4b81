"""What a case runs on. Each library has a folder here, with its back ends inside."""
