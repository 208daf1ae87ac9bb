gtune_add_test(kernel_tests SOURCES arithmetic_test.cpp cases.cpp kernels_test.cpp large_images_test.cpp)
gtune_add_test(family_tests SOURCES space_test.cpp tile_fit_test.cpp cpu/half_test.cpp cpu/reference_test.cpp
                                    cpu/smooth_cpu_test.cpp)
