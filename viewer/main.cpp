// gtune-view, the program that `gtune view` and `gtune report` execute.
#include <fmt/format.h>

#include <QApplication>
#include <QBuffer>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QLoggingCategory>
#include <QRegularExpression>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "common/output_file.hpp"
#include "common/phrases.hpp"
#include "db/location.hpp"
#include "viewer/plots/text.hpp"
#include "viewer/report/report.hpp"
#include "viewer/window/main_window.hpp"

namespace gtune::viewer {
namespace {

constexpr OutputFormat kReportOutput{"a report from `gtune report`", [](std::string_view start) {
                                       return start.starts_with("<!DOCTYPE html>") &&
                                              start.find("<title>gtune report</title>") !=
                                                  std::string_view::npos;
                                     }};

/// By name, without the dashes. They are not passed through QString, which cannot hold every file's name.
using Options = std::map<std::string, std::string>;

Options options_of(int argc, char** argv) {
  Options options;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    const std::size_t equals = word.find('=');
    if (!word.starts_with("--") || equals == std::string::npos)
      throw InputError{"gtune-view takes its flags from `gtune view`; see `gtune view --help`"};
    options[word.substr(2, equals - 2)] = word.substr(equals + 1);
  }
  return options;
}

template <class Enum>
std::optional<Enum> choice_of(const Options& options, const std::string& flag) {
  if (!options.contains(flag)) return {};
  return parse_name<Enum>("--" + flag, options.at(flag));
}

std::optional<QSize> size_of(const Options& options) {
  if (!options.contains("window")) return {};
  const auto match = QRegularExpression{R"(^(\d+)x(\d+)$)"}.match(shown(options.at("window")));
  const QSize size{match.captured(1).toInt(), match.captured(2).toInt()};
  if (size.expandedTo({800, 500}).boundedTo({8192, 8192}) == size) return size;
  throw InputError{
      fmt::format("--window cannot be '{}'; it is WxH, from 800x500 to 8192x8192", options.at("window"))};
}

void check_destination(const std::string& output, const std::filesystem::path& database,
                       const OutputFormat& format) {
  check_not_among(output, {database}, "holds the results that are being read");
  check_replaceable(output, format);
}

void announce(const Options& options, const std::string& output, QJsonObject more = {}) {
  more["output"] = QString::fromStdString(output);
  fmt::print("{}", options.contains("json") ? QJsonDocument{more}.toJson().toStdString()
                                            : "Wrote " + output + ".\n");
}

void write_report(const Options& options, const Opening& opening) {
  const std::string& output = options.at("report");
  if (output != "-") check_destination(output, opening.database, kReportOutput);
  Results results{opening.database};
  const Report report =
      make_report(results, options.contains("subject") ? std::optional{opening.request} : std::nullopt);
  if (output == "-") return fmt::print("{}", report.html.toStdString());
  write_file_atomically(output, report.html.toStdString());
  QJsonArray runs;
  for (const RunId run : report.runs) runs.push_back(static_cast<qint64>(run));
  announce(options, output, {{"runs", runs}});
}

void take_screenshot(const Options& options, const Opening& opening) {
  const std::string& output = options.at("screenshot");
  check_destination(output, opening.database, kPngOutput);
  MainWindow window{opening, nullptr};
  window.show();
  while (window.is_loading()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  // A layout asks its parent's for room by an event, and a plot is drawn by another.
  constexpr int kRoundsToSettle = 8;
  for (int i = 0; i < kRoundsToSettle; ++i) QApplication::processEvents();
  QBuffer png;
  window.grab().save(&png, "PNG");
  write_file_atomically(output, png.data().toStdString());
  announce(options, output);
}

int run(int argc, char** argv) {
  const Options options = options_of(argc, argv);
  Opening opening{options.contains("db") ? std::filesystem::path{options.at("db")} : default_database(),
                  {},
                  choice_of<Page>(options, "page"),
                  choice_of<Shade>(options, "theme"),
                  size_of(options)};
  if (options.contains("subject"))
    opening.request = Results{opening.database}.request_for(options.at("subject"));
  const bool needs_no_display = options.contains("report") || options.contains("screenshot");
  if (needs_no_display) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // Otherwise Qt warns about each display feature that the offscreen platform lacks.
    QLoggingCategory::setFilterRules("default.warning=false");
  } else if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                                 qEnvironmentVariableIsEmpty)) {
    throw std::runtime_error{
        "there is no display; `gtune report -o report.html` and `gtune view --screenshot FILE.png` need "
        "none"};
  }
  int only_the_name = 1;
  const QApplication application{only_the_name, argv};
  if (needs_no_display) {
    options.contains("report") ? write_report(options, opening) : take_screenshot(options, opening);
    return std::fflush(stdout) == 0
               ? 0
               : throw std::runtime_error{"the result could not be written to standard output"};
  }
  QSettings settings{"gtune", "viewer"};
  MainWindow window{opening, &settings};
  window.show();
  return QApplication::exec();
}

}  // namespace
}  // namespace gtune::viewer

int main(int argc, char** argv) try {
  return gtune::viewer::run(argc, argv);
} catch (const std::exception& error) {
  fmt::print(stderr, "gtune: {}\n", gtune::viewer::shown(error.what()).replace('\n', ' ').toStdString());
  return dynamic_cast<const gtune::InputError*>(&error) != nullptr ? 2 : 1;
}
