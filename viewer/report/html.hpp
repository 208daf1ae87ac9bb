// Tables and findings as the HTML that both a browser and Qt's text widgets understand. All text is escaped.
#pragma once

#include <QString>

#include "viewer/models/content.hpp"

namespace gtune::viewer {

QString html_of(const TextTable& table);
QString html_of(const FindingCard& card);
QString html_of(const std::vector<TextTable>& tables);

}  // namespace gtune::viewer
