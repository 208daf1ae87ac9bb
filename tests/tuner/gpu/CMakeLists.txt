gtune_add_test(gpu_tests SOURCES apply_test.cpp check_test.cpp families_test.cpp metering_test.cpp smooth_test.cpp
                                 test_families_test.cpp
                         LIBRARIES gtune_test_user RUNS gtune-test LABEL gpu)
