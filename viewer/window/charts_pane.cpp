#include <fmt/format.h>

#include <QGridLayout>
#include <QScrollArea>

#include "viewer/report/report.hpp"
#include "viewer/window/page_view.hpp"

namespace gtune::viewer {
namespace {

/// Charts in two columns, then tables, then notes.
class ChartsPane : public Pane {
 public:
  explicit ChartsPane(const Wishes& wishes) : wishes_{wishes} {
    auto* inside = new QWidget;
    auto* column = new QVBoxLayout{inside};
    column->setContentsMargins(0, 0, 0, 0);
    column->addLayout(grid_, 1);
    column->addWidget(tables_, 1);
    column->addWidget(notes_);
    tables_->setMinimumHeight(150);
    fill_with_scroll_area(*this)->setWidget(inside);
  }

  void show_view(View view, const Theme& theme) override {
    Content& content = view.content;
    const bool zooms = std::ranges::any_of(content.charts, &Chart::zooms);
    if (zooms)
      content.notes.emplace_back(
          "Zoom with the wheel, + or −. Pan by dragging or with the arrow keys. Double-click or press 0 to "
          "reset. Point at an item to see its numbers.");
    const bool is_blank = content.charts.empty() && content.tables.empty();
    show_charts(std::move(content.charts), theme);
    tables_->setVisible(!content.tables.empty());
    show_html(*tables_, html_of(content.tables), theme);
    notes_->setVisible(!content.notes.empty());
    notes_->setText(shown(fmt::format("{}", fmt::join(content.notes, "\n"))));
    notes_->setAlignment(is_blank ? Qt::AlignCenter : Qt::AlignLeft);
    static_cast<QBoxLayout*>(notes_->parentWidget()->layout())->setStretch(0, charts_.empty() ? 0 : 1);
  }

 private:
  void show_charts(std::vector<Chart> charts, const Theme& theme) {
    for (; charts_.size() > charts.size(); charts_.pop_back()) delete charts_.back();
    while (charts_.size() < charts.size()) charts_.push_back(saveable_chart(wishes_));
    for (int row = 0; row < grid_->rowCount(); ++row) grid_->setRowStretch(row, 0);
    int cell = 0;
    for (std::size_t i = 0; i < charts.size(); ++i) {
      const bool is_alone = cell % 2 == 0 && (charts[i].wide || i + 1 == charts.size() || charts[i + 1].wide);
      const int height = comfortable_height(charts[i]);
      grid_->removeWidget(charts_[i]);
      grid_->addWidget(charts_[i], cell / 2, cell % 2, 1, is_alone ? 2 : 1);
      grid_->setRowStretch(cell / 2, std::max(grid_->rowStretch(cell / 2), height));
      cell += is_alone ? 2 : 1;
      charts_[i]->setMinimumSize(250, height);
      charts_[i]->set_chart(std::move(charts[i]), theme);
    }
  }

  const Wishes& wishes_;
  QGridLayout* grid_ = new QGridLayout;
  std::vector<ChartView*> charts_;
  QTextBrowser* tables_ = html_pane();
  QLabel* notes_ = plain_label("", Voice::kQuiet);
};

}  // namespace

Pane* make_charts_pane(const Wishes& wishes) { return new ChartsPane{wishes}; }

}  // namespace gtune::viewer
