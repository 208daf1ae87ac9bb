#pragma once

#include <QHeaderView>
#include <QTreeWidget>
#include <QVBoxLayout>

#include "viewer/models/results.hpp"
#include "viewer/plots/text.hpp"
#include "viewer/window/widgets.hpp"

namespace gtune::viewer {

/// Picks the GPU, the family, the run and the workload.
class SideBar : public QWidget {
 public:
  /// It is given a request with no page or picks.
  explicit SideBar(std::function<void(Request)> on_choice) : on_choice_{std::move(on_choice)} {
    auto* column = new QVBoxLayout{this};
    column->setContentsMargins(8, 4, 2, 0);
    column->setSpacing(3);
    const auto add = [&](const QString& title, QWidget* widget) {
      auto* label = new QLabel{title};
      label->setBuddy(widget);
      widget->setAccessibleName(QString{title}.remove('&'));
      column->addSpacing(5);
      column->addWidget(label);
      column->addWidget(widget);
    };
    for (QComboBox* box : {devices_, families_, runs_})
      box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    add("&GPU", devices_);
    add("F&amily", families_);
    add("&Run", runs_);
    column->addWidget(command_);
    add("&Workload", workloads_);
    workloads_->setHeaderLabels({"Workload", "Per frame"});
    workloads_->setRootIsDecorated(false);
    workloads_->setUniformRowHeights(true);
    workloads_->setTextElideMode(Qt::ElideMiddle);
    workloads_->header()->setStretchLastSection(false);
    workloads_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    workloads_->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);

    connect(devices_, &QComboBox::activated, this, [this](int i) {
      on_choice_({.device = at(catalogue_.devices, i),
                  .family = catalogue_.family,
                  .workload = catalogue_.workload});
    });
    connect(families_, &QComboBox::activated, this, [this](int i) {
      on_choice_({.device = catalogue_.device, .family = at(catalogue_.families, i)});
    });
    connect(runs_, &QComboBox::activated, this, [this](int i) {
      on_choice_({.run = at(catalogue_.runs, i).id, .workload = catalogue_.workload});
    });
    connect(workloads_, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
      if (item != nullptr)
        on_choice_({.run = catalogue_.run,
                    .workload = at(catalogue_.workloads, workloads_->indexOfTopLevelItem(item)).workload});
    });
  }

  void show_catalogue(Catalogue catalogue) {
    constexpr qsizetype kMostCommandCharacters = 160;
    catalogue_ = std::move(catalogue);
    offer(*devices_, catalogue_.devices, catalogue_.device);
    offer(*families_, catalogue_.families, catalogue_.family);
    std::vector<std::string> titles;
    for (const RunEntry& run : catalogue_.runs) titles.push_back(run.title);
    const RunEntry& chosen = *std::ranges::find(catalogue_.runs, catalogue_.run, &RunEntry::id);
    offer(*runs_, titles, chosen.title);
    for (int i = 0; i < runs_->count(); ++i)
      runs_->setItemData(i, as_tip(at(catalogue_.runs, i).command), Qt::ToolTipRole);
    const QString command = shown(chosen.command);
    command_->setText(command.size() > kMostCommandCharacters ? command.left(kMostCommandCharacters) + "…"
                                                              : command);
    show_workloads();
  }

 private:
  template <class Item>
  static const Item& at(const std::vector<Item>& items, int index) {
    return items.at(static_cast<std::size_t>(index));
  }

  void show_workloads() {
    const QSignalBlocker quiet{workloads_};
    const auto count = static_cast<int>(catalogue_.workloads.size());
    while (workloads_->topLevelItemCount() > count) delete workloads_->topLevelItem(count);
    for (int i = 0; i < count; ++i) {
      const WorkloadEntry& entry = at(catalogue_.workloads, i);
      QTreeWidgetItem* item =
          i < workloads_->topLevelItemCount() ? workloads_->topLevelItem(i) : new QTreeWidgetItem{workloads_};
      item->setText(0, shown(entry.title));
      item->setToolTip(0, as_tip(shape_text(entry.workload)));
      item->setText(1, shown(entry.time));
      item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
      if (entry.workload == catalogue_.workload && item != workloads_->currentItem())
        workloads_->setCurrentItem(item);
    }
    workloads_->setEnabled(count > 0);
  }

  std::function<void(Request)> on_choice_;
  Catalogue catalogue_;
  QComboBox* devices_ = new QComboBox;
  QComboBox* families_ = new QComboBox;
  QComboBox* runs_ = new QComboBox;
  QLabel* command_ = plain_label("", Voice::kQuiet);
  QTreeWidget* workloads_ = new QTreeWidget;
};

}  // namespace gtune::viewer
