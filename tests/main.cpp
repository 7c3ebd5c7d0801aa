#define BOOST_TEST_MODULE twintrack
#include <boost/test/unit_test.hpp>
