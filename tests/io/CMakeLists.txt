twintrack_add_test(io twintrack_io)
