#include "viewer/window/trial_model.hpp"

#include <algorithm>

#include "viewer/plots/text.hpp"

namespace gtune::viewer {
namespace {

QVariant alignment_of(TrialColumn column) {
  // Centring separates a number from the text that follows it.
  if (column == TrialColumn::kStatus || column == TrialColumn::kError)
    return static_cast<int>(Qt::AlignCenter);
  const bool is_number = column <= TrialColumn::kSpread;
  return static_cast<int>(Qt::AlignVCenter | (is_number ? Qt::AlignRight : Qt::AlignLeft));
}

}  // namespace

void TrialModel::set_trials(TrialList trials) {
  if (trials.index == trials_.index && trials.rows == trials_.rows) return;
  beginResetModel();
  trials_ = std::move(trials);
  endResetModel();
}

std::optional<int> TrialModel::row_of(TrialId trial) const {
  const auto found = std::ranges::find(trials_.rows, trial, &TrialBrief::id);
  return found == trials_.rows.end() ? std::nullopt
                                     : std::optional{static_cast<int>(found - trials_.rows.begin())};
}

int TrialModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(trials_.rows.size());
}

int TrialModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(names_of(TrialColumn{}).size());
}

QVariant TrialModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const auto column = static_cast<TrialColumn>(index.column());
  const auto row = static_cast<std::size_t>(index.row());
  if (role == Qt::DisplayRole) return shown(trials_.cell(row, column));
  if (role == Qt::ToolTipRole && column >= TrialColumn::kWorkload) return as_tip(trials_.cell(row, column));
  return role == Qt::TextAlignmentRole ? alignment_of(column) : QVariant{};
}

QVariant TrialModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section < 0 || section >= columnCount({})) return {};
  const auto column = static_cast<TrialColumn>(section);
  if (role == Qt::DisplayRole) return shown(name(column));
  return role == Qt::TextAlignmentRole ? alignment_of(column) : QVariant{};
}

}  // namespace gtune::viewer
