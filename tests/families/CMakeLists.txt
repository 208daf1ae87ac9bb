add_library(gtune_test_families test_families.cpp faulty/family.cpp planted/family.cpp spectrum/family.cpp)
set_target_properties(gtune_test_families PROPERTIES UNITY_BUILD OFF)
target_compile_options(gtune_test_families PRIVATE -O1)
target_link_libraries(gtune_test_families PUBLIC gtune_built_in)
set(smooth ${PROJECT_SOURCE_DIR}/kernels/smooth)
gtune_embed_sources(gtune_test_families test_family_sources ${GTUNE_SHARED_KERNEL_SOURCES} */*.hpp */*.cuh
                    ${smooth}/*.hpp ${smooth}/cuda/*.cuh ${smooth}/cpu/*pp)

gtune_add_test(kernel_tests SOURCES faulty_test.cpp spectrum_test.cpp test_families_test.cpp LIBRARIES gtune_test_families)
