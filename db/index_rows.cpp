#include <algorithm>
#include <deque>
#include <unordered_map>

#include "common/text.hpp"
#include "db/records/json_support.hpp"
#include "db/rows.hpp"

namespace gtune {
namespace {

/// Converts stored configurations into choices. Configurations repeat the same few members, so each member is
/// parsed only once.
class ChoiceReader {
 public:
  explicit ChoiceReader(std::vector<Choice>& choices) : choices_{choices} {
    for (std::uint32_t i = 0; i < choices.size(); ++i) places_[{choices[i].name, choices[i].value}] = i;
  }

  std::vector<std::uint32_t> read(Blob config) {
    const std::string_view text = as_text(config);
    read_.clear();
    std::size_t start = 1;
    // A piece that ends at a comma inside a string does not parse, and is extended to the next comma.
    for (std::size_t end = 0; text.starts_with('{') && text.ends_with('}') && end + 1 < text.size();) {
      end = std::min(text.find(',', end + 1), text.size() - 1);
      if (add(text.substr(start, end - start))) start = end + 1;
    }
    if (start != text.size()) throw DamagedRow{"a trial's config is not as gtune writes it"};
    return read_;
  }

 private:
  bool add(std::string_view member) {
    auto known = by_text_.find(member);
    if (known == by_text_.end()) {
      const Json object = Json::parse("{" + std::string{member} + "}", nullptr, false);
      if (!object.is_object() || object.size() != 1 ||
          !(object.front().is_string() || object.front().is_number_integer()))
        return false;
      const Choice choice{object.begin().key(), object.front().is_string()
                                                    ? Value{object.front().get<std::string>()}
                                                    : Value{object.front().get<std::int64_t>()}};
      const auto [place, is_new] = places_.try_emplace({choice.name, choice.value}, choices_.size());
      if (is_new) choices_.push_back(choice);
      known = by_text_.emplace(texts_.emplace_back(member), place->second).first;
    }
    read_.push_back(known->second);
    return true;
  }

  std::vector<Choice>& choices_;
  std::map<std::pair<std::string, Value>, std::uint32_t> places_;
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, std::uint32_t> by_text_;  ///< The keys point into `texts_`.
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

/// Trials are only ever added, so any other change means that the file has been replaced.
bool continues(Connection& connection, const TrialIndex& index) {
  if (index.trials.empty()) return true;
  const TrialBrief& last = index.trials.back();
  const std::optional<DeviceTrial> stored = select_trial(connection, last.id);
  return stored && stored->trial.result.timing.median_us == last.median_us &&
         stored->trial.config == index.config_of(last) &&
         stored->trial.workload == index.workloads[last.workload] &&
         stored->device == index.devices[last.device];
}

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
  while (rows.next_row()) {
    TrialBrief trial;
    rows.read(trial.id, trial.run, trial.stage, trial.cache, trial.status, trial.median_us, trial.low_us,
              trial.high_us, trial.error, trial.elapsed_s, trial.work.input_bytes, trial.work.output_bytes,
              trial.work.operations);
    trial.choices = choices.read(rows.take<Blob>());
    trial.memory = memory_of(index, trial);
    require_possible_times(trial);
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
    index.trials.push_back(std::move(trial));
  }
}

}  // namespace

void Store::update(TrialIndex& index) const {
  connection_->read([&] { update_index(*connection_, index); });
}

}  // namespace gtune
