"""Reading text: whole, or a line at a time for a person or a program that waits for each answer."""
