#pragma once

#include <QBoxLayout>

#include "viewer/models/results.hpp"
#include "viewer/window/widgets.hpp"

namespace gtune::viewer {

/// Shows one kind of content.
class Pane : public QWidget {
 public:
  virtual void show_view(View view, const Theme& theme) = 0;
};

/// `wishes` must outlive these.
Pane* make_summary_pane(const Wishes& wishes);
Pane* make_charts_pane(const Wishes& wishes);
Pane* make_trials_pane(const Wishes& wishes);

/// A page's pickers, above the pane that its content needs.
class PageView : public QWidget {
 public:
  explicit PageView(const Wishes& wishes);

  void show_view(View view, const Theme& theme);

 private:
  void show_pickers(const std::vector<Picker>& pickers);

  const Wishes& wishes_;
  QVBoxLayout* layout_ = new QVBoxLayout{this};
  QWidget* picker_row_ = nullptr;
  std::vector<Picker> pickers_;
  std::vector<QComboBox*> boxes_;
  Pane* pane_ = nullptr;
  Pane* (*made_by_)(const Wishes&) = nullptr;
};

}  // namespace gtune::viewer
