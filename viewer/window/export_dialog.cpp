
#include <QDialog>
#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QProcess>
#include <QPushButton>
#include <QVBoxLayout>
#include <array>

#include "viewer/window/widgets.hpp"

namespace gtune::viewer {
namespace {

constexpr qsizetype kMostPreviewBytes = 400'000;

struct Format {
  const char* title;
  const char* flag;
  const char* file_ending;
  const char* filter;
};
constexpr std::array kFormats{
    Format{"Header: the winners, their kernels and a launcher", "header", "_tuned.h", "Header (*.h)"},
    Format{"CSV: every trial", "csv", "_trials.csv", "CSV (*.csv)"},
    Format{"JSON: the winners, for gtune check", "json", "_winners.json", "JSON (*.json)"}};

class ExportDialog : public QDialog {
 public:
  ExportDialog(QWidget& parent, QString gtune, QString database, QString family)
      : QDialog{&parent},
        gtune_{std::move(gtune)},
        database_{std::move(database)},
        family_{std::move(family)} {
    setWindowTitle("Export " + family_);
    setAttribute(Qt::WA_DeleteOnClose);
    for (const Format& one : kFormats) formats_->addItem(one.title);
    formats_->setAccessibleName("Format");
    preview_->setReadOnly(true);
    preview_->setLineWrapMode(QPlainTextEdit::NoWrap);
    preview_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    auto* buttons = new QDialogButtonBox{QDialogButtonBox::Close};
    buttons->addButton(save_, QDialogButtonBox::ActionRole);
    auto* column = new QVBoxLayout{this};
    for (QWidget* part : std::initializer_list<QWidget*>{formats_, preview_, status_, buttons})
      column->addWidget(part);
    resize(parent.size() * 0.8);

    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(formats_, &QComboBox::currentIndexChanged, this, [this] { show_preview(); });
    connect(save_, &QPushButton::clicked, this, [this] {
      ask_where_to_save(
          *this, family_ + format().file_ending, {format().filter}, [this](const QString& path) {
            run(path,
                [this](const QByteArray& said) { status_->setText(QString::fromUtf8(said).trimmed()); });
          });
    });
    show_preview();
  }

  ExportDialog(const ExportDialog&) = delete;
  ExportDialog& operator=(const ExportDialog&) = delete;
  ~ExportDialog() override { abandon(); }

 private:
  [[nodiscard]] const Format& format() const {
    return kFormats.at(static_cast<std::size_t>(formats_->currentIndex()));
  }

  void abandon() {
    if (!process_) return;
    process_->disconnect(this);
    process_->kill();
    process_->waitForFinished();
  }

  void run(const QString& output, const std::function<void(const QByteArray&)>& on_success) {
    abandon();
    process_ = std::make_unique<QProcess>();
    status_->setText("Exporting…");
    connect(process_.get(), &QProcess::errorOccurred, this,
            [this] { status_->setText(gtune_ + ": " + process_->errorString()); });
    connect(process_.get(), &QProcess::finished, this,
            [this, on_success](int status, QProcess::ExitStatus how) {
              if (how != QProcess::NormalExit) return;
              status_->setText(QString::fromUtf8(process_->readAllStandardError()).trimmed());
              if (status == 0) on_success(process_->readAllStandardOutput());
            });
    process_->start(gtune_, {"export", "--db=" + database_, "--format", format().flag, "--output=" + output,
                             "--", family_});
  }

  void show_preview() {
    preview_->clear();
    save_->setEnabled(false);
    run("-", [this](const QByteArray& text) {
      preview_->setPlainText(QString::fromUtf8(text.left(kMostPreviewBytes)) +
                             (text.size() > kMostPreviewBytes ? "\n… the file continues" : ""));
      save_->setEnabled(true);
    });
  }

  QString gtune_;
  QString database_;
  QString family_;
  QComboBox* formats_ = new QComboBox;
  QPlainTextEdit* preview_ = new QPlainTextEdit;
  QLabel* status_ = plain_label("");
  QPushButton* save_ = new QPushButton{"&Save…"};
  std::unique_ptr<QProcess> process_;
};

}  // namespace

void open_export_dialog(QWidget& parent, const QString& gtune, const QString& database,
                        const QString& family) {
  (new ExportDialog{parent, gtune, database, family})->open();
}

}  // namespace gtune::viewer
