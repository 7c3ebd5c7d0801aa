find_package(HDF5 REQUIRED COMPONENTS C)
find_package(ZLIB REQUIRED)
twintrack_add_test(io twintrack_io twintrack_validation HDF5::HDF5 ZLIB::ZLIB)
