gtune_add_test(tuner_tests SOURCES array_test.cpp npy_test.cpp pictures_test.cpp LIBRARIES PkgConfig::stb ZLIB::ZLIB)
