#pragma once

#include <QMainWindow>
#include <QSettings>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabWidget>

#include "viewer/window/loader.hpp"
#include "viewer/window/widgets.hpp"

namespace gtune::viewer {

class SideBar;

enum class Shade : std::uint8_t { kSystem, kLight, kDark };
constexpr auto names_of(Shade /*tag*/) { return names("system", "light", "dark"); }

/// An absent field keeps its value from the last session.
struct Opening {
  std::filesystem::path database;
  Request request;
  std::optional<Page> page;
  std::optional<Shade> shade;
  std::optional<QSize> size;
};

class MainWindow : public QMainWindow {
 public:
  /// `settings` remembers the layout. It may be null, and else must outlive this.
  MainWindow(const Opening& opening, QSettings* settings);

  /// Whether what is shown does not yet answer what was asked for.
  [[nodiscard]] bool is_loading() const { return loader_->is_busy(); }

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
  void closeEvent(QCloseEvent* event) override;

 private:
  void lay_out();
  QWidget* make_obstacle_page();
  void add_menus();
  void set_shade(Shade shade);
  void open_database(const std::filesystem::path& file, Request request);
  void ask_for_database();
  void save_a_plot();
  void reload() { loader_->load(request_); }
  void show_view(View view);
  void show_selection();

  QSettings* settings_;
  Shade shade_ = Shade::kSystem;
  Theme theme_;
  std::filesystem::path database_;
  Request request_;
  Catalogue catalogue_;
  std::optional<Selection> selection_;
  Wishes wishes_;
  bool wants_filter_ = false;  ///< The trials' filter gets the focus once its page is shown.

  QLabel* recording_label_ = plain_label("");
  QStackedWidget* stack_ = new QStackedWidget;
  QSplitter* splitter_ = new QSplitter;
  SideBar* side_bar_ = nullptr;
  QTabWidget* tabs_ = new QTabWidget;
  QLabel* obstacle_title_ = plain_label("", Voice::kTitle);
  QLabel* obstacle_text_ = plain_label("");
  QLabel* selection_label_ = plain_label("");
  QAction* copy_command_ = nullptr;
  QAction* export_ = nullptr;
  std::unique_ptr<Loader> loader_;
};

}  // namespace gtune::viewer
