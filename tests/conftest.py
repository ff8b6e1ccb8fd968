import signal

# A shell starts a background job with Ctrl-C ignored, and the commands under test would inherit
# that.
signal.signal(signal.SIGINT, signal.default_int_handler)
