"""Names the function in which a bug most likely lies, from the code that its case and its twins run."""
