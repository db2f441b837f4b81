"""What the back ends have in common that make a graph of a function, and then call it."""
