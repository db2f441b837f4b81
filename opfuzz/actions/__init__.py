"""What the command line and the pages both do with findings and machines."""
