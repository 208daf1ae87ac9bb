// The viewer's only access to the database. It turns a request into everything that the window shows.
#pragma once

#include <filesystem>

#include "viewer/models/pages.hpp"

namespace gtune::viewer {

/// A field that is absent, or is not in the database, defaults to the latest run, its best workload and its
/// winner.
struct Request {
  Page page = Page::kSummary;
  std::optional<std::string> device;
  std::optional<std::string> family;
  std::optional<RunId> run;
  std::optional<Workload> workload;
  std::optional<TrialId> trial;
  Picks picks;
  TrialQuery query;
};

/// The entry for all profiles in the list of families.
inline constexpr const char* kPrograms = "profiled programs";

struct RunEntry {
  RunId id{};
  std::string title;
  std::string command;
};

struct WorkloadEntry {
  Workload workload;
  std::string title;  ///< Only what sets it apart from the others.
  std::string time;
};

/// What the side bar offers, and what is chosen there.
struct Catalogue {
  std::vector<std::string> devices;
  std::vector<std::string> families;
  std::vector<RunEntry> runs;
  std::vector<WorkloadEntry> workloads;
  std::string device;
  std::string family;
  RunId run{};
  std::optional<Workload> workload;
};

struct Selection {
  TrialId trial{};
  std::string text;
  std::string command;
};

/// Why there is nothing to show, and what to do.
struct Obstacle {
  std::string title;
  std::string cause;
  std::string advice;
};

struct View {
  Page page = Page::kSummary;
  std::optional<Obstacle> obstacle;
  Catalogue catalogue;
  std::optional<Selection> selection;
  Content content;
};

/// Serves one thread at a time. It never writes to the file.
class Results {
 public:
  /// A database, or a file of exported winners. It need not exist yet.
  explicit Results(std::filesystem::path file) : file_{std::move(file)} {}

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  /// Whether the file has changed since the last view.
  [[nodiscard]] bool is_stale() const { return stamp_ != stamp_of_file(); }

  /// Whatever is wrong with the file comes back as an obstacle.
  View view(const Request& request);

  /// For a family's name or a run's number. Throws InputError if the results can be shown and have no such
  /// run.
  Request request_for(const std::string& subject);

  /// For the run of the last view, if that was a sweep.
  [[nodiscard]] const SweepView* sweep() const { return sweep_ ? &*sweep_ : nullptr; }
  /// As of the last view, oldest first.
  [[nodiscard]] const std::vector<StoredRun>& runs() const { return runs_; }

 private:
  using Stamp = std::vector<std::int64_t>;

  [[nodiscard]] Stamp stamp_of_file() const;
  void refresh();
  void forget();
  /// A plot may offer a trial of another run.
  [[nodiscard]] Request with_run_of_trial(Request request) const;
  void show_sweep(const StoredRun& run, const Request& request, View& view);

  std::filesystem::path file_;
  Stamp stamp_;
  std::optional<Store> store_;
  bool holds_only_winners_ = false;
  std::vector<StoredRun> runs_;
  std::shared_ptr<TrialIndex> index_;
  std::optional<SweepView> sweep_;
  std::optional<ProfileView> profile_;
};

}  // namespace gtune::viewer
