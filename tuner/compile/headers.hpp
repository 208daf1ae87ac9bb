// The user's headers that a compile has read.
#pragma once

#include <string>
#include <vector>

namespace gtune {

/// Returns the `files` that belong to neither the CUDA toolkit nor the system, sorted.
std::vector<std::string> users_headers(std::vector<std::string> files);

/// Hashes the files' current contents. A missing file counts as empty.
std::string hash_of_files(const std::vector<std::string>& files);

}  // namespace gtune
