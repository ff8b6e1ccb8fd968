"""One file for each command. A command reads its options, calls the library and prints.

Each imports the library inside its function, so that `--help` need not wait for numpy.
"""
