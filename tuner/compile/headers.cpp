#include "tuner/compile/headers.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>
#include <sstream>

#include "common/hash.hpp"

namespace gtune {
namespace {

namespace fs = std::filesystem;

bool is_users(const fs::path& file) {
  std::error_code missing;
  const fs::path real = fs::canonical(file, missing);
  if (!file.is_absolute() || missing || real.native().starts_with("/usr/include/") ||
      real.native().starts_with("/usr/lib/"))
    return false;
  for (fs::path folder = real.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / "cuda_runtime.h", missing)) return false;
  }
  return true;
}

}  // namespace

std::vector<std::string> users_headers(std::vector<std::string> files) {
  std::ranges::sort(files);
  files.erase(std::ranges::unique(files).begin(), files.end());
  std::erase_if(files, std::not_fn(is_users));
  return files;
}

std::string hash_of_files(const std::vector<std::string>& files) {
  std::string hashes;
  for (const std::string& file : files) {
    std::ostringstream text;
    text << std::ifstream{file, std::ios::binary}.rdbuf();
    hashes += hash_text(text.view());
  }
  return hash_text(hashes);
}

}  // namespace gtune
