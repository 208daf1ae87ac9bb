#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include <filesystem>
#include <string>
#include <vector>

namespace gtune {

/// Runs one statement as another SQLite client would. Each row's columns are joined by '|'.
inline std::vector<std::string> sql_rows(const std::filesystem::path& file, const std::string& sql) {
  const SQLite::Database database{file.string(), SQLite::OPEN_READWRITE};
  SQLite::Statement statement{database, sql};
  std::vector<std::string> lines;
  while (statement.executeStep()) {
    std::string& line = lines.emplace_back();
    for (int i = 0; i < statement.getColumnCount(); ++i) {
      line += (i == 0 ? "" : "|") + std::string{statement.getColumn(i).getText("NULL")};
    }
  }
  return lines;
}

}  // namespace gtune
