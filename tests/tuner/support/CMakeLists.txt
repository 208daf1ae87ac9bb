add_library(gtune_test_user user.cpp)
target_link_libraries(gtune_test_user PUBLIC gtune_cli GTest::gmock PRIVATE SQLiteCpp)

add_executable(gtune-test-worker gtune_test_worker_main.cpp)
target_link_libraries(gtune-test-worker PRIVATE gtune_gpu gtune_test_families)

add_executable(gtune-test gtune_test_main.cpp)
target_link_libraries(gtune-test PRIVATE gtune_cli gtune_test_families)
add_dependencies(gtune-test gtune-compiler gtune-test-worker)
