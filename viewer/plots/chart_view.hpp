#pragma once

#include <QWidget>
#include <functional>

#include "viewer/models/chart.hpp"
#include "viewer/plots/marks.hpp"

namespace gtune::viewer {

/// Draws any chart. The wheel, + and - zoom one that zooms; a drag or the arrows pan it; a double click or 0
/// resets it.
class ChartView : public QWidget {
 public:
  explicit ChartView(QWidget* parent = nullptr);

  /// The reader's zoom stays if the chart's title and extent do.
  void set_chart(Chart chart, const Theme& theme);
  [[nodiscard]] const Chart& chart() const;

  [[nodiscard]] Span x_view() const;
  [[nodiscard]] QPoint place_of(double x, double y) const;
  /// It takes the mouse and the keys, and has this widget's coordinates.
  [[nodiscard]] QWidget& canvas() const;

  /// Both show what is in view, at this widget's size.
  [[nodiscard]] QByteArray png();
  [[nodiscard]] QByteArray svg();

  std::function<void(TrialId)> on_trial_clicked;

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  class Canvas;

  Canvas* canvas_;
};

/// A height at which its rows, if it has any, can be read.
int comfortable_height(const Chart& chart);

}  // namespace gtune::viewer
