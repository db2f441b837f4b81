"""The C++ API as a target: one source for Paddle's compatibility headers and for libtorch."""
