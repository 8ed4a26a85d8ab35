"""The probability that a person on each piece of ground would have been found."""
