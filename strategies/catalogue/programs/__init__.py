"""What programs are made of, beside the operators: autograd's actions, and blocks around a call."""
