#include "viewer/plots/chart_view.hpp"

#include <qcustomplot.h>

#include <QSvgGenerator>

#include "viewer/plots/text.hpp"

namespace gtune::viewer {
namespace {

constexpr int kMostRowsInView = 30;
/// Of a timeline, which can be dragged up and down if its rows do not fit.
constexpr double kLeastRowPixels = 14;
constexpr double kMostRowPixels = 58;
constexpr double kLeastTimelineUs = 0.02;

Span span_of(const QCPRange& range) { return {range.lower, range.upper}; }

class Ticker : public QCPAxisTicker {
 public:
  Ticker(const Axis& axis, const QCPAxis& drawn) : axis_{axis}, drawn_{drawn} {}

  void generate(const QCPRange& range, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/,
                QVector<double>& places, QVector<double>* minor_places, QVector<QString>* labels) override {
    const QFontMetrics metrics{drawn_.tickLabelFont()};
    const QRect viewport = drawn_.parentPlot()->viewport();
    const bool is_across = drawn_.orientation() == Qt::Horizontal;
    const int room = std::max(
        is_across ? viewport.width() - 90 : viewport.height() - drawn_.axisRect()->margins().top() - 45, 1);
    const auto text_of = [&](const Tick& tick) {
      QStringList lines = shown(tick.label).split('\n');
      for (QString& line : lines) line = metrics.elidedText(line, Qt::ElideMiddle, viewport.width() / 3);
      return lines.join('\n');
    };
    const auto pitch_of = [&](const std::vector<Tick>& ticks) {
      int widest = 0;
      for (const Tick& tick : ticks) widest = std::max(widest, metrics.horizontalAdvance(text_of(tick)));
      return axis_.ticks.empty() ? (is_across ? std::max(widest + 24, 64) : 34)
                                 : (is_across ? widest + 6 : metrics.ascent());
    };
    const int most = room / pitch_of(ticks_for(axis_, span_of(range), room / 64));
    places.clear();
    if (minor_places != nullptr) minor_places->clear();
    if (labels != nullptr) labels->clear();
    for (const Tick& tick : ticks_for(axis_, span_of(range), most)) {
      places.push_back(tick.at);
      if (labels != nullptr) labels->push_back(text_of(tick));
    }
  }

 private:
  const Axis& axis_;
  const QCPAxis& drawn_;
};

class PaintedLayer : public QCPLayerable {
 public:
  PaintedLayer(QCustomPlot* plot, const QString& layer, std::function<void(QPainter&)> paint)
      : QCPLayerable{plot, layer}, paint_{std::move(paint)} {}

 protected:
  void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
  void draw(QCPPainter* painter) override {
    painter->setFont(mParentPlot->font());
    paint_(*painter);
  }

 private:
  std::function<void(QPainter&)> paint_;
};

}  // namespace

class ChartView::Canvas : public QCustomPlot {
 public:
  explicit Canvas(ChartView& owner) : QCustomPlot{&owner}, owner_{owner} {
    setFocusPolicy(Qt::StrongFocus);
    setAutoAddPlottableToLegend(false);
    QFont face = font();
    // In pixels, so that an SVG file means the same by it.
    face.setPixelSize(std::max(QFontInfo{face}.pixelSize() - 1, 11));
    setFont(face);
    axisRect()->setAutoMargins(QCP::msLeft | QCP::msBottom);
    axisRect()->setMinimumMargins({12, 0, 0, 0});
    addLayer("margins", layer("main"));
    new PaintedLayer{this, "main", [this](QPainter& painter) { paint_data(painter); }};
    new PaintedLayer{this, "margins", [this](QPainter& painter) { paint_margins(painter); }};
    xAxis->setTicker(QSharedPointer<Ticker>::create(chart_.x, *xAxis));
    yAxis->setTicker(QSharedPointer<Ticker>::create(chart_.y, *yAxis));
    connect(this, &QCustomPlot::beforeReplot, this, [this] { prepare_to_draw(); });
  }

  void set_chart(Chart chart, const Theme& theme) {
    const auto extent = [](const Chart& one) {
      return std::tuple{one.title, full_view(one).first.low, full_view(one).first.high};
    };
    const bool keeps_view = chart.zooms && extent(chart) == extent(chart_);
    chart_ = std::move(chart);
    theme_ = theme;
    setBackground(theme.paper());
    setAccessibleName(shown(chart_.title));
    style_axis(*xAxis, chart_.x);
    style_axis(*yAxis, chart_.y);
    clearPlottables();
    for (const Series& series : chart_.series) add_series(series);
    setInteractions(chart_.zooms ? QCP::iRangeDrag | QCP::iRangeZoom : QCP::Interactions{});
    axisRect()->setRangeZoom(chart_.timeline ? Qt::Orientations{Qt::Horizontal}
                                             : Qt::Horizontal | Qt::Vertical);
    if (!keeps_view) reset_view();
    replot(rpQueuedReplot);
  }

  [[nodiscard]] const Chart& chart() const { return chart_; }

  void paint_on(QPaintDevice& device, QCPPainter::PainterModes modes) {
    setViewport(rect());
    prepare_to_draw();
    QCPPainter painter{&device};
    painter.setModes(modes);
    toPainter(&painter, width(), height());
  }

 protected:
  bool event(QEvent* event) override {
    if (event->type() == QEvent::FocusIn || event->type() == QEvent::FocusOut) {
      shows_focus_ = event->type() == QEvent::FocusIn &&
                     static_cast<QFocusEvent*>(event)->reason() != Qt::MouseFocusReason;
    }
    return QCustomPlot::event(event);
  }

  void paintEvent(QPaintEvent* event) override {
    QCustomPlot::paintEvent(event);
    QPainter painter{this};
    painter.setPen(shows_focus_ ? theme_.accent() : theme_.rule());
    painter.drawRect(rect().adjusted(0, 0, -1, -1));
  }

  void wheelEvent(QWheelEvent* event) override {
    chart_.zooms ? QCustomPlot::wheelEvent(event) : event->ignore();
  }

  void mouseDoubleClickEvent(QMouseEvent* /*event*/) override {
    reset_view();
    replot(rpQueuedReplot);
  }

  void mouseMoveEvent(QMouseEvent* event) override {
    QCustomPlot::mouseMoveEvent(event);
    const Target target =
        event->buttons() == Qt::NoButton ? target_at(chart_, frame(), event->position()) : Target{};
    setCursor(target.trial ? Qt::PointingHandCursor : Qt::ArrowCursor);
    QToolTip::showText(event->globalPosition().toPoint(), as_tip(target.tip), this);
  }

  void mouseReleaseEvent(QMouseEvent* event) override {
    const bool is_click = event->button() == Qt::LeftButton && !mMouseHasMoved;
    QCustomPlot::mouseReleaseEvent(event);
    const std::optional<TrialId> trial =
        is_click ? target_at(chart_, frame(), event->position()).trial : std::nullopt;
    if (trial && owner_.on_trial_clicked) owner_.on_trial_clicked(*trial);
  }

  void keyPressEvent(QKeyEvent* event) override {
    const int key = chart_.zooms ? event->key() : 0;
    if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
      for (QCPAxis* axis : {xAxis, yAxis}) {
        if (axisRect()->rangeZoom().testFlag(axis->orientation()))
          axis->scaleRange(key == Qt::Key_Minus ? 2 : 0.5);
      }
    } else if (key == Qt::Key_Left || key == Qt::Key_Right) {
      pan(*xAxis, axisRect()->left(), axisRect()->left() + axisRect()->width(), key == Qt::Key_Left ? -1 : 1);
    } else if (key == Qt::Key_Up || key == Qt::Key_Down) {
      pan(*yAxis, axisRect()->bottom() - axisRect()->height(), axisRect()->bottom(),
          key == Qt::Key_Up ? -1 : 1);
    } else if (key == Qt::Key_0 || key == Qt::Key_Home) {
      reset_view();
    } else {
      return event->ignore();
    }
    replot(rpQueuedReplot);
  }

 private:
  static void pan(QCPAxis& axis, int first_pixel, int last_pixel, int direction) {
    const double shift = direction * (last_pixel - first_pixel) / 8.0;
    axis.setRange(axis.pixelToCoord(first_pixel + shift), axis.pixelToCoord(last_pixel + shift));
  }

  void style_axis(QCPAxis& drawn, const Axis& axis) {
    const bool is_of_names = !axis.ticks.empty() && !axis.logarithmic;
    drawn.setScaleType(axis.logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    drawn.setRangeReversed(axis.downward);
    drawn.setLabel(shown(axis.title));
    drawn.setLabelFont(font());
    drawn.setLabelColor(theme_.quiet_text());
    drawn.setLabelPadding(3);
    drawn.setTickLabelFont(font());
    drawn.setTickLabelColor(theme_.text());
    drawn.setTickLength(0, 0);
    drawn.setPadding(6);
    drawn.setBasePen(QPen{theme_.of({Ink::kFaint})});
    drawn.setTickPen(Qt::NoPen);
    drawn.grid()->setPen(is_of_names ? QPen{Qt::NoPen} : QPen{theme_.rule(), 0});
    drawn.grid()->setZeroLinePen(Qt::NoPen);
  }

  void add_series(const Series& series) {
    if (series.points.empty()) return;
    const Style style = series.style;
    const QColor colour = theme_.of(series.colour);
    auto* curve = new QCPCurve{xAxis, yAxis};
    const Point* last = nullptr;
    for (const Point& point : series.points) {
      if (style == Style::kSteps && last != nullptr) curve->addData(point.x, last->y);
      curve->addData(point.x, point.y);
      last = &point;
    }
    curve->setPen(line_pen(style, colour));
    if (!has_line(style)) curve->setLineStyle(QCPCurve::lsNone);
    if (has_marker(style))
      curve->setScatterStyle({marker_of(series.colour), QPen{colour, 1},
                              is_hollow(style) ? theme_.paper() : colour, 6 * kMarkerScale});
  }

  void reset_view() {
    const auto [x, y] = full_view(chart_);
    xAxis->setRange(x.low, x.high);
    yAxis->setRange(y.low, y.high);
  }

  void prepare_to_draw() {
    const QMargins margins = axisRect()->margins();
    axisRect()->setMargins({margins.left(),
                            paint_heading(nullptr, chart_, theme_, font(), viewport().width()), 30,
                            margins.bottom()});
    if (!chart_.timeline) return;
    const auto [x, y] = full_view(chart_);
    const Span whole = chart_.timeline->extent_us;
    if (xAxis->range().size() < kLeastTimelineUs)
      xAxis->setRange(xAxis->range().center(), kLeastTimelineUs, Qt::AlignCenter);
    xAxis->setRange(xAxis->range().bounded(std::min(x.low, whole.low), std::max(x.high, whole.high)));
    const double room =
        std::max(viewport().height() - axisRect()->margins().top() - axisRect()->margins().bottom(), 1);
    const double rows = std::clamp(y.high - y.low, room / kMostRowPixels, room / kLeastRowPixels);
    yAxis->setRange(QCPRange{yAxis->range().lower, yAxis->range().lower + rows}.bounded(
        y.low, std::max(y.high, y.low + rows)));
  }

  [[nodiscard]] Frame frame() const {
    return {axisRect()->rect(), span_of(xAxis->range()), [this](double x) { return xAxis->coordToPixel(x); },
            [this](double y) { return yAxis->coordToPixel(y); }};
  }

  void paint_data(QPainter& painter) const {
    paint_boxes(painter, chart_, theme_, frame());
    if (chart_.timeline) paint_timeline(painter, *chart_.timeline, theme_, frame());
  }

  void paint_margins(QPainter& painter) const {
    // Qt's SVG writer does not clip, so what overhangs is painted over.
    for (const QRect& margin : QRegion{viewport()}.subtracted(axisRect()->rect()))
      painter.fillRect(margin, theme_.paper());
    painter.setRenderHint(QPainter::Antialiasing);
    paint_notes(painter, chart_, theme_, frame());
    paint_heading(&painter, chart_, theme_, font(), viewport().width());
  }

  ChartView& owner_;
  Chart chart_;
  Theme theme_;
  bool shows_focus_ = false;
};

ChartView::ChartView(QWidget* parent) : QWidget{parent}, canvas_{new Canvas{*this}} {
  setFocusProxy(canvas_);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void ChartView::set_chart(Chart chart, const Theme& theme) { canvas_->set_chart(std::move(chart), theme); }

const Chart& ChartView::chart() const { return canvas_->chart(); }

Span ChartView::x_view() const { return span_of(canvas_->xAxis->range()); }

QPoint ChartView::place_of(double x, double y) const {
  return QPointF{canvas_->xAxis->coordToPixel(x), canvas_->yAxis->coordToPixel(y)}.toPoint();
}

QWidget& ChartView::canvas() const { return *canvas_; }

void ChartView::resizeEvent(QResizeEvent* /*event*/) { canvas_->resize(size()); }

QByteArray ChartView::png() {
  constexpr int kScale = 2;
  canvas_->resize(size());
  QImage image{size() * kScale, QImage::Format_RGB32};
  image.setDevicePixelRatio(kScale);
  canvas_->paint_on(image, QCPPainter::pmNonCosmetic);
  QBuffer bytes;
  image.save(&bytes, "PNG");
  return bytes.data();
}

QByteArray ChartView::svg() {
  canvas_->resize(size());
  QBuffer bytes;
  QSvgGenerator generator;
  generator.setOutputDevice(&bytes);
  generator.setViewBox(rect());
  generator.setTitle("gtune");
  generator.setDescription("A plot of measured times");
  canvas_->paint_on(generator, QCPPainter::pmVectorized | QCPPainter::pmNonCosmetic);
  // Most of what Qt writes is groups that hold nothing.
  return QString::fromUtf8(bytes.data()).remove(QRegularExpression{R"(<g [^>]*>\s*</g>\s*)"}).toUtf8();
}

int comfortable_height(const Chart& chart) {
  constexpr int kAround = 110;
  const auto rows = std::min(static_cast<int>(chart.y.ticks.size()), kMostRowsInView);
  // A map's cells can shrink further than a row with its own label and bar.
  const bool is_map = !chart.x.ticks.empty();
  return rows == 0 || is_map ? 250 : kAround + std::max(rows * 18, 80);
}

}  // namespace gtune::viewer
