#include "db/records/workload.hpp"

#include <stdexcept>

#include "common/hash.hpp"
#include "common/phrases.hpp"
#include "db/records/call_workload.hpp"

namespace gtune {

std::string to_text(const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  return std::to_string(std::get<std::int64_t>(value));
}

std::string brief(const Value& value) {
  constexpr std::size_t kLongest = 48;
  const std::string text = to_text(value);
  return text.size() <= kLongest ? text : text.substr(0, 20) + "...#" + hash_text(text).substr(0, 16);
}

std::string to_text(const Values& values) {
  std::string text;
  for (const auto& [key, value] : values) {
    text.insert(key == "variant" ? 0 : text.size(), key + "=" + brief(value) + " ");
  }
  if (!text.empty()) text.pop_back();
  return text;
}

std::int64_t integer_or(const Values& values, const std::string& key, std::int64_t absent) {
  const auto found = values.find(key);
  return found == values.end() ? absent : std::get<std::int64_t>(found->second);
}

ElementType parse_precision(std::string_view what, std::string_view text) {
  std::vector<std::string_view> choices;
  for (const ElementType type : pixel_types()) {
    if (choices.emplace_back(name(type)) == text) return type;
  }
  throw not_a_choice(what, text, choices);
}

bool is_call(const Workload& workload) {
  return workload.size.length_of("rows") &&
         (workload.settings.contains("arg1") || workload.settings.contains("nargout"));
}

bool is_in_single(const Workload& workload) {
  return is_call(workload) && workload.settings.contains(kDoublesSetting);
}

std::string precision_label(const Workload& workload) {
  for (const auto& [setting, value] : is_call(workload) ? workload.settings : Values{}) {
    const std::string text = to_text(value);
    if (text.ends_with(']') && !text.starts_with('[')) return text.substr(0, text.find('['));
  }
  return std::string{name(workload.precision)};
}

std::string title_text(const Workload& workload) {
  const bool has_size = workload.size.is_known() && !is_call(workload);
  return workload.family + (has_size ? " " + to_text(workload.size) : "") +
         (workload.settings.empty() ? "" : " " + to_text(workload.settings));
}

std::string shape_text(const Workload& workload) {
  if (is_call(workload)) return to_text(workload.settings) + " batch=" + std::to_string(workload.batch);
  const std::string size = to_text(workload.size);
  if (!is_of_family(workload))
    return (workload.size.is_known() ? size + " " : "") + to_text(workload.settings);
  return size + " " + std::string{name(workload.precision)} + " batch=" + std::to_string(workload.batch) +
         (workload.settings.empty() ? "" : " " + to_text(workload.settings));
}

std::string to_text(const Workload& workload) { return workload.family + " " + shape_text(workload); }

MemoryMode memory_mode(const Config& config) {
  const auto found = config.find("memory");
  const auto mode = found == config.end() ? std::nullopt : from_name<MemoryMode>(to_text(found->second));
  if (!mode) throw std::invalid_argument{"no known memory mode in '" + to_text(config) + "'"};
  return *mode;
}

CallerMemory caller_memory(MemoryMode mode) {
  switch (mode) {
    case MemoryMode::kDevice:
      return CallerMemory::kDevice;
    case MemoryMode::kPageable:
    case MemoryMode::kStaged:
      return CallerMemory::kPageable;
    case MemoryMode::kPinned:
    case MemoryMode::kMapped:
      return CallerMemory::kPinned;
    case MemoryMode::kManaged:
    case MemoryMode::kPrefetched:
      break;
  }
  return CallerMemory::kManaged;
}

}  // namespace gtune
