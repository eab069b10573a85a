"""Every operation of an operator, as a function that returns data and prints nothing."""
