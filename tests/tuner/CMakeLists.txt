add_subdirectory(images)

# What follows mostly waits for other processes, and builds in half the time unoptimised.
add_compile_options(-O0)
add_subdirectory(support)
add_subdirectory(gpu)
