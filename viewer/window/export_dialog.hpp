#pragma once

#include <QString>
#include <QWidget>

namespace gtune::viewer {

/// Opens a dialog that previews what `gtune export` writes, and saves it. It does not block.
void open_export_dialog(QWidget& parent, const QString& gtune, const QString& database,
                        const QString& family);

}  // namespace gtune::viewer
