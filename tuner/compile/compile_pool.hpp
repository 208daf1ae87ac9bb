#pragma once

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <thread>

#include "common/child.hpp"
#include "common/private_folder.hpp"
#include "tuner/compile/compiler.hpp"

namespace gtune {

/// Compiled kernels on disk, one file each. The cache only saves time, so a read or write error counts as a
/// miss.
class CubinCache {
 public:
  explicit CubinCache(std::filesystem::path folder) : folder_{std::move(folder)} {}

  [[nodiscard]] std::optional<Compiled> find(const std::string& key) const;
  void keep(const std::string& key, const Compiled& compiled) const;

 private:
  std::filesystem::path folder_;
};

/// A pool of compiler processes behind a cache. The processes start on demand. If one times out or crashes,
/// only the source that it was compiling fails.
class CompilePool final : public Compiler {
 public:
  CompilePool(Command compiler, CubinCache cache, int processes, Seconds timeout);
  ~CompilePool() override;

  std::string name() override;
  std::string identity() override;
  void request(const std::string& key, const Source& source) override;
  std::shared_ptr<const Compiled> result(const std::string& key) override;
  void wait() override;
  void rest() override;

 private:
  const Message& greeting();
  void work();
  Compiled compile(std::unique_ptr<Child>& process, const Source& source);

  Command compiler_;
  CubinCache cache_;
  std::size_t processes_;
  Seconds timeout_;
  Message greeting_;
  std::vector<std::thread> threads_;

  std::mutex mutex_;  ///< Guards all members below.
  std::condition_variable changed_;
  std::deque<std::pair<std::string, Source>> queue_;
  std::map<std::string, std::shared_ptr<const Compiled>> results_;
  std::set<const Channel*> busy_;
  /// For nvcc, whose temporary files remain if its process is killed.
  std::optional<PrivateFolder> scratch_;
  bool resting_ = false;
};

}  // namespace gtune
