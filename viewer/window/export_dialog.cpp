#include <QDialog>
#include <QDialogButtonBox>
#include <QFile>
#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QVBoxLayout>
#include <array>
#include <thread>

#include "viewer/plots/text.hpp"
#include "viewer/run_gtune.hpp"
#include "viewer/window/widgets.hpp"

namespace gtune::viewer {
namespace {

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
  ExportDialog(QWidget& parent, std::string database, std::string family)
      : QDialog{&parent}, database_{std::move(database)}, family_{std::move(family)} {
    setWindowTitle("Export " + shown(family_));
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
      ask_where_to_save(*this, shown(family_ + format().file_ending), {format().filter},
                        [this](const QString& path) {
                          run(QFile::encodeName(path).toStdString(),
                              [this](const std::string& said) { status_->setText(shown(said).trimmed()); });
                        });
    });
    show_preview();
  }

 private:
  [[nodiscard]] const Format& format() const {
    return kFormats.at(static_cast<std::size_t>(formats_->currentIndex()));
  }

  void run(const std::string& output, const std::function<void(const std::string&)>& on_success) {
    const auto show_result = [this, on_success, number = ++exports_](const GtuneResult& result) {
      if (number != exports_) return;
      status_->setText(shown(result.errors).trimmed());
      if (result.succeeded) on_success(result.output);
    };
    const std::vector<std::string> arguments{
        "export", "--db=" + database_, "--format", format().flag, "--output=" + output, "--", family_};
    status_->setText("Exporting…");
    exporter_ = std::jthread{[this, show_result, arguments](const std::stop_token& stop) {
      const auto deliver = [show_result, result = run_gtune(arguments, stop)] { show_result(result); };
      QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
    }};
  }

  void show_preview() {
    preview_->clear();
    save_->setEnabled(false);
    run("-", [this](const std::string& text) {
      preview_->setPlainText(QString::fromStdString(text.substr(0, CapturedText::kMostBytes)) +
                             (text.size() > CapturedText::kMostBytes ? "\n… the file continues" : ""));
      save_->setEnabled(true);
    });
  }

  std::string database_;
  std::string family_;
  QComboBox* formats_ = new QComboBox;
  QPlainTextEdit* preview_ = new QPlainTextEdit;
  QLabel* status_ = plain_label("");
  QPushButton* save_ = new QPushButton{"&Save…"};
  int exports_ = 0;
  std::jthread exporter_;  ///< Replacing or destroying it cancels its export.
};

}  // namespace

void open_export_dialog(QWidget& parent, const std::filesystem::path& database, const std::string& family) {
  (new ExportDialog{parent, database, family})->open();
}

}  // namespace gtune::viewer
