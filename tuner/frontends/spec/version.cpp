#include "tuner/frontends/spec/version.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>
#include <sstream>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "common/hash.hpp"
#include "tuner/frontends/spec/spec_file.hpp"
#include "tuner/frontends/spec/types.hpp"

namespace gtune::spec {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kMostDataBytes = std::uint64_t{16} << 30U;

class Description {
 public:
  void add(const std::string& part) { text += part + '\n'; }
  void add(std::size_t index) { add(std::to_string(index)); }
  void add(double number) { add(fmt::format("{}", number)); }
  void add(ElementType type) { add(short_name_of(type == ElementType::kBool ? ElementType::kU8 : type)); }
  void add(const Expression& expression) { add(bare_code(expression.text())); }
  void add(const std::filesystem::path& /*file*/) { add(std::string{"file"}); }
  void add(const RandomFill& fill) { add(fill.range); }
  void add(const Pointer& pointer) { add(pointer.buffer); }
  void add(const Scalar& scalar) { all(scalar.type, scalar.value); }
  void add(const Argument& argument) { add(argument.form); }
  void add(const Repetition& repetition) { all(repetition.times, repetition.swap); }
  void add(const Program& program) { all(program.launches, program.laps); }
  void add(const Launch& launch) {
    all(bare_code(launch.kernel) + (launch.is_cooperative ? " cooperative" : ""), launch.grid, launch.block,
        launch.shared_bytes, launch.arguments, launch.steps);
  }
  void add(const Buffer& buffer) {
    all(fmt::format("{} {} {} {}", buffer.name, name(buffer.role), buffer.is_zeroed,
                    buffer.type == Type{ElementType::kBool}),
        buffer.type, buffer.size, buffer.copy_of, buffer.fill, buffer.answer, buffer.tolerance,
        buffer.absolute_tolerance);
  }

  template <class A, class B>
  void add(const std::pair<A, B>& pair) {
    all(pair.first, pair.second);
  }
  template <class T>
  void add(const std::optional<T>& part) {
    part ? add(*part) : add(std::string{"none"});
  }
  template <class T>
  void add(const std::vector<T>& parts) {
    add(parts.size());
    for (const T& part : parts) add(part);
  }
  template <class... Forms>
  void add(const std::variant<Forms...>& part) {
    add(part.index());
    std::visit([this](const auto& form) { this->add(form); }, part);
  }
  template <class... Parts>
  void all(const Parts&... parts) {
    (add(parts), ...);
  }

  std::string text;
};

}  // namespace

std::string launch_hash(const Spec& spec) {
  Description description;
  description.all(spec.buffers, spec.program, spec.reference, to_text(spec.problem_size),
                  std::string{name(spec.toolchain)});
  for (const auto& macro : spec.macros) description.add(macro);
  return hash_text(description.text);
}

std::string constraints_hash(const Spec& spec) {
  Description description;
  for (const Rule& rule : spec.constraints) description.add(rule.test);
  return hash_text(description.text);
}

std::string data_hash(const Spec& spec) {
  std::string hashes;
  for (const Buffer& buffer : spec.buffers) {
    for (const Fill* fill : {&buffer.fill, buffer.answer ? &*buffer.answer : nullptr}) {
      try {
        if (const auto* file = std::get_if<fs::path>(fill))
          hashes += hash_text(read_file(*file, kMostDataBytes));
      } catch (const InputError& error) {
        refuse(buffer.origin, error.what());
      }
    }
  }
  return hash_text(hashes);
}

HeaderIndex::HeaderIndex(const Spec& spec, const std::vector<const ProgramSource*>& sources)
    : spec_name_{spec.name} {
  const auto add = [&](const fs::path& folder) {
    if (std::ranges::count(folders_, folder) == 0) folders_.push_back(folder);
  };
  for (const ProgramSource* source : sources) std::ranges::for_each(source->includes(), add);
  add(fs::absolute(spec.file).parent_path());
}

HeaderList HeaderIndex::list(const std::vector<std::string>& files) {
  std::set<std::string> names;
  for (const std::string& file : files) {
    // Names the header by its path below the innermost folder, because the source most likely includes it
    // that way.
    fs::path name = file;
    for (const fs::path& folder : folders_) {
      const fs::path below = fs::path{file}.lexically_relative(folder);
      if (file.starts_with((folder / "").string()) && below.native().size() < name.native().size())
        name = below;
    }
    if (!hash_of_name(name).empty()) names.insert(name);
  }
  HeaderList headers{{names.begin(), names.end()}};
  headers.hash = hash_of(headers.names);
  return headers;
}

/// Every folder counts, so that a new header which hides the old one is noticed too.
const std::string& HeaderIndex::hash_of_name(const std::string& name) {
  const auto [entry, is_new] = hashes_.try_emplace(name);
  if (!is_new) return entry->second;
  std::set<std::string> found;
  for (const fs::path& folder : folders_) {
    std::ostringstream text;
    const std::ifstream file{folder / name, std::ios::binary};
    if (!file) continue;
    text << file.rdbuf();
    if (!is_exported_header(text.view(), spec_name_)) found.insert(hash_text(bare_code(text.view())));
  }
  for (const std::string& hash : found) entry->second += hash;
  return entry->second;
}

std::string HeaderIndex::hash_of(const std::vector<std::string>& names) {
  std::string hashes;
  for (const std::string& name : names) hashes += hash_of_name(name) + '\n';
  return names.empty() ? "" : hash_text(hashes);
}

}  // namespace gtune::spec
