find_package(Eigen3 REQUIRED NO_MODULE)
twintrack_add_test(matching twintrack_test_support twintrack_validation Eigen3::Eigen)
