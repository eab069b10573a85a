"""What an operator asks of an installation, local or deployed."""
