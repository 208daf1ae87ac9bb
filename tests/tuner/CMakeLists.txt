add_subdirectory(images)

# What follows mostly waits for other processes, and builds sooner unoptimised.
add_compile_options(-O0)
add_subdirectory(support)
add_subdirectory(check)
add_subdirectory(cli)
add_subdirectory(counting)
add_subdirectory(gpu)
add_subdirectory(parts)
add_subdirectory(processes)
add_subdirectory(recording)
add_subdirectory(search)
add_subdirectory(sweep)
