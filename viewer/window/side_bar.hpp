#pragma once

#include <QTreeWidget>

#include "viewer/models/results.hpp"
#include "viewer/window/widgets.hpp"

namespace gtune::viewer {

/// Picks the GPU, the family, the run and the workload.
class SideBar : public QWidget {
 public:
  /// It is given a request with no page or picks.
  explicit SideBar(std::function<void(Request)> on_choice);

  void show_catalogue(Catalogue catalogue);

 private:
  void show_workloads();

  std::function<void(Request)> on_choice_;
  Catalogue catalogue_;
  QComboBox* devices_ = new QComboBox;
  QComboBox* families_ = new QComboBox;
  QComboBox* runs_ = new QComboBox;
  QLabel* command_ = plain_label("", Voice::kQuiet);
  QTreeWidget* workloads_ = new QTreeWidget;
};

}  // namespace gtune::viewer
