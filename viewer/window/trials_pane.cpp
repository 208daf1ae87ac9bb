#include <QAbstractTableModel>
#include <QHeaderView>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QSplitter>
#include <QTableView>

#include "viewer/models/content.hpp"
#include "viewer/report/report.hpp"
#include "viewer/window/page_view.hpp"

namespace gtune::viewer {
namespace {

QVariant alignment_of(TrialColumn column) {
  // Centring separates a number from the text that follows it.
  if (column == TrialColumn::kStatus || column == TrialColumn::kError)
    return static_cast<int>(Qt::AlignCenter);
  const bool is_number = column <= TrialColumn::kSpread;
  return static_cast<int>(Qt::AlignVCenter | (is_number ? Qt::AlignRight : Qt::AlignLeft));
}

/// Shows a list that was sorted and filtered on the loader's thread.
class TrialModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  /// Resets the model only if the rows differ.
  void set_trials(TrialList trials) {
    if (trials.index == trials_.index && trials.rows == trials_.rows) return;
    beginResetModel();
    trials_ = std::move(trials);
    endResetModel();
  }

  [[nodiscard]] TrialId trial_at(int row) const { return trials_.rows.at(static_cast<std::size_t>(row))->id; }

  [[nodiscard]] std::optional<int> row_of(TrialId trial) const {
    const auto found = std::ranges::find(trials_.rows, trial, &TrialBrief::id);
    return found == trials_.rows.end() ? std::nullopt
                                       : std::optional{static_cast<int>(found - trials_.rows.begin())};
  }

  [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(trials_.rows.size());
  }

  [[nodiscard]] int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(names_of(TrialColumn{}).size());
  }

  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
    if (!index.isValid()) return {};
    const auto column = static_cast<TrialColumn>(index.column());
    const auto row = static_cast<std::size_t>(index.row());
    if (role == Qt::DisplayRole) return shown(trials_.cell(row, column));
    if (role == Qt::ToolTipRole && column >= TrialColumn::kWorkload) return as_tip(trials_.cell(row, column));
    return role == Qt::TextAlignmentRole ? alignment_of(column) : QVariant{};
  }

  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount({})) return {};
    const auto column = static_cast<TrialColumn>(section);
    if (role == Qt::DisplayRole) return shown(name(column));
    return role == Qt::TextAlignmentRole ? alignment_of(column) : QVariant{};
  }

 private:
  TrialList trials_;
};

/// A compiler's log can run to megabytes, which would take seconds to lay out.
constexpr std::size_t kMostLogBytes = 20'000;

QString detail_html(const TrialDetail& detail) {
  QString html = "<h3>" + escaped(detail.title) + "</h3>";
  if (!detail.log.empty())
    html += "<pre>" + escaped(detail.log.substr(0, kMostLogBytes)) +
            (detail.log.size() > kMostLogBytes ? "…" : "") + "</pre>";
  html += html_of(detail.tables);
  for (const FindingCard& card : detail.findings) html += html_of(card);
  return html + html_of(detail.counters);
}

class TrialsPane : public Pane {
 public:
  explicit TrialsPane(const Wishes& wishes) : wishes_{wishes}, samples_{saveable_chart(wishes)} {
    filter_->setPlaceholderText("Filter: words such as pinned, block_x=32 or failed (Ctrl+F)");
    filter_->setAccessibleName("Filter");
    filter_->setClearButtonEnabled(true);
    table_->setAccessibleName("Trials");
    table_->setModel(model_);
    table_->setSelectionBehavior(QAbstractItemView::SelectRows);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->setAlternatingRowColors(true);
    table_->setShowGrid(false);
    table_->setWordWrap(false);
    table_->setTabKeyNavigation(false);
    table_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    table_->verticalHeader()->hide();
    table_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    QHeaderView* header = table_->horizontalHeader();
    header->setStretchLastSection(true);
    header->setHighlightSections(false);
    header->setResizeContentsPrecision(100);
    header->setSortIndicatorShown(true);
    header->setSortIndicator(static_cast<int>(TrialQuery{}.sorted_by), Qt::AscendingOrder);

    auto* top = new QHBoxLayout;
    top->addWidget(filter_, 1);
    top->addWidget(count_);
    auto* below = new QSplitter;
    below->addWidget(detail_);
    below->addWidget(samples_);
    below->setSizes({600, 400});
    samples_->setMinimumSize(260, 170);
    auto* halves = new QSplitter{Qt::Vertical};
    halves->addWidget(table_);
    halves->addWidget(below);
    halves->setSizes({500, 500});
    auto* column = new QVBoxLayout{this};
    column->setContentsMargins(0, 0, 0, 0);
    column->addLayout(top);
    column->addWidget(halves, 1);

    connect(filter_, &QLineEdit::textChanged, this, [this] { ask(); });
    connect(header, &QHeaderView::sortIndicatorChanged, this, [this] { ask(); });
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& index) {
              if (index.isValid() && !is_filling_) wishes_.select(model_->trial_at(index.row()));
            });
    auto* sort = new QAction{this};
    sort->setShortcut(Qt::Key_S);
    sort->setShortcutContext(Qt::WidgetShortcut);
    table_->addAction(sort);
    connect(sort, &QAction::triggered, this, [this, header] {
      const int current = std::max(table_->currentIndex().column(), 0);
      const bool ascends =
          header->sortIndicatorSection() == current && header->sortIndicatorOrder() == Qt::AscendingOrder;
      header->setSortIndicator(current, ascends ? Qt::DescendingOrder : Qt::AscendingOrder);
    });
  }

  void show_view(View view, const Theme& theme) override {
    const QScopedValueRollback filling{is_filling_, true};
    // A pane that is made anew starts with no filter, whatever its predecessor asked for.
    if (view.content.trials->query != query()) ask();
    TrialList& trials = view.content.trials.value();
    count_->setText(QString{"%1 of %2"}.arg(trials.rows.size()).arg(trials.unfiltered));
    const bool has_several = std::ranges::any_of(trials.rows, [&](const TrialBrief* trial) {
      return trial->workload != trials.rows.front()->workload;
    });
    const int scrolled = table_->verticalScrollBar()->value();
    const int column = std::max(table_->currentIndex().column(), 0);
    const auto layout = std::tuple{view.catalogue.run, has_several, trials.rows.empty()};
    model_->set_trials(std::move(trials));
    table_->setColumnHidden(static_cast<int>(TrialColumn::kWorkload), !has_several);
    if (std::exchange(sized_for_, layout) != layout) table_->resizeColumnsToContents();

    const TrialId selected = view.selection.value().trial;
    if (const std::optional<int> row = model_->row_of(selected))
      table_->setCurrentIndex(model_->index(*row, column));
    // A sweep that adds rows must not move the table under the reader.
    if (std::exchange(selected_, selected) == selected)
      table_->verticalScrollBar()->setValue(std::exchange(query_shown_, query()) == query() ? scrolled : 0);

    TrialDetail& detail = view.content.detail.value();
    show_html(*detail_, detail_html(detail), theme);
    samples_->setVisible(detail.samples.has_value());
    if (detail.samples) samples_->set_chart(std::move(*detail.samples), theme);
  }

 private:
  [[nodiscard]] TrialQuery query() const {
    const QHeaderView* header = table_->horizontalHeader();
    return {filter_->text().toStdString(), static_cast<TrialColumn>(header->sortIndicatorSection()),
            header->sortIndicatorOrder() == Qt::DescendingOrder};
  }

  void ask() { wishes_.query(query()); }

  const Wishes& wishes_;
  QLineEdit* filter_ = new QLineEdit;
  QLabel* count_ = new QLabel;
  TrialModel* model_ = new TrialModel{this};
  QTableView* table_ = new QTableView;
  QTextBrowser* detail_ = html_pane();
  ChartView* samples_;
  bool is_filling_ = false;
  std::tuple<RunId, bool, bool> sized_for_;
  TrialId selected_{};
  TrialQuery query_shown_;
};

}  // namespace

Pane* make_trials_pane(const Wishes& wishes) { return new TrialsPane{wishes}; }

}  // namespace gtune::viewer
