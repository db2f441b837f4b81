"""How a case is drawn: a sketch from Hypothesis, which then fans out into many cases."""
