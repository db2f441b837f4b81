"""The classes of `paddle.nn`. A case builds one, gives it the case's weights, and calls it."""
