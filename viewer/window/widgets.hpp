// Small parts that several pages use.
#pragma once

#include <QComboBox>
#include <QLabel>
#include <QScrollArea>
#include <QString>
#include <QTextBrowser>
#include <QWidget>
#include <filesystem>
#include <functional>

#include "viewer/models/content.hpp"
#include "viewer/plots/chart_view.hpp"

namespace gtune::viewer {

/// What a page can ask of the window.
struct Wishes {
  std::function<void(TrialId)> select;
  std::function<void(Page)> open;
  std::function<void(const std::string& picker, const std::string& option)> pick;
  std::function<void(const TrialQuery&)> query;
};

enum class Voice : std::uint8_t { kBody, kQuiet, kStrong, kTitle, kFigure };

/// It wraps, can be copied from, and never takes its text for HTML.
QLabel* plain_label(std::string_view text, Voice voice = Voice::kBody);

/// For the HTML of report/report.hpp.
QString style_sheet(const Theme& theme);
QTextBrowser* html_pane();
/// Keeps the reader's place if nothing has changed.
void show_html(QTextBrowser& pane, const QString& html, const Theme& theme);

/// Leaves the box alone if it has these already, so that an open list stays open.
void offer(QComboBox& box, const std::vector<std::string>& options, const std::string& chosen);

QScrollArea* fill_with_scroll_area(QWidget& parent);

/// With a button that saves it.
ChartView* saveable_chart(const Wishes& wishes);
void ask_to_save(ChartView& chart);

/// Does not block. A filter is as "PNG (*.png)", and its ending is added to a name that has none.
void ask_where_to_save(QWidget& parent, const QString& name, const QStringList& filters,
                       const std::function<void(const QString&)>& save);

/// Opens a dialog that previews what `gtune export` writes, and saves it. It does not block, and closing it
/// cancels an export that is under way.
void open_export_dialog(QWidget& parent, const std::filesystem::path& database, const std::string& family);

}  // namespace gtune::viewer
