#pragma once

#include <QBoxLayout>
#include <algorithm>

#include "viewer/models/results.hpp"
#include "viewer/plots/text.hpp"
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
  explicit PageView(const Wishes& wishes) : wishes_{wishes} { layout_->setContentsMargins(8, 8, 8, 8); }

  void show_view(View view, const Theme& theme) {
    show_pickers(view.content.pickers);
    const auto make = view.content.summary  ? make_summary_pane
                      : view.content.trials ? make_trials_pane
                                            : make_charts_pane;
    if (make != made_by_) {
      delete pane_;
      made_by_ = make;
      layout_->addWidget(pane_ = make(wishes_), 1);
    }
    pane_->show_view(std::move(view), theme);
  }

 private:
  void show_pickers(const std::vector<Picker>& pickers) {
    if (!std::ranges::equal(pickers, pickers_, {}, &Picker::name, &Picker::name)) {
      delete picker_row_;
      boxes_.clear();
      layout_->insertWidget(0, picker_row_ = new QWidget);
      picker_row_->setVisible(!pickers.empty());
      auto* row = new QHBoxLayout{picker_row_};
      row->setContentsMargins(0, 0, 0, 0);
      for (std::size_t i = 0; i < pickers.size(); ++i) {
        auto* box = boxes_.emplace_back(new QComboBox);
        box->setAccessibleName(shown(pickers[i].name));
        box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        box->setMinimumWidth(90);
        row->addWidget(new QLabel{shown(pickers[i].name)});
        row->addWidget(box);
        row->addSpacing(12);
        connect(box, &QComboBox::activated, this, [this, i](int option) {
          wishes_.pick(pickers_[i].name, pickers_[i].options.at(static_cast<std::size_t>(option)));
        });
      }
      row->addStretch();
    }
    pickers_ = pickers;
    for (std::size_t i = 0; i < pickers.size(); ++i) offer(*boxes_[i], pickers[i].options, pickers[i].chosen);
  }

  const Wishes& wishes_;
  QVBoxLayout* layout_ = new QVBoxLayout{this};
  QWidget* picker_row_ = nullptr;
  std::vector<Picker> pickers_;
  std::vector<QComboBox*> boxes_;
  Pane* pane_ = nullptr;
  Pane* (*made_by_)(const Wishes&) = nullptr;
};

}  // namespace gtune::viewer
