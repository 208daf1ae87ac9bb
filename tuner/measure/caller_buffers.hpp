#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "kernels/family.hpp"

namespace gtune {

/// A batch's inputs and outputs as a caller would hold them, with guard bytes around each.
class CallerBuffers {
 public:
  using Allocator = std::function<std::shared_ptr<std::byte>(std::size_t bytes)>;

  CallerBuffers(const Signature& signature, std::int64_t items, const Allocator& allocate);

  [[nodiscard]] std::int64_t items() const { return items_; }
  [[nodiscard]] const std::vector<std::span<std::byte>>& inputs() const { return inputs_; }
  [[nodiscard]] const std::vector<std::span<std::byte>>& outputs() const { return outputs_; }
  [[nodiscard]] runtime::Buffers pointers() const;

 private:
  std::int64_t items_;
  std::vector<std::shared_ptr<std::byte>> memory_;
  std::vector<std::span<std::byte>> inputs_;
  std::vector<std::span<std::byte>> outputs_;
};

/// `with_guards` and `guards_of` take a buffer that has guard bytes around it.
std::span<std::byte> with_guards(std::span<std::byte> buffer);
std::array<std::span<std::byte>, 2> guards_of(std::span<std::byte> buffer);

/// Describes `inputs`, which are stored one after another, and one output. Resizes `output` to fit.
runtime::Buffers buffers_over(const runtime::Job& job, std::int64_t items, std::span<const std::byte> inputs,
                              Bytes& output);

/// Ordinary memory, as malloc gives it.
std::shared_ptr<std::byte> allocate_pageable(std::size_t bytes);

}  // namespace gtune
