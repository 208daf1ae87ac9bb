#include "db/index_rows.hpp"

#include <algorithm>
#include <future>
#include <unordered_map>

#include "db/connection.hpp"
#include "db/records/json_support.hpp"
#include "db/trial_rows.hpp"

namespace gtune {
namespace {

/// Turns a stored configuration into choices without building a tree of it, which would take longer than all
/// the rest.
class ChoiceReader final : public Json::json_sax_t {
 public:
  explicit ChoiceReader(std::vector<Choice>& choices) : choices_{choices} {
    for (std::uint32_t i = 0; i < choices.size(); ++i) known_[choices[i].name][choices[i].value] = i;
  }

  std::vector<std::uint32_t> read(const std::string& config) {
    read_.clear();
    of_name_ = nullptr;

    if (!Json::sax_parse(config, this)) throw DamagedRow{"a trial's config is not as gtune writes it"};
    return read_;
  }

  bool key(string_t& name) override {
    of_name_ = &*known_.try_emplace(name).first;
    return true;
  }
  bool number_integer(number_integer_t number) override { return add(number); }
  bool number_unsigned(number_unsigned_t number) override { return add(static_cast<std::int64_t>(number)); }
  bool string(string_t& text) override { return add(text); }
  bool start_object(std::size_t /*members*/) override { return of_name_ == nullptr; }
  bool end_object() override { return true; }

  bool null() override { return false; }
  bool boolean(bool /*value*/) override { return false; }
  bool number_float(number_float_t /*number*/, const string_t& /*text*/) override { return false; }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_array(std::size_t /*elements*/) override { return false; }
  bool end_array() override { return false; }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return false;
  }

 private:
  using Known = std::unordered_map<std::string, std::map<Value, std::uint32_t>>;

  bool add(const Value& value) {
    if (of_name_ == nullptr) return false;
    const auto [entry, is_new] =
        of_name_->second.try_emplace(value, static_cast<std::uint32_t>(choices_.size()));
    if (is_new) choices_.push_back({of_name_->first, value});
    read_.push_back(entry->second);
    return true;
  }

  std::vector<Choice>& choices_;
  Known known_;
  Known::value_type* of_name_ = nullptr;
  std::vector<std::uint32_t> read_;
};

template <class Item>
std::uint32_t place_of(const Item& item, std::vector<Item>& items) {
  const auto place = static_cast<std::uint32_t>(std::ranges::find(items, item) - items.begin());
  if (place == items.size()) items.push_back(item);
  return place;
}

MemoryMode memory_of(const TrialIndex& index, const TrialBrief& trial) {
  const Value* value = index.value_of(trial, "memory");
  const auto mode = value == nullptr ? std::nullopt : from_name<MemoryMode>(to_text(*value));
  if (!mode) throw DamagedRow{"a trial has no known memory mode"};
  return *mode;
}

void require_possible_times(const TrialBrief& trial) {
  const auto is_possible = [](double time_us) { return time_us > 1e-6 && time_us < 1e15; };
  if (trial.status == Status::kOk &&
      !(is_possible(trial.median_us) && std::isfinite(trial.high_us - trial.low_us)))
    throw DamagedRow{"trial " + std::to_string(static_cast<std::int64_t>(trial.id)) +
                     " has an impossible time"};
}

/// Trials are only ever added, so anything else means that another file has taken this one's place.
bool continues(Connection& connection, const TrialIndex& index) {
  if (index.trials.empty()) return true;
  const TrialBrief& last = index.trials.back();
  const std::optional<DeviceTrial> stored = select_trial(connection, last.id);
  return stored && stored->trial.result.timing.median_us == last.median_us &&
         stored->trial.config == index.config_of(last) &&
         stored->trial.workload == index.workloads[last.workload] &&
         stored->device == index.devices[last.device];
}

}  // namespace

void update_index(Connection& connection, TrialIndex& index) {
  if (!continues(connection, index)) index = {index.family};
  ChoiceReader choices{index.choices};
  std::map<DeviceId, std::uint32_t> devices;
  std::map<std::int64_t, std::uint32_t> workloads;
  Query rows = connection.query(
      R"sql(SELECT id, run_id, stage, cache, status, median_us, low_us, high_us, error, elapsed_s,
                   input_bytes, output_bytes, operations, config, device_id, workload_id
            FROM trials LEFT JOIN moments ON trial_id = id
            WHERE id > ? AND workload_id IN (SELECT id FROM workloads WHERE family = ?) ORDER BY id)sql",
      index.trials.empty() ? TrialId{} : index.trials.back().id, index.family);
  // The configurations take as long to parse as the rows to read, so a second thread follows a batch behind.
  constexpr std::size_t kBatch = 4096;
  std::vector<std::pair<TrialBrief, std::string>> batch;
  std::future<void> parsing;
  const auto hand_over = [&] {
    if (parsing.valid()) parsing.get();
    parsing = std::async(std::launch::async, [&, unparsed = std::exchange(batch, {})]() mutable {
      for (auto& [trial, config] : unparsed) {
        trial.choices = choices.read(config);
        trial.memory = memory_of(index, trial);
        require_possible_times(trial);
        index.trials.push_back(std::move(trial));
      }
    });
  };
  while (rows.next_row()) {
    auto& [trial, config] = batch.emplace_back();
    rows.read(trial.id, trial.run, trial.stage, trial.cache, trial.status, trial.median_us, trial.low_us,
              trial.high_us, trial.error, trial.elapsed_s, trial.work.input_bytes, trial.work.output_bytes,
              trial.work.operations, config);
    const auto [device, is_new_device] = devices.try_emplace(rows.take<DeviceId>());
    const auto [workload, is_new_workload] = workloads.try_emplace(rows.take<std::int64_t>());
    if (is_new_device || is_new_workload) {
      const std::optional<DeviceTrial> whole = select_trial(connection, trial.id);
      if (!whole) throw DamagedRow{"a device is missing"};
      if (whole->trial.workload.batch < 1) throw DamagedRow{"a workload has an impossible batch"};
      device->second = place_of(whole->device, index.devices);
      workload->second = place_of(whole->trial.workload, index.workloads);
    }
    trial.device = device->second;
    trial.workload = workload->second;
    if (batch.size() == kBatch) hand_over();
  }
  hand_over();
  parsing.get();
}

}  // namespace gtune
