"""The parts of `cnsolve solve`: the question, a batch of answers, and printing them."""
