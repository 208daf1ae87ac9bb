#pragma once

#include <QString>

#include "viewer/models/results.hpp"

namespace gtune::viewer {

struct Report {
  QString html;
  std::vector<RunId> runs;
};

/// One self-contained page on the run that `subject` asks for, or with none on the latest of each GPU and
/// family. Throws InputError.
Report make_report(Results& results, const std::optional<Request>& subject);

}  // namespace gtune::viewer
