#pragma once

#include <QString>

#include "viewer/models/content.hpp"
#include "viewer/models/results.hpp"

namespace gtune::viewer {

// Tables and findings as the HTML that both a browser and Qt's text widgets understand. All text is escaped.
QString html_of(const TextTable& table);
QString html_of(const FindingCard& card);
QString html_of(const std::vector<TextTable>& tables);

struct Report {
  QString html;
  std::vector<RunId> runs;
};

/// One self-contained page on the run that `subject` asks for, or with none on the latest of each GPU and
/// family. Throws InputError.
Report make_report(Results& results, const std::optional<Request>& subject);

}  // namespace gtune::viewer
