#pragma once

#include <QString>
#include <string_view>

#include "viewer/models/content.hpp"

namespace gtune::viewer {

/// For showing. Control characters but the line feed become spaces, since XML cannot hold them.
inline QString shown(std::string_view text) {
  QString result = QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
  for (QChar& character : result) {
    if ((character.category() == QChar::Other_Control && character != '\n') || character.isNonCharacter())
      character = ' ';
  }
  return result;
}

/// As HTML that shows just this text.
inline QString escaped(std::string_view text) { return shown(text).toHtmlEscaped().replace('\n', "<br>"); }

/// Qt guesses whether a tooltip is HTML, so the text is always passed as escaped HTML.
inline QString as_tip(std::string_view text) {
  return text.empty() ? QString{} : "<p>" + escaped(text) + "</p>";
}

inline QString title_of(Page page) {
  QString title = shown(name(page));
  title.front() = title.front().toUpper();
  return title;
}

}  // namespace gtune::viewer
