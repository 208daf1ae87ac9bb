gtune_add_test(check_tests SOURCES check_test.cpp ../sweep/fake_devices.cpp LIBRARIES gtune_built_in gtune_check)
