gtune_add_test(enhance_test SOURCES cases.cpp cpu_test.cpp kernels_test.cpp settings_test.cpp space_test.cpp
               LIBRARIES gtune_harness gtune_enhance)
