"""Games played over stdin and stdout: with a person in a terminal, or for a referee as a bot."""
