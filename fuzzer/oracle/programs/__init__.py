"""The oracle of programs. It finds the first value that differs, and asks whether one call alone explains that."""
