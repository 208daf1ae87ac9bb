find_package(Boost REQUIRED CONFIG COMPONENTS context)

# The scheduler is hot and not under test, so only the code that links it is instrumented.
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_library(gtune_harness block_runner.cpp device_buffer.cpp fiber.cpp host_backend.cpp registry.cpp
                          run_job.cpp)
target_compile_options(gtune_harness PRIVATE -O2 INTERFACE ${sanitizers} -fno-strict-aliasing -g1)
target_link_options(gtune_harness INTERFACE ${sanitizers})
target_link_libraries(gtune_harness PUBLIC gtune_family Boost::context GTest::gtest)
