// The program that filters files with an exported library. GTUNE_FAMILY is its family's name.
#include <fmt/format.h>

#include <charconv>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "common/hash.hpp"
#include "kernels/library/tool.hpp"
#include "tuner/images/filtering.hpp"
#include "tuner/images/formats.hpp"
#include "tuner/images/numbers.hpp"

namespace gtune {

/// Here it only shortens settings in messages, which is not worth a library.
std::string hash_text(std::string_view text) {
  return fmt::format("{:016x}", std::hash<std::string_view>{}(text));
}

namespace {

constexpr const char* kProgram = "gtune-" GTUNE_FAMILY;

struct Request {
  std::vector<std::string> inputs;
  std::string output = "-";
  Values settings;
  std::map<std::string, std::string> typed_settings;
  std::optional<Axes> axes;
  gtune_device device = GTUNE_CARD_OR_CPU;
};

/// Empty for a setting that must be given, since its default is only test data.
std::string default_text(const Setting& setting) try {
  if (setting.refuse_test_data) setting.refuse_test_data(std::nullopt);
  return '=' + to_text(setting.default_value);
} catch (const InputError&) {
  return "";
}

void print_usage(const library::Tool& tool) {
  fmt::print(
      "Usage: {} IN{} {} [--set NAME=VALUE]... [--axes hwc|nhw] [--gpu | --cpu]\nIN is PGM, PPM or .npy; OUT "
      "is {}.\n",
      kProgram, tool.inputs == 2 ? " SECOND" : "", tool.numbers ? "[-o OUT]" : "-o OUT",
      tool.numbers ? ".npy, .csv or .txt" : ".pgm, .ppm or .npy");
  for (const Setting& setting : tool.settings) {
    const std::string forms =
        setting.read ? setting.forms : fmt::format("{}", fmt::join(setting.choices, ", "));
    fmt::print("  {}{}: {}{}\n", setting.name, default_text(setting), setting.summary,
               forms.empty() ? "" : " (" + forms + ")");
  }
}

Values::value_type assignment_in(const library::Tool& tool, const std::string& text) {
  const std::size_t equals = text.find('=');
  const auto setting = std::ranges::find(tool.settings, text.substr(0, equals), &Setting::name);
  if (setting == tool.settings.end() || equals == std::string::npos)
    throw InputError{fmt::format("--set cannot be '{}'; --help lists the settings", text)};
  const std::string word = text.substr(equals + 1);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  const bool is_number = error == std::errc{} && end == word.data() + word.size();
  const Value value = setting->read ? Value{setting->read(word)} : is_number ? Value{number} : Value{word};
  require_allowed(*setting, value);
  return {setting->name, value};
}

Request request_in(const library::Tool& tool, const std::vector<std::string>& words) {
  Request request;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto value = [&]() -> const std::string& {
      if (word + 1 == words.end()) throw InputError{*word + " needs a value"};
      return *++word;
    };
    if (*word == "-o" || *word == "--output") {
      request.output = value();
    } else if (*word == "--set") {
      const auto [name, given] = assignment_in(tool, value());
      request.settings[name] = given;
      request.typed_settings[name] = word->substr(name.size() + 1);
    } else if (*word == "--axes") {
      request.axes = axes_named(value());
    } else if (*word == "--gpu" || *word == "--cpu") {
      request.device = *word == "--gpu" ? GTUNE_CARD : GTUNE_CPU;
    } else if (word->starts_with('-')) {
      throw InputError{fmt::format("there is no option {}; see --help", *word)};
    } else {
      request.inputs.push_back(*word);
    }
  }
  if (request.inputs.size() != tool.inputs)
    throw InputError{
        fmt::format("name {} and then -o OUT; see --help", tool.inputs == 2 ? "two inputs" : "one input")};
  for (const Setting& setting : tool.settings) {
    const auto typed = request.typed_settings.find(setting.name);
    const bool is_typed = typed != request.typed_settings.end();
    if (setting.refuse_test_data)
      setting.refuse_test_data(is_typed ? std::optional{typed->second} : std::nullopt);
    if (!is_typed)
      request.settings[setting.name] =
          setting.default_for ? setting.default_for(request.settings) : setting.default_value;
  }
  return request;
}

Image read_picture(const std::string& file, std::optional<Axes> three_axes) try {
  const std::string bytes = read_file(file, kMaxImageFileBytes);
  if (bytes.starts_with(kNpyMagic)) return decode_npy(bytes, three_axes);
  if (is_pnm(bytes)) return decode_pnm(bytes);
  throw ImageError{"it is not a PGM, PPM or .npy file; convert it to one of those"};
} catch (const ImageError& error) {
  throw InputError{fmt::format("cannot read '{}': {}", file, error.what())};
}

void write_picture(const Image& image, const std::string& file) try {
  const std::string ending = lower_case_extension(file);
  if (ending != ".npy" && ending != ".pgm" && ending != ".ppm")
    throw ImageError{"give -o a name that ends in .pgm, .ppm or .npy"};
  check_replaceable(file, ending == ".npy" ? kNpyOutput : kPnmOutput);
  write_file_atomically(file, ending == ".npy" ? encode_npy(image) : encode_pnm(image));
} catch (const ImageError& error) {
  throw InputError{fmt::format("cannot write '{}': {}", file, error.what())};
}

void filter_file(const library::Tool& tool, const Request& request) {
  std::vector<std::string> files = request.inputs;
  for (const auto& [name, text] : request.typed_settings) files.push_back(text);
  check_not_among(request.output == "-" ? "/dev/stdout" : request.output, files,
                  "is an input of this command");
  std::vector<Image> inputs;
  for (const std::string& file : request.inputs) inputs.push_back(read_picture(file, request.axes));
  Image& image = inputs.front();
  require_alike(request.inputs.front(), image, request.inputs.back(), inputs.back());
  if (tool.numbers) widen_for_sums(image);

  const auto side = [](std::int64_t pixels) {
    return static_cast<int>(std::min<std::int64_t>(pixels, runtime::kMaxSide + 1));
  };
  const Workload asked{
      GTUNE_FAMILY, {image.width, image.height}, image.precision, image.planes, request.settings};
  const Adaptation adaptation = tool.adapted ? tool.adapted(asked, traits_of(image)) : Adaptation{asked};
  const Workload workload = adaptation.on_device();
  const BoundPlan plan = tool.create(
      {side(image.width), side(image.height), static_cast<gtune_pixel>(image.precision), 1, request.device},
      workload);
  const BufferSpec out =
      tool.numbers ? tool.numbers(workload) : BufferSpec{"out", image.precision, {image.width, image.height}};
  Numbers result{out.type, out.elements(), image.origin.axes, Bytes(out.bytes() * workload.batch)};
  plan.run(image.pixels.data(), inputs.back().pixels.data(), result.elements.data(), workload.batch);

  refuse_overflow(request.inputs.front(), image.pixels, image.precision, result);

  if (!tool.numbers) {
    take_result(image, adaptation, std::move(result.elements));
    write_picture(image, request.output);
  } else if (request.output == "-") {
    write_file_atomically("/dev/stdout", to_text(result));
  } else {
    write_numbers(result, request.output);
  }
  fmt::print(stderr, "Ran on {}.\n", plan.description);
}

int fail(int status, const std::exception& error) {
  std::fprintf(stderr, "%s: %s\n", kProgram, error.what());
  return status;
}

}  // namespace
}  // namespace gtune

int main(int argc, char** argv) try {
  const std::vector<std::string> words{argv + 1, argv + argc};
  const gtune::library::Tool tool = gtune::library::tool();
  if (std::ranges::count(words, "--help") + std::ranges::count(words, "-h") > 0) {
    gtune::print_usage(tool);
  } else {
    gtune::filter_file(tool, gtune::request_in(tool, words));
  }
  return 0;
} catch (const gtune::InputError& error) {
  return gtune::fail(2, error);
} catch (const gtune::CallError& error) {
  return gtune::fail(error.status == GTUNE_INVALID_ARGUMENT ? 2
                     : error.status == GTUNE_NO_CARD        ? 3
                                                            : 1,
                     error);
} catch (const std::exception& error) {
  return gtune::fail(1, error);
}
