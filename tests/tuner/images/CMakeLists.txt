find_package(ZLIB REQUIRED)

gtune_add_test(image_tests SOURCES array_test.cpp npy_test.cpp pictures_test.cpp LIBRARIES gtune_images PkgConfig::stb ZLIB::ZLIB)
