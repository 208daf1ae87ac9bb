#include "tuner/frontends/spec/spec_family.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/hash.hpp"
#include "tuner/frontends/spec/argument_layout.hpp"
#include "tuner/frontends/spec/buffer_data.hpp"
#include "tuner/frontends/spec/export/export.hpp"
#include "tuner/frontends/spec/scope.hpp"
#include "tuner/frontends/spec/spec_file.hpp"
#include "tuner/frontends/spec/spec_job.hpp"
#include "tuner/frontends/spec/spec_space.hpp"

namespace gtune {

const SourceTree& spec_sources();

namespace spec {
namespace {

constexpr std::int64_t kLeast = std::numeric_limits<std::int64_t>::min();
constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();

std::string short_hash(const std::string& text) { return hash_text(text).substr(0, 16); }

/// Empty if all values are integers.
std::vector<std::string> words_of(const Variable& variable) {
  std::vector<std::string> words;
  if (std::ranges::all_of(variable.values, &Datum::is_integer)) return words;
  for (const Datum& value : variable.values) words.push_back(gtune::to_text(value_of(value)));
  return words;
}

/// A spec does not say whether scratch is read or written, so scratch is listed as both an input and an
/// output.
void add_buffers(const Spec& spec, const std::vector<Argument>& arguments, KernelFlow& flow) {
  for (const Argument& argument : arguments) {
    if (const auto* members = std::get_if<std::vector<Argument>>(&argument.form))
      add_buffers(spec, *members, flow);
    const auto* pointer = std::get_if<Pointer>(&argument.form);
    if (pointer == nullptr || !pointer->buffer) continue;
    const Buffer& buffer = spec.buffers[*pointer->buffer];
    const std::string label = buffer.name + (buffer.role == BufferRole::kScratch ? " (scratch)" : "");
    if (buffer.role != BufferRole::kOut) flow.reads += (flow.reads.empty() ? "" : ", ") + label;
    if (buffer.role != BufferRole::kIn) flow.writes += (flow.writes.empty() ? "" : ", ") + label;
  }
}

bool is_listed(const Variable& parameter, const Value& value) {
  return std::ranges::count(parameter.values, value, value_of) > 0;
}

/// A value that is added at the front of a list becomes the default, but does not make the old default wrong.
bool has_other_reference(const Spec& spec, const Trial& winner, const Config& defaults) {
  const Config& reference = winner.verification.reference;
  const auto is_disowned = [&](const Variable& parameter) {
    const auto old = reference.find(parameter.name);
    return old != reference.end() && old->second != defaults.at(parameter.name) &&
           (parameter.default_value || !is_listed(parameter, old->second));
  };
  return std::ranges::any_of(spec.parameters, is_disowned) && !std::ranges::includes(winner.config, defaults);
}

std::vector<Setting> settings_of(const Spec& spec) {
  std::vector<Setting> settings;
  for (const Variable& variable : spec.settings) {
    Setting& setting =
        settings.emplace_back(Setting{variable.name, "from the spec", value_of(variable.values.front()),
                                      words_of(variable), kLeast, kMost});
    for (const Datum& value : variable.values) setting.swept.push_back(value_of(value));
  }
  return settings;
}

std::vector<KernelFlow> flows_of(const Spec& spec) {
  std::vector<KernelFlow> flows;
  for (const Launch& launch : spec.program.launches) {
    KernelFlow& flow = flows.emplace_back(KernelFlow{launch.kernel.substr(0, launch.kernel.find('<'))});
    add_buffers(spec, launch.arguments, flow);
  }
  return flows;
}

Description describe(const Spec& spec) {
  return {.name = spec.name,
          .summary = "from " + spec.file.string(),
          .axes = spec.axes,
          .precisions = spec.precisions,
          .sizes = spec.sizes,
          .batches = {1},
          .settings = settings_of(spec),
          .kernel_flows = flows_of(spec),
          .sources = &spec_sources()};
}

/// Results from before version 0.6 have a '_' for each byte of a file's name that is not ASCII.
std::string former_name_of(const Spec& spec) {
  std::string stem = spec.file.stem();
  if (family_name_from(stem) != spec.name) return "";
  std::ranges::replace_if(
      stem, [](unsigned char letter) { return letter > 0x7f; }, '_');
  return family_name_from(stem);
}

std::vector<std::filesystem::path> data_files_of(const Spec& spec) {
  std::vector<std::filesystem::path> files;
  for (const Buffer& buffer : spec.buffers) {
    for (const Fill* fill : {&buffer.fill, buffer.answer ? &*buffer.answer : nullptr}) {
      if (const auto* file = std::get_if<std::filesystem::path>(fill)) files.push_back(*file);
    }
  }
  return files;
}

bool is_fixed_constant(const Buffer& buffer) {
  return buffer.role == BufferRole::kConstant && !std::holds_alternative<RandomFill>(buffer.fill);
}

UserFile describe_file(const Spec& spec) {
  const auto is_recorded = [](const Buffer& buffer) {
    return std::holds_alternative<std::filesystem::path>(buffer.fill);
  };
  return {.kind = "spec",
          .name = spec.name,
          .former_name = former_name_of(spec),
          .path = spec.file,
          .source = spec.program.source,
          .reference_source = (spec.reference ? *spec.reference : spec.program).source,
          .data_files = data_files_of(spec),
          .oracle = !spec.computes_answer() ? Oracle::kNone
                    : spec.reference        ? Oracle::kReferenceKernel
                                            : Oracle::kDefaultConfiguration,
          .has_recorded_inputs = std::ranges::any_of(spec.buffers, is_recorded),
          .has_fixed_size = spec.is_t1,
          .block_parameters = block_parameters(spec),
          .constraints_hash = constraints_hash(spec),
          .modes = spec.modes,
          .strategy = spec.strategy,
          .budget = spec.budget,
          .budget_fraction = spec.budget_fraction};
}

std::int64_t product(const std::vector<Expression>& lengths, Frame& frame) try {
  std::int64_t all = 1;
  for (const Expression& length : lengths) all *= std::clamp<std::int64_t>(length.whole(frame), 0, INT32_MAX);
  return all;
} catch (const InputError&) {
  return 0;
}

}  // namespace

SpecFamily::SpecFamily(Spec spec)
    : UserFamily{describe(spec), describe_file(spec)},
      spec_{std::move(spec)},
      interface_{interface_of(*this)} {
  description_.interface = interface_.get();
}

std::unique_ptr<UserFamily> SpecFamily::copy() const {
  auto family = std::make_unique<SpecFamily>(spec_);
  family->store_as(name());
  return family;
}

std::vector<std::filesystem::path> SpecFamily::source_files() const {
  const auto& files = program_source().file().files();
  return {files.begin(), files.end()};
}

std::vector<std::string> SpecFamily::compiled_parameters() const {
  std::vector<std::string> names;
  for (const Variable& parameter : spec_.parameters) {
    if (program_source().is_compiled_in(parameter)) names.push_back(parameter.name);
  }
  return names;
}

std::vector<CallerBuffer> SpecFamily::caller_buffers(const Workload& workload) const {
  Frame values = frame(workload, {});
  std::vector<CallerBuffer> buffers;
  for (const Buffer& buffer : spec_.buffers) {
    if (buffer.role == BufferRole::kScratch || is_fixed_constant(buffer)) continue;
    buffers.push_back({{buffer.name, type_in(buffer.type, values), shape_of(buffer, workload.size, values)},
                       buffer.role,
                       !buffer.shape.empty()});
  }
  return buffers;
}

std::map<std::string, Bytes> SpecFamily::fixed_constants(const Workload& workload) const {
  Spec constants = spec_;
  std::erase_if(constants.buffers, std::not_fn(is_fixed_constant));
  return constants_for({.buffers = test_buffers_of(constants, frame(workload, {}), {}, Recordings::kWith)},
                       kDefaultSeed);
}

Frame SpecFamily::frame(const Workload& workload, const Config& config) const {
  return frame_of(spec_, workload, config, multiprocessors_);
}

const ProgramSource& SpecFamily::program_source() const {
  return source_ ? *source_ : source_.emplace(spec_, spec_.program);
}

const ProgramSource& SpecFamily::reference_program_source() const {
  if (!spec_.reference) return program_source();
  return reference_source_ ? *reference_source_ : reference_source_.emplace(spec_, *spec_.reference);
}

Source SpecFamily::with_compiler(Source source) const {
  if (!nvcc_) return source;
  source.nvcc = nvcc_->program;
  source.dependencies += nvcc_->identity;
  return source;
}

Source SpecFamily::source(const Workload& workload, const Config& config) const {
  return with_compiler(program_source().source(frame(workload, config)));
}

Source SpecFamily::reference_source(const Workload& workload) const {
  return with_compiler(reference_program_source().source(frame(workload, defaults())));
}

LaunchList SpecFamily::launches(const Workload& workload, const Config& config,
                                const Layouts& layouts) const {
  return launches_of(spec_, spec_.program, frame(workload, config), layouts);
}

LaunchList SpecFamily::reference_launches(const Workload& workload, const Layouts& layouts) const {
  return launches_of(spec_, spec_.reference ? *spec_.reference : spec_.program, frame(workload, defaults()),
                     layouts);
}

bool SpecFamily::carries_over(const Trial& trial, const Workload& workload) const {
  return agree_in_fixed_values(spec_, trial.workload, workload) &&
         source(trial.workload, trial.config).text == source(workload, trial.config).text;
}

void SpecFamily::require_known_to_kernel(const Workload& workload) const {
  spec::require_known_to_kernel(spec_, workload);
}

std::vector<GridCount> SpecFamily::grids(const Workload& workload, const Config& config) const {
  Frame values = frame(workload, config);
  values.values[slot::kLap] = values.values[slot::kStep] = std::int64_t{0};
  std::vector<GridCount> counts;
  for (const Launch& launch : spec_.program.launches)
    counts.push_back({product(launch.grid, values), product(launch.block, values)});
  return counts;
}

TestPlan SpecFamily::test_plan(const Workload& workload, const Layouts& of_defaults,
                               const Layouts& of_reference, Recordings recordings) const {
  const std::set<std::string> bools = bool_buffers(spec_, frame(workload, defaults()), of_defaults);
  return {workload, spec_.file.string(), test_buffers_of(spec_, frame(workload, {}), bools, recordings),
          user_file().oracle,
          spec_.computes_answer() ? reference_launches(workload, of_reference) : LaunchList{}};
}

std::string SpecFamily::reference_text() const {
  std::vector<std::string> parts;
  for (const Buffer& buffer : spec_.buffers) {
    if (!buffer.answer) continue;
    const auto* file = std::get_if<std::filesystem::path>(&*buffer.answer);
    parts.push_back(fmt::format(
        "{} for '{}'", file != nullptr ? "the file " + file->string() : "the spec's formula", buffer.name));
  }
  Config values = defaults();
  values.erase("variant");
  if (spec_.trusts_default()) {
    parts.push_back(fmt::format("the default configuration ({})", gtune::to_text(values)));
  } else if (spec_.computes_answer()) {
    parts.push_back("the reference kernel " + spec_.reference->launches.front().kernel);
  }
  return fmt::format("{}", fmt::join(parts, " and "));
}

const std::string& SpecFamily::code_hash() const {
  if (code_hash_.empty())
    code_hash_ = short_hash(launch_hash(spec_) + program_source().hash() + reference_program_source().hash());
  return code_hash_;
}

const std::string& SpecFamily::data_hash() const {
  if (data_hash_.empty()) data_hash_ = short_hash(spec::data_hash(spec_));
  return data_hash_;
}

std::string SpecFamily::key_prefix() const {
  return fmt::format("{}.{}.{}:", code_hash(), data_hash(),
                     short_hash(spec_.trusts_default() ? gtune::to_text(defaults()) : ""));
}

HeaderIndex& SpecFamily::headers() const {
  return headers_ ? *headers_
                  : headers_.emplace(spec_, std::vector{&program_source(), &reference_program_source()});
}

Standing SpecFamily::standing_of(const Trial& trial) const {
  const std::string_view prefix = key_prefix_of(trial);
  if (prefix.find('.') == std::string_view::npos) {
    const bool is_same_source = prefix.empty() || prefix == program_source().file().hash() + ':';
    return is_same_source ? Standing::kUnknown : Standing::kOutdated;
  }
  std::string present = code_hash() + '.';
  try {
    present += data_hash();
  } catch (const InputError&) {  // A machine that only builds need not have the data.
  }
  return prefix.starts_with(present) && headers().is_current(trial.verification.headers) &&
                 !has_dropped_value(trial) && !has_other_reference(spec_, trial, defaults())
             ? Standing::kCurrent
             : Standing::kOutdated;
}

std::vector<std::string> SpecFamily::listed_in(const Config& config) const {
  std::vector<std::string> names;
  for (const Variable& parameter : spec_.parameters) {
    if (config.contains(parameter.name) && is_listed(parameter, config.at(parameter.name)))
      names.push_back(parameter.name);
  }
  std::ranges::sort(names);
  return names;
}

ExportedHeader SpecFamily::exported_header(const std::vector<Winner>& winners, std::vector<SizeCheck> checks,
                                           const std::string& file) const {
  return header_of(*this, winners, std::move(checks), file);
}

Task SpecFamily::task(const Workload& workload) const {
  if (spec_.is_t1 && workload.size != spec_.sizes.front())
    refuse(spec_.file.string(), "a T1 file fixes its size, so --size cannot change it");
  Frame values = frame(workload, {});
  return {.signature = signature_of(spec_, workload.size, values),
          .operations = spec_.operations ? std::max<std::int64_t>(spec_.operations->whole(values), 0) : 0,
          .remark = fmt::format(
              "The right answer comes from {}{}.", reference_text(),
              spec_.trusts_default() ? ", so a mistake that all configurations share would pass" : "")};
}

Cost SpecFamily::cost(const Workload& workload, const Config& /*config*/) const {
  Frame values = frame(workload, {});
  std::int64_t bytes = 0;
  for (const Buffer& buffer : spec_.buffers) {
    if (buffer.role == BufferRole::kConstant)
      bytes += elements_of(buffer, values) *
               static_cast<std::int64_t>(element_bytes(type_in(buffer.type, values)));
  }
  return {.constant_bytes = bytes > 0 ? std::optional{bytes} : std::nullopt};
}

Space SpecFamily::space(const Workload& workload, const DeviceInfo& device) const {
  if (device.kind == DeviceKind::kCpu) return {};
  VariantSpace variant{this->variant(), spec_.program.launches.front().kernel};
  for (const Variable& variable : spec_.parameters) {
    Parameter& parameter = variant.parameters.emplace_back(
        Parameter{.name = variable.name, .min = kLeast, .max = kMost, .words = words_of(variable)});
    if (variable.default_value)
      parameter.summary = "default " + gtune::to_text(value_of(*variable.default_value));
    if (parameter.words.empty())
      std::ranges::transform(variable.values, std::back_inserter(parameter.values), &Datum::whole);
  }
  for (const Rule& rule : spec_.constraints) {
    variant.constraints.push_back({rule.name, [this, &rule, workload, device](const Config& config) {
                                     Frame values = frame_of(spec_, workload, config, device.processors);
                                     return rule.test.holds(values);
                                   }});
  }
  return {variant};
}

Enumeration SpecFamily::configurations(const Workload& workload, const DeviceInfo& device,
                                       const Overrides& overrides, const Listing& listing) const {
  Enumeration space =
      enumerate(*space_of(spec_, frame_of(spec_, workload, {}, device.processors), overrides), listing);
  for (Config& config : space.valid) config["variant"] = variant();
  return space;
}

const Config& SpecFamily::defaults() const {
  if (defaults_) return *defaults_;
  const Workload workload = first_workload(spec_);
  Spec narrowed = spec_;
  Config chosen{{"variant", variant()}};
  for (Variable& parameter : narrowed.parameters) {
    if (parameter.default_value) parameter.values = {*parameter.default_value};
    chosen[parameter.name] = value_of(parameter.values.front());
  }
  const auto can_run = [&](const Config& config) { return job(workload, config).refusal.empty(); };
  if (can_run(chosen)) return defaults_.emplace(std::move(chosen));
  for (const Spec* space : {&std::as_const(narrowed), spec_.is_t1 ? &spec_ : &narrowed}) {
    const std::vector<Config> valid =
        enumerate(*space_of(*space, frame(workload, {}), {}), {.most = 1000}).valid;
    const auto first = std::ranges::find_if(valid, can_run);
    if (first == valid.end()) continue;
    chosen = *first;
    chosen["variant"] = variant();
    break;
  }
  return defaults_.emplace(std::move(chosen));
}

}  // namespace spec
}  // namespace gtune
