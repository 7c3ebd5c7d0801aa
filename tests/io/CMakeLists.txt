find_package(ZLIB REQUIRED)
twintrack_add_test(io twintrack_io twintrack_validation ZLIB::ZLIB)
