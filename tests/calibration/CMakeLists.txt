twintrack_add_test(calibration twintrack_calibration)
add_dependencies(test_calibration twintrack)
target_compile_definitions(test_calibration PRIVATE TWINTRACK_COMMAND="$<TARGET_FILE:twintrack>")
