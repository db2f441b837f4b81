"""What is asked of a trial once the reference has had its say: whose fault it is, or whether it hides one."""
