#pragma once

#include <QAbstractTableModel>

#include "viewer/models/content.hpp"

namespace gtune::viewer {

/// Shows a list that was sorted and filtered on the loader's thread.
class TrialModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  /// Resets the model only if the rows differ.
  void set_trials(TrialList trials);
  [[nodiscard]] TrialId trial_at(int row) const { return trials_.rows.at(static_cast<std::size_t>(row))->id; }
  [[nodiscard]] std::optional<int> row_of(TrialId trial) const;

  [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
  [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  TrialList trials_;
};

}  // namespace gtune::viewer
