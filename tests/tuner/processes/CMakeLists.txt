add_executable(gtune-fake-compiler fake_compiler_main.cpp)
target_link_libraries(gtune-fake-compiler PRIVATE gtune_process)

add_executable(gtune-fake-worker fake_worker_main.cpp)
target_link_libraries(gtune-fake-worker PRIVATE gtune_measure)

gtune_add_test(tuner_tests
  SOURCES compile_pool_test.cpp nvrtc_test.cpp worker_process_test.cpp
  LIBRARIES gtune_test_families
  DEFINITIONS GTUNE_OLDEST_SM=$<IF:$<VERSION_LESS:${GTUNE_CUDA_VERSION},13>,70,75>
  RUNS gtune-compiler gtune-fake-compiler gtune-fake-worker)
