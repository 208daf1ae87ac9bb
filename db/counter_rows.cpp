#include "db/json_column.hpp"
#include "db/rows.hpp"

namespace gtune {
namespace {

enum class ReportId : std::int64_t {};

constexpr const char* kShapeColumns =
    "grid_x, grid_y, grid_z, block_x, block_y, block_z, registers, local_bytes, shared_bytes";
auto shape_fields(auto& shape) {
  return std::tie(shape.grid[0], shape.grid[1], shape.grid[2], shape.block[0], shape.block[1], shape.block[2],
                  shape.registers, shape.local_bytes, shape.shared_bytes);
}

}  // namespace

ShapeId find_or_insert_shape(Connection& connection, const LaunchShape& shape) {
  return find_or_insert<ShapeId>(connection, "shapes", kShapeColumns, shape_fields(shape));
}

LaunchShape select_shape(Connection& connection, ShapeId id) {
  Query row = connection.query(std::string{"SELECT "} + kShapeColumns + " FROM shapes WHERE id = ?", id);
  if (!row.next_row()) throw DamagedRow{"a launch shape is missing"};
  LaunchShape shape;
  row.read(shape_fields(shape));
  return shape;
}

void replace_counters(Connection& connection, CounterOwner owner, const CounterReport& report) {
  connection.execute("DELETE FROM counter_reports WHERE trial_id = ? OR run_id = ?", owner.trial,
                     owner.profile);
  const auto id = connection.insert<ReportId>("INSERT INTO counter_reports (trial_id, run_id, unavailable)",
                                              owner.trial, owner.profile, report.unavailable);
  for (std::size_t position = 0; position < report.kernels.size(); ++position) {
    const KernelCounters& kernel = report.kernels[position];
    connection.insert("INSERT INTO counted_kernels (report_id, position, name, shape_id, code)", id, position,
                      kernel.name, find_or_insert_shape(connection, kernel.launch), json_text(kernel.code));
    for (const auto& [metric, value] : kernel.values) {
      connection.insert("INSERT INTO counters (report_id, kernel, metric, value)", id, position, metric,
                        value);
    }
  }
}

std::optional<CounterReport> select_counters(Connection& connection, CounterOwner owner) {
  Query row = connection.query("SELECT id, unavailable FROM counter_reports WHERE trial_id = ? OR run_id = ?",
                               owner.trial, owner.profile);
  if (!row.next_row()) return std::nullopt;
  const auto id = row.take<ReportId>();
  CounterReport report{.unavailable = row.take<std::string>()};

  Query kernels = connection.query(
      "SELECT name, shape_id, code, position FROM counted_kernels WHERE report_id = ? ORDER BY position", id);
  while (kernels.next_row()) {
    KernelCounters& kernel = report.kernels.emplace_back();
    kernels.read(kernel.name);
    kernel.launch = select_shape(connection, kernels.take<ShapeId>());
    from_column(kernels.take<std::string>(), kernel.code);
    Query values = connection.query("SELECT metric, value FROM counters WHERE (report_id, kernel) = (?, ?)",
                                    id, kernels.take<std::int64_t>());
    while (values.next_row()) values.read(kernel.values[values.take<std::string>()]);
  }
  return report;
}

}  // namespace gtune
