#include "tuner/frontends/spec/buffer_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <exception>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "tuner/frontends/spec/scope.hpp"
#include "tuner/frontends/spec/spec_file.hpp"
#include "tuner/frontends/spec/types.hpp"
#include "tuner/images/formats.hpp"
#include "tuner/images/npy_header.hpp"

namespace gtune::spec {
namespace {

using expression::Fault;

constexpr std::size_t kLargestElementBytes = element_bytes(ElementType::kC128);

/// One element stands for all if they are equal.
Bytes by_expression(const Expression& fill, ElementType type, Frame frame, std::int64_t count) {
  const bool varies = std::ranges::count(fill.reads(), slot::kIndex) > 0;
  const std::int64_t distinct = varies ? count : 1;
  Bytes data(static_cast<std::size_t>(distinct) * element_bytes(type));
  std::int64_t first_failure = distinct;
#pragma omp parallel for firstprivate(frame) reduction(min : first_failure)
  for (std::int64_t i = 0; i < distinct; ++i) {
    if (first_failure < i) continue;
    frame.values[slot::kIndex] = i;
    try {
      store(evaluate(fill.tree(), frame), type, &data[static_cast<std::size_t>(i) * element_bytes(type)]);
    } catch (const Fault&) {
      first_failure = i;
    }
  }
  // No exception may leave the threads, so the first is met again.
  try {
    frame.values[slot::kIndex] = first_failure;
    if (first_failure < distinct) store(evaluate(fill.tree(), frame), type, data.data());
  } catch (const Fault& fault) {
    fill.refuse(fmt::format("{}, at i = {}", fault.what(), first_failure));
  }
  return data;
}

ElementType type_of_npy(std::string_view descr) {
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  for (const int bytes : {1, 2, 4, 8, 16}) {
    for (const char kind : {'u', 'i', 'f', 'c'}) {
      const auto type = type_named(fmt::format("{}{}", kind, 8 * bytes));
      if (type && code == fmt::format("{}{}", kind, bytes)) return *type;
    }
  }
  if (code == "b1") return ElementType::kBool;
  throw ImageError{fmt::format("its dtype, '{:.20}', is no plain number", descr)};
}

/// Where the element that comes `index`th in C's order lies in Fortran's.
std::size_t fortran_place(const std::vector<std::int64_t>& shape, std::size_t index) {
  std::size_t place = 0;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const auto extent = static_cast<std::size_t>(shape[axis]);
    place = place * extent + index % extent;
    index /= extent;
  }
  return place;
}

Bytes from_npy(std::string_view bytes, ElementType type, std::size_t count) {
  const NpyHeader header = take_npy_header(bytes);
  const ElementType stored = type_of_npy(header.descr);
  double present = 1;
  for (const std::int64_t extent : header.shape) present *= static_cast<double>(extent);
  if (present != static_cast<double>(count))
    throw ImageError{fmt::format("it has {} elements, not {}", present, count)};
  const std::size_t size = element_bytes(stored);
  if (bytes.size() != count * size) throw ImageError{"its length is not that of its shape"};

  if (is_complex(stored) && !is_complex(type)) throw ImageError{"it is complex, and the buffer is not"};

  const std::size_t part = element_bytes(scalar_type(stored));
  Bytes data(count * element_bytes(type));
  for (std::size_t i = 0; i < count; ++i) {
    std::array<std::byte, kLargestElementBytes> element{};
    std::memcpy(element.data(), &bytes[(header.fortran_order ? fortran_place(header.shape, i) : i) * size],
                size);
    for (std::size_t at = 0; header.descr.starts_with('>') && at < size; at += part)
      std::reverse(&element.at(at), &element.at(at) + part);
    std::byte* to = &data[i * element_bytes(type)];
    if (stored == type) {
      std::memcpy(to, element.data(), size);
      continue;
    }
    const double value = element_at(element.data(), stored, 0);
    if (is_integer(type) && value != std::floor(value))
      throw Fault{fmt::format("{} is not an integer", value)};
    store(value, type, to);
    if (is_complex(stored)) set_element(to, type, 1, element_at(element.data(), stored, 1));
  }
  return data;
}

Range range_of(const Buffer& buffer, const RandomFill& fill, Frame& frame, bool is_bool) {
  const ElementType type = type_in(buffer.type, frame);
  if (!fill.range) return {0, is_bool ? 2.0 : type == ElementType::kU8 ? 256 : is_integer(type) ? 100 : 1};
  try {
    const Range range{fill.range->first(frame).number(), fill.range->second(frame).number()};
    if (!(range.low < range.high)) throw Fault{"the range is empty"};
    std::array<std::byte, kLargestElementBytes> room{};
    for (const double end : {std::floor(range.low), std::ceil(range.high) - 1}) store(end, type, room.data());
    return range;
  } catch (const Fault& fault) {
    fill.range->second.refuse(fault.what());
  }
}

/// For a fill that is not random.
Bytes contents_of(const Buffer& buffer, const Fill& fill, Frame& frame) {
  const ElementType type = type_in(buffer.type, frame);
  const std::int64_t count = elements_of(buffer, frame);
  if (const auto* rule = std::get_if<Expression>(&fill)) return by_expression(*rule, type, frame, count);
  try {
    return read_elements(std::get<std::filesystem::path>(fill), type, count);
  } catch (const InputError& error) {
    refuse(buffer.origin, error.what());
  }
}

}  // namespace

Bytes read_elements(const std::filesystem::path& file, ElementType type, std::int64_t count) {
  constexpr std::uint64_t kLongestHeader = 1U << 16U;
  const auto elements = static_cast<std::size_t>(count);
  const std::string bytes = read_file(file, elements * kLargestElementBytes + kLongestHeader);
  try {
    if (bytes.starts_with(kNpyMagic) || lower_case_extension(file) == ".npy")
      return from_npy(bytes, type, elements);
  } catch (const std::runtime_error& error) {
    throw InputError{fmt::format("cannot read '{}': {}", file.string(), error.what())};
  }
  if (bytes.size() != elements * element_bytes(type)) {
    throw InputError{fmt::format("cannot read '{}': it has {} bytes, and {} raw elements of {} take {}",
                                 file.string(), bytes.size(), count, short_name_of(type),
                                 elements * element_bytes(type))};
  }
  const auto raw = std::as_bytes(std::span{bytes});
  return {raw.begin(), raw.end()};
}

std::vector<TestBuffer> test_buffers_of(const Spec& spec, Frame frame, const std::set<std::string>& bools,
                                        UserFamily::Recordings recordings) {
  const bool with_recordings = recordings == UserFamily::Recordings::kWith;
  std::vector<TestBuffer> buffers;
  for (const Buffer& buffer : spec.buffers) {
    if (buffer.role == BufferRole::kScratch) continue;
    const ElementType type = type_in(buffer.type, frame);
    TestBuffer& test = buffers.emplace_back(
        TestBuffer{.name = buffer.name,
                   .origin = buffer.origin,
                   .role = buffer.role,
                   .type = scalar_type(type),
                   .count = elements_of(buffer, frame) * (is_complex(type) ? 2 : 1),
                   .is_recorded = std::holds_alternative<std::filesystem::path>(buffer.fill),
                   .tolerance = buffer.tolerance,
                   .absolute_tolerance = buffer.absolute_tolerance});
    if (buffer.answer && with_recordings) test.answer = contents_of(buffer, *buffer.answer, frame);
    if (buffer.role == BufferRole::kOut) continue;
    if (const auto* random = std::get_if<RandomFill>(&buffer.fill)) {
      test.range =
          range_of(buffer, *random, frame, type == ElementType::kBool || bools.contains(buffer.name));
      test.is_range_given = random->range.has_value();
    } else if (with_recordings || !test.is_recorded) {
      test.contents = contents_of(buffer, buffer.fill, frame);
    }
  }
  return buffers;
}

}  // namespace gtune::spec
