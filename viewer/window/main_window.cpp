#include "viewer/window/main_window.hpp"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenuBar>
#include <QPushButton>
#include <QStatusBar>
#include <QToolButton>
#include <QToolTip>

#include "db/location.hpp"
#include "viewer/plots/text.hpp"
#include "viewer/window/page_view.hpp"
#include "viewer/window/side_bar.hpp"

namespace gtune::viewer {
namespace {

constexpr int kMessageMs = 4000;

/// Asked before the first theme replaces the desktop's palette.
bool desktop_is_dark() {
  static const bool is_dark = QApplication::palette().color(QPalette::Window).lightness() < 128;
  return is_dark;
}

template <class Enum>
Enum remembered(const QSettings* settings, const char* key) {
  return from_name<Enum>(settings == nullptr ? "" : settings->value(key).toString().toStdString())
      .value_or(Enum{});
}

}  // namespace

MainWindow::MainWindow(const Opening& opening, QSettings* settings) : settings_{settings} {
  request_.page = opening.page.value_or(remembered<Page>(settings, "page"));
  open_database(opening.database, opening.request);
  const auto changing = [this](auto change) {
    return [this, change](const auto&... arguments) {
      change(arguments...);
      reload();
    };
  };
  wishes_ = {.select = changing([this](TrialId trial) {
               std::tie(request_.run, request_.trial) = std::pair{catalogue_.run, trial};
             }),
             .open = [this](Page page) { tabs_->setCurrentIndex(static_cast<int>(page)); },
             .pick = changing([this](const std::string& picker, const std::string& option) {
               request_.picks[picker] = option;
             }),
             .query = changing([this](const TrialQuery& query) { request_.query = query; })};
  side_bar_ = new SideBar{changing([this](Request chosen) {
    chosen.page = request_.page;
    chosen.query = request_.query;
    if (chosen.run == catalogue_.run) chosen.picks = request_.picks;
    request_ = std::move(chosen);
  })};
  set_shade(opening.shade.value_or(remembered<Shade>(settings, "theme")));
  add_menus();
  lay_out();
  resize(1280, 800);
  if (settings != nullptr) {
    restoreGeometry(settings->value("geometry").toByteArray());
    splitter_->restoreState(settings->value("side_bar").toByteArray());
  }
  if (opening.size) resize(*opening.size);
}

void MainWindow::lay_out() {
  for (const Page page : every<Page>()) tabs_->addTab(new PageView{wishes_}, title_of(page));
  tabs_->setDocumentMode(true);
  tabs_->setCurrentIndex(static_cast<int>(request_.page));
  connect(tabs_, &QTabWidget::currentChanged, this, [this](int page) {
    request_.page = static_cast<Page>(page);
    reload();
  });
  splitter_->addWidget(side_bar_);
  splitter_->addWidget(tabs_);
  splitter_->setStretchFactor(1, 1);
  splitter_->setSizes({240, 1040});
  stack_->addWidget(splitter_);
  stack_->addWidget(make_obstacle_page());

  recording_label_->setText(kExampleLabel);
  recording_label_->setWordWrap(false);
  recording_label_->setContentsMargins(8, 2, 8, 2);
  recording_label_->setStyleSheet("background: #fdf3c4; color: #1c2126");
  menuBar()->setCornerWidget(recording_label_);
  recording_label_->setVisible(is_example(database_));
  setCentralWidget(stack_);

  selection_label_->setWordWrap(false);
  selection_label_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  selection_label_->setContentsMargins(6, 0, 6, 0);
  selection_label_->installEventFilter(this);
  statusBar()->setSizeGripEnabled(false);
  statusBar()->setContentsMargins(0, 0, 6, 2);
  statusBar()->addWidget(selection_label_, 1);
  for (QAction* action : {copy_command_, export_}) {
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    statusBar()->addPermanentWidget(button);
  }
}

QWidget* MainWindow::make_obstacle_page() {
  auto* example = new QPushButton{"See a recorded H100 example"};
  auto* another = new QPushButton{"Open another file…"};
  connect(example, &QPushButton::clicked, this, [this] { open_database(example_database(), {}); });
  connect(another, &QPushButton::clicked, this, [this] { ask_for_database(); });
  auto* buttons = new QHBoxLayout;
  buttons->addWidget(example);
  buttons->addWidget(another);
  buttons->addStretch();
  auto* column = new QVBoxLayout;
  column->setSpacing(16);
  column->addStretch(2);
  column->addWidget(obstacle_title_);
  column->addWidget(obstacle_text_);
  column->addLayout(buttons);
  column->addStretch(3);
  auto* page = new QWidget;
  auto* row = new QHBoxLayout{page};
  row->addStretch(1);
  row->addLayout(column, 2);
  row->addStretch(1);
  return page;
}

void MainWindow::add_menus() {
  const auto add = [this](QMenu* menu, const QString& text, const QKeySequence& keys,
                          const std::function<void()>& act) {
    QAction* action = menu->addAction(text);
    action->setShortcut(keys);
    connect(action, &QAction::triggered, this, act);
    return action;
  };
  QMenu* file = menuBar()->addMenu("&File");
  add(file, "&Open…", QKeySequence::Open, [this] { ask_for_database(); });
  add(file, "Open the recorded e&xample", {}, [this] { open_database(example_database(), {}); });
  export_ = add(file, "&Export header…", Qt::CTRL | Qt::Key_E,
                [this] { open_export_dialog(*this, database_, catalogue_.family); });
  add(file, "&Save plot…", QKeySequence::Save, [this] { save_a_plot(); });
  add(file, "&Quit", Qt::CTRL | Qt::Key_Q, [this] { close(); });

  QMenu* trial = menuBar()->addMenu("&Trial");
  copy_command_ = add(trial, "&Copy command", Qt::CTRL | Qt::SHIFT | Qt::Key_C, [this] {
    QApplication::clipboard()->setText(QString::fromStdString(selection_.value_or(Selection{}).command));
    statusBar()->showMessage("Copied the command that measures this trial again.", kMessageMs);
  });
  add(trial, "&Filter", QKeySequence::Find, [this] {
    wishes_.open(Page::kTrials);
    if (auto* filter = tabs_->currentWidget()->findChild<QLineEdit*>()) filter->setFocus();
    wants_filter_ = is_loading();
  });

  QMenu* view = menuBar()->addMenu("&View");
  for (const Page page : every<Page>())
    add(view, title_of(page), QKeySequence{QString{"Ctrl+%1"}.arg(static_cast<int>(page) + 1)},
        [this, page] { wishes_.open(page); });
  view->addSeparator();
  auto* shades = new QActionGroup{this};
  for (const Shade shade : every<Shade>()) {
    QAction* action = shades->addAction(add(view, "Theme: " + shown(name(shade)), {}, [this, shade] {
      set_shade(shade);
      reload();
    }));
    action->setCheckable(true);
    action->setChecked(shade == shade_);
  }
}

void MainWindow::set_shade(Shade shade) {
  shade_ = shade;
  theme_.dark = desktop_is_dark() ? shade != Shade::kLight : shade == Shade::kDark;
  QApplication::setStyle("Fusion");
  QApplication::setPalette(theme_.palette());
  QToolTip::setPalette(theme_.palette());
}

void MainWindow::open_database(const std::filesystem::path& file, Request request) {
  request.page = request_.page;
  request_ = std::move(request);
  database_ = file;
  loader_ = std::make_unique<Loader>(file, request_, [this](View view) { show_view(std::move(view)); });
  setWindowTitle(shown(file.filename().string()) + " – gtune");
  if (recording_label_->parent() != nullptr) recording_label_->setVisible(is_example(file));
}

void MainWindow::ask_for_database() {
  auto* dialog = new QFileDialog{this, "Open results", QFile::decodeName(database_.parent_path().c_str()),
                                 "Results (*.db *.json);;All files (*)"};
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setFileMode(QFileDialog::ExistingFile);
  connect(dialog, &QFileDialog::fileSelected, this,
          [this](const QString& path) { open_database(QFile::encodeName(path).toStdString(), {}); });
  dialog->open();
}

void MainWindow::save_a_plot() {
  ChartView* chosen = nullptr;
  for (QWidget* widget : tabs_->currentWidget()->findChildren<QWidget*>()) {
    auto* chart = dynamic_cast<ChartView*>(widget);
    if (chart != nullptr && chart->isVisible() && (chosen == nullptr || chart->hasFocus())) chosen = chart;
  }
  chosen != nullptr ? ask_to_save(*chosen) : statusBar()->showMessage("This page has no plot.", kMessageMs);
}

void MainWindow::show_view(View view) {
  selection_ = view.selection;
  show_selection();
  selection_label_->setToolTip(selection_ ? as_tip(selection_->text) : "");
  copy_command_->setEnabled(selection_.has_value());
  export_->setEnabled(selection_.has_value());
  stack_->setCurrentIndex(view.obstacle ? 1 : 0);
  if (view.obstacle) {
    obstacle_title_->setText(shown(view.obstacle->title));
    obstacle_text_->setText(shown(view.obstacle->cause + ".\n\n" + view.obstacle->advice));
    return;
  }
  catalogue_ = view.catalogue;
  // Until the reader picks a run, the window follows the latest.
  if (request_.run) request_.run = catalogue_.run;
  side_bar_->show_catalogue(catalogue_);
  auto* page = static_cast<PageView*>(tabs_->widget(static_cast<int>(view.page)));
  page->show_view(std::move(view), theme_);
  auto* filter = std::exchange(wants_filter_, false) ? page->findChild<QLineEdit*>() : nullptr;
  if (filter != nullptr) filter->setFocus();
}

void MainWindow::show_selection() {
  const QString text = selection_ ? "Selected: " + shown(selection_->text) : "";
  selection_label_->setText(
      fontMetrics().elidedText(text, Qt::ElideRight, selection_label_->contentsRect().width()));
}

bool MainWindow::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() == QEvent::Resize) show_selection();
  return QMainWindow::eventFilter(watched, event);
}

void MainWindow::closeEvent(QCloseEvent* /*event*/) {
  if (settings_ == nullptr) return;
  settings_->setValue("geometry", saveGeometry());
  settings_->setValue("side_bar", splitter_->saveState());
  settings_->setValue("page", shown(name(request_.page)));
  settings_->setValue("theme", shown(name(shade_)));
}

}  // namespace gtune::viewer
