#include "viewer/report/html.hpp"

#include "viewer/plots/text.hpp"

namespace gtune::viewer {

QString html_of(const TextTable& table) {
  QString html = table.title.empty() ? "" : "<h4>" + escaped(table.title) + "</h4>";
  const auto add_row = [&](const std::vector<std::string>& cells, const QString& tag) {
    html += "<tr>";
    for (std::size_t i = 0; i < cells.size(); ++i) {
      html += "<" + tag + (table.alignments.at(i) == 'r' ? " align=right class=number>" : " align=left>") +
              escaped(cells[i]) + "</" + tag + ">";
    }
    html += "</tr>\n";
  };
  html += "<table cellspacing=0>\n";
  if (!table.headings.empty()) add_row(table.headings, "th");
  for (const std::vector<std::string>& row : table.rows) add_row(row, "td");
  return html + "</table>\n";
}

QString html_of(const FindingCard& card) {
  QString html = "<p><b>" + escaped(name(card.id)) + "</b>" +
                 (card.speedup.empty() ? "" : ": " + escaped(card.speedup)) + "<br>" + escaped(card.claim) +
                 "<br><b>Change:</b> " + escaped(card.advice);
  if (!card.place.empty()) html += "<br><span class=quiet>Where: " + escaped(card.place) + "</span>";
  return html + "<br><span class=quiet>" + escaped(card.numbers) + "</span></p>\n";
}

QString html_of(const std::vector<TextTable>& tables) {
  QString html;
  for (const TextTable& table : tables) html += html_of(table);
  return html;
}

}  // namespace gtune::viewer
