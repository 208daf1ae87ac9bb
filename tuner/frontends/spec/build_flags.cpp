#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "common/files.hpp"
#include "common/shell.hpp"
#include "db/records/json_support.hpp"
#include "tuner/frontends/spec/program_source.hpp"
#include "tuner/frontends/spec/spec_file.hpp"

namespace gtune::spec {
namespace {

namespace fs = std::filesystem;
using CommandLine = std::vector<std::string>;

constexpr std::uint64_t kMostDatabaseBytes = 256U << 20U;

/// The build flags that change device code. Output flags and host flags are left out.
constexpr std::array kKeptWithValue{"std",  "maxrregcount", "ftz",           "prec-div", "prec-sqrt",
                                    "fmad", "Xptxas",       "ptxas-options", "ccbin",    "compiler-bindir"};
constexpr std::array kKeptAlone{
    "use_fast_math", "expt-relaxed-constexpr",     "expt-extended-lambda",      "extended-lambda",
    "restrict",      "extra-device-vectorization", "allow-unsupported-compiler"};

class FlagReader {
 public:
  FlagReader(BuildFlags& flags, fs::path folder, std::string origin, bool keeps_all)
      : flags_{flags}, folder_{std::move(folder)}, origin_{std::move(origin)}, keeps_all_{keeps_all} {}

  void read(CommandLine words) {
    words_ = std::move(words);
    for (at_ = 0; at_ < words_.size(); ++at_) read_one();
  }

 private:
  /// From `-name value`, `--name=value` or, for a single letter, `-Nvalue`.
  std::optional<std::string> value_of(std::string_view name) {
    const std::string& word = words_[at_];
    const std::size_t dashes = word.starts_with("--") && name.size() > 1 ? 2 : 1;
    if (!word.starts_with('-') || !word.substr(dashes).starts_with(name)) return std::nullopt;
    const std::string rest = word.substr(dashes + name.size());
    if (rest.empty()) return at_ + 1 < words_.size() ? words_[++at_] : "";
    if (rest.starts_with('=')) return rest.substr(1);
    return name.size() == 1 ? std::optional{rest} : std::nullopt;
  }

  std::optional<std::string> value_of(std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      if (auto value = value_of(name)) return value;
    }
    return std::nullopt;
  }

  void add_line(const std::string& line) {
    if (line.find_first_of("\n\r") != std::string::npos || line.ends_with('\\'))
      refuse(origin_, "a flag holds a line end");
    flags_.preamble += line + "\n";
  }

  void add_option(const std::string& option) {
    require_plain_option(option, origin_);
    // Neither compiler knows the GNU dialects.
    const std::size_t gnu = option.find("-std=gnu++");
    flags_.options.push_back(gnu == std::string::npos ? option
                                                      : std::string{option}.replace(gnu + 5, 3, "c"));
  }

  /// From "sm_90a" or "arch=compute_90a,code=[sm_90a]".
  void add_architecture(const std::string& targets) {
    const std::size_t begin = targets.find('_') + 1;
    add_option("-arch=sm_" + targets.substr(begin, targets.find(',', begin) - begin));
  }

  /// nvcc takes a list with commas.
  void add_includes(const std::string& folders) {
    const char separator = fs::is_directory(folder_ / folders) ? '\0' : ',';
    std::istringstream list{folders};
    for (std::string folder; std::getline(list, folder, separator);)
      flags_.includes.push_back(fs::absolute(folder_ / folder));
  }

  void read_one() {
    if (const auto folder = value_of({"I", "isystem", "include-path", "system-include"})) {
      add_includes(*folder);
    } else if (auto macro = value_of({"D", "define-macro"})) {
      const std::size_t equals = macro->find('=');
      add_line("#define " + (equals == std::string::npos ? *macro + " 1" : macro->replace(equals, 1, " ")));
    } else if (const auto name = value_of({"U", "undefine-macro"})) {
      add_line("#undef " + *name);
    } else if (const auto header = value_of({"include", "pre-include"})) {
      add_line("#include \"" +
               (fs::exists(folder_ / *header) ? fs::absolute(folder_ / *header).string() : *header) + '"');
    } else if (const auto targets = value_of({"arch", "gpu-architecture", "gencode", "generate-code"})) {
      add_architecture(*targets);
    } else if (const auto rdc = keeps_all_ ? value_of({"rdc", "relocatable-device-code"}) : std::nullopt) {
      add_option("-rdc=" + *rdc);
    } else if (keeps_all_) {
      add_option(words_[at_]);
    } else if (const auto file = value_of({"options-file", "optf"})) {
      constexpr std::size_t kMostWords = 100'000;
      const CommandLine more = words_of_command(read_text(folder_ / *file, kMaxSpecBytes));
      words_.insert(words_.begin() + static_cast<std::ptrdiff_t>(at_ + 1), more.begin(), more.end());
      if (words_.size() > kMostWords) refuse(origin_, "its options files hold too many flags");
    } else {
      keep_if_it_changes_code();
    }
  }

  void keep_if_it_changes_code() {
    if (value_of({"Xcompiler", "compiler-options", "Xlinker"})) return;
    for (const std::string name : kKeptAlone) {
      if (words_[at_] == "-" + name || words_[at_] == "--" + name) return add_option("--" + name);
    }
    for (const std::string name : kKeptWithValue) {
      const std::string dashes = words_[at_].starts_with("--") ? "--" : "-";
      if (const auto value = value_of(name)) return add_option(dashes + name + "=" + *value);
    }
  }

  BuildFlags& flags_;
  fs::path folder_;
  std::string origin_;
  bool keeps_all_;
  CommandLine words_;
  std::size_t at_ = 0;
};

/// Gives `visit` each entry with its folder and its file, until that returns true. False if it never did.
template <class Visit>
bool find_command(const fs::path& database, const Visit& visit) try {
  // A capture asks about every source of a build in turn.
  static thread_local std::pair<std::string, Json> latest;
  if (std::string text = read_text(database, kMostDatabaseBytes); text.empty() || text != latest.first)
    latest = {text, Json::parse(text)};
  const Json& entries = latest.second;
  return std::ranges::any_of(entries.get_ref<const Json::array_t&>(), [&](const Json& entry) {
    const fs::path folder = database.parent_path() / entry.at("directory").get<std::string>();
    return visit(entry, folder, folder / entry.at("file").get<std::string>());
  });
} catch (const Json::parse_error& error) {
  refuse(database.string(), cause_of(error));
} catch (const Json::exception&) {
  refuse(database.string(),
         "it must list commands, each with 'directory', 'file', and 'command' or 'arguments'");
}

CommandLine words_of(const Json& entry) {
  return entry.contains("arguments") ? entry.at("arguments").get<CommandLine>()
                                     : words_of_command(entry.at("command").get<std::string>());
}

void add_from_build(const fs::path& database, const fs::path& source, BuildFlags& flags) {
  const auto read_if_its_own = [&](const Json& entry, const fs::path& folder, const fs::path& file) {
    if (std::error_code absent; !fs::equivalent(file, source, absent)) return false;
    FlagReader{flags, folder, database.string(), false}.read(words_of(entry));
    return true;
  };
  if (!find_command(database, read_if_its_own))
    refuse(database.string(), "it has no command for " + source.string());
}

}  // namespace

std::set<fs::path> cuda_sources_of_build(const fs::path& database) {
  std::set<fs::path> sources;
  find_command(database, [&](const Json& /*entry*/, const fs::path& /*folder*/, const fs::path& file) {
    if (file.extension() == ".cu") sources.insert(resolved_path(file));
    return false;
  });
  return sources;
}

std::vector<BuildCommand> commands_of_build(const fs::path& database) {
  std::vector<BuildCommand> commands;
  find_command(database, [&](const Json& entry, const fs::path& folder, const fs::path& file) {
    commands.push_back({folder, file, words_of(entry)});
    return false;
  });
  return commands;
}

BuildFlags flags_of_command(const BuildCommand& command) {
  BuildFlags flags{.includes = {command.file.parent_path()}};
  FlagReader{flags, command.folder, "the build of " + command.file.filename().string(), false}.read(
      command.words);
  return flags;
}

void require_plain_option(const std::string& option, const std::string& origin) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view{"-_=+,./:"}.find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!std::ranges::all_of(option, is_plain))
    refuse(origin, fmt::format("the option '{:.60}' may hold only letters, digits and -_=+,./:", option));
}

BuildFlags build_flags(const Spec& spec, const fs::path& source) {
  BuildFlags flags{.includes = {fs::absolute(source).parent_path()}};
  for (const fs::path& folder : spec.includes) {
    if (!fs::is_directory(folder))
      refuse(spec.file.string(), "'includes' names " + folder.string() + ", which is no folder");
    flags.includes.push_back(fs::absolute(folder));
  }
  if (spec.compile_commands) add_from_build(*spec.compile_commands, spec.program.source, flags);
  CommandLine options;
  for (const std::string& option : spec.options) {
    const bool is_macro = option.starts_with("-D") && !option.starts_with("-D ");
    std::ranges::copy(is_macro ? CommandLine{option} : words_of_command(option), std::back_inserter(options));
  }
  FlagReader{flags, spec.file.parent_path(), spec.file.string(), true}.read(options);
  return flags;
}

}  // namespace gtune::spec
