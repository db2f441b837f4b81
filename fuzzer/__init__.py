"""Try it: targets, sandbox, oracle, minimizer, signatures and reproducers."""
