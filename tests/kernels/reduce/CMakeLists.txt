gtune_add_test(kernel_tests SOURCES answers_test.cpp cases.cpp determinism_test.cpp kernels_test.cpp)
gtune_add_test(family_tests SOURCES patterns_test.cpp space_test.cpp)
