gtune_add_test(kernel_tests SOURCES cases.cpp kernels_test.cpp large_test.cpp)
gtune_add_test(family_tests SOURCES agreement_test.cpp space_test.cpp cpu/conv_cpu_test.cpp
                                    cpu/filter_setting_test.cpp cpu/reference_test.cpp)
