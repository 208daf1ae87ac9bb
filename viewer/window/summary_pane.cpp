#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>

#include "viewer/report/report.hpp"
#include "viewer/window/page_view.hpp"

namespace gtune::viewer {
namespace {

/// A white sheet with a column on it.
QVBoxLayout* add_sheet(QBoxLayout& to, const Theme& theme, int stretch = 0) {
  auto* sheet = new QFrame;
  sheet->setObjectName("sheet");
  sheet->setStyleSheet(QString{"#sheet { background: %1; border: 1px solid %2 }"}.arg(theme.paper().name(),
                                                                                      theme.rule().name()));
  to.addWidget(sheet, stretch);
  auto* column = new QVBoxLayout{sheet};
  column->setContentsMargins(12, 8, 12, 10);
  column->setSpacing(4);
  return column;
}

class SummaryPane : public Pane {
 public:
  explicit SummaryPane(const Wishes& wishes) : wishes_{wishes} {}

  void show_view(View view, const Theme& theme) override {
    Content& content = view.content;
    const Summary& summary = content.summary.value();
    auto* inside = new QWidget;
    auto* page = new QVBoxLayout{inside};
    page->setContentsMargins(4, 2, 4, 2);
    page->setSpacing(8);
    page->addWidget(plain_label(summary.headline, Voice::kTitle));
    page->addWidget(plain_label(summary.subject, Voice::kQuiet));
    auto* figures = new QHBoxLayout;
    page->addLayout(figures);
    for (const auto& [value, meaning] : summary.figures) {
      QVBoxLayout* tile = add_sheet(*figures, theme, 1);
      tile->addWidget(plain_label(value, Voice::kFigure));
      tile->addWidget(plain_label(meaning), 1, Qt::AlignTop);
    }

    auto* left = new QVBoxLayout;
    auto* right = new QVBoxLayout;
    auto* both = new QHBoxLayout;
    both->addLayout(left, 5);
    both->addLayout(right, 4);
    page->addLayout(both, 1);
    if (!summary.figures.empty()) {
      const char* no_finding = summary.is_all_judged ? kNoFinding : kNoFindingButUnjudged;
      left->addWidget(
          plain_label(summary.findings.empty() ? no_finding : summary.findings_title, Voice::kStrong));
    }
    for (const FindingCard& card : summary.findings) add_card(*add_sheet(*left, theme), card);
    if (!summary.kernel_findings.empty()) left->addWidget(plain_label(summary.kernel_title, Voice::kStrong));
    for (const FindingCard& card : summary.kernel_findings) add_card(*add_sheet(*left, theme), card);
    for (const std::string& note : content.notes) left->addWidget(plain_label(note, Voice::kQuiet));
    left->addStretch();
    for (Chart& chart : content.charts) {
      ChartView* plot = saveable_chart(wishes_);
      plot->setMinimumSize(300, comfortable_height(chart) + 20);
      plot->setMaximumHeight(380);
      plot->set_chart(std::move(chart), theme);
      right->addWidget(plot, 100);
    }
    for (const TextTable& table : content.tables) {
      QLabel* label = plain_label("");
      label->setTextFormat(Qt::RichText);
      label->setText("<style>" + style_sheet(theme) + "</style>" + html_of(table));
      add_sheet(*right, theme)->addWidget(label);
    }
    right->addStretch(1);

    const int scrolled = scroll_->verticalScrollBar()->value();
    scroll_->setWidget(inside);
    scroll_->verticalScrollBar()->setValue(scrolled);
  }

 private:
  void add_card(QVBoxLayout& column, const FindingCard& card) {
    auto* link = new QPushButton{title_of(card.shown_on) + " →"};
    link->setToolTip("Open the page that shows this");
    connect(link, &QPushButton::clicked, this, [this, page = card.shown_on, trial = card.trial] {
      if (trial) wishes_.select(*trial);
      wishes_.open(page);
    });
    auto* top = new QHBoxLayout;
    top->addWidget(plain_label(std::string{name(card.id)} + (card.speedup.empty() ? "" : ": " + card.speedup),
                               Voice::kStrong),
                   1);
    top->addWidget(link, 0, Qt::AlignTop);
    column.addLayout(top);
    column.addWidget(plain_label(card.claim));
    QLabel* advice = plain_label("Change: " + card.advice);
    advice->setForegroundRole(QPalette::Link);
    column.addWidget(advice);
    if (!card.place.empty()) column.addWidget(plain_label("Where: " + card.place, Voice::kQuiet));
    column.addWidget(plain_label(card.numbers, Voice::kQuiet));
  }

  const Wishes& wishes_;
  QScrollArea* scroll_ = fill_with_scroll_area(*this);
};

}  // namespace

Pane* make_summary_pane(const Wishes& wishes) { return new SummaryPane{wishes}; }

}  // namespace gtune::viewer
