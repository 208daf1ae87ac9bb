// Reads a recorded launch's arguments by their types, and turns the memory that they reach into buffers.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "kernels/elements.hpp"
#include "profiler/capture/code/cubin_symbols.hpp"
#include "profiler/capture/demangle.hpp"
#include "tuner/expression/spelling.hpp"
#include "tuner/frontends/source/data_type.hpp"
#include "tuner/frontends/spec/argument_layout.hpp"
#include "tuner/frontends/spec/capture/cpp_names.hpp"
#include "tuner/frontends/spec/capture/typed_kernel.hpp"
#include "tuner/frontends/spec/spec_writing.hpp"

namespace gtune::spec::capture {
namespace {

using source::Member;

constexpr std::size_t kWordBytes = sizeof(std::uint64_t);

std::uint64_t word_at(const void* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Memory that was never written may hold any byte, which is no bool.
std::optional<ElementType> stored_element_of(const source::Type& type) {
  const std::optional<ElementType> element = source::uniform_element_of(type);
  return element == ElementType::kBool ? ElementType::kU8 : element;
}

bool holds_pointers(const source::Type& type) {
  if (type.is_array()) return holds_pointers(type.target());
  if (!type.is_record()) return type.is_pointer();
  return std::ranges::any_of(type.fields(),
                             [](const source::Cursor& field) { return holds_pointers(field.type()); });
}

/// The literal gives the same bits.
std::string scalar_text(ElementType type, const std::uint8_t* bytes) {
  if (element_bytes(type) == kWordBytes && is_integer(type)) {
    const auto value = static_cast<std::int64_t>(word_at(bytes));
    // An expression has only signed integers, and no literal for the lowest.
    return value == INT64_MIN ? fmt::format("i64({} - 1)", value + 1)
                              : fmt::format("{}({})", value < 0 ? "i64" : short_name_of(type), value);
  }
  const double value = element_at(reinterpret_cast<const std::byte*>(bytes), type, 0);
  const std::string number = std::isnan(value)   ? "1e308 * 10 * 0"
                             : std::isinf(value) ? fmt::format("{}1e308 * 10", value < 0 ? "-" : "")
                             : value == 0 && std::signbit(value) ? "-0.0"
                             : type == ElementType::kF32         ? fmt::to_string(static_cast<float>(value))
                                                                 : fmt::to_string(value);
  return fmt::format("{}({})", short_name_of(type), number);
}

std::string texture_text(const std::string& buffer, const runtime::Texture& texture) {
  constexpr std::array kAddressModes{"wrap", "clamp", "mirror", "border"};
  std::string text = "{ texture = " + in_quotes(buffer);
  if (texture.channels > 1) text += fmt::format(", channels = {}", texture.channels);
  if (texture.is_filtered) text += R"(, filter = "linear")";
  if (texture.address != runtime::Texture::Address::kClamp)
    text += fmt::format(R"(, address = "{}")", kAddressModes.at(static_cast<std::size_t>(texture.address)));
  if (texture.has_normalized_coordinates) text += ", normalized_coordinates = true";
  if (texture.reads_normalized) text += R"(, read = "normalized")";
  return text + (texture.is_array ? ", array = true }" : " }");
}

ElementType element_of(const runtime::Texture& texture) {
  using enum ElementType;
  constexpr std::array<std::array<ElementType, 3>, 3> kByFormat{
      {{kI8, kI16, kI32}, {kU8, kU16, kU32}, {kU8, kF16, kF32}}};
  return kByFormat.at(static_cast<std::size_t>(texture.format))
      .at(static_cast<std::size_t>(texture.channel_bytes / 2));
}

class CallDescription {
 public:
  explicit CallDescription(const CallQuery& query)
      : folder_{query.recordings, query.wanted}, launch_{folder_.read().value()}, kernel_{query, launch_} {}

  CapturedCall describe() {
    if (!kernel_.is_defined()) return {};
    call_ = {.kernel = kernel_.name(), .signature = kernel_.signature()};
    add_variables();
    const CapturedCall without_arguments = call_;
    const std::set<std::string> variables = names_;
    // A buffer's type depends on every pointer into it, so the first pass only collects those.
    arguments();
    call_ = without_arguments;
    names_ = variables;
    buffers_.clear();
    is_settled_ = true;
    call_.arguments = arguments();
    require_changes_verified();
    return call_;
  }

 private:
  /// A pointer into an allocation.
  struct Use {
    std::optional<ElementType> element;
    bool may_write = false;
    std::int64_t offset_bytes = 0;
  };

  [[nodiscard]] std::string before(std::size_t region) const {
    return read_file(folder_.before(region), launch_.regions[region].bytes);
  }

  void require_changes_verified() const {
    for (std::size_t region = 0; region < launch_.regions.size(); ++region) {
      const Region& memory = launch_.regions[region];
      const auto verifies = [&](const CapturedBuffer& buffer) {
        return buffer.region == region && is_output(buffer.role);
      };
      // The device runtime changes state of its own, which C++ does not name.
      const bool is_runtimes = has_device_runtime_ && memory.kind == Region::Kind::kVariable &&
                               !memory.symbol.starts_with("_Z") && !kernel_.type_of_variable(region);
      if (!memory.is_changed() || is_runtimes || std::ranges::any_of(call_.buffers, verifies)) continue;
      if (memory.kind != Region::Kind::kVariable)
        throw InputError{"it changes memory that none of its pointers leads to"};
      throw InputError{fmt::format(
          "it changes the variable '{}', which holds pointers or has no name that a spec could give",
          plain_name(demangled(memory.symbol)))};
    }
    if (std::ranges::none_of(call_.buffers, is_output, &CapturedBuffer::role))
      throw InputError{"it changes no memory that a spec could verify"};
  }

  std::vector<std::string> arguments() {
    std::vector<std::string> texts;
    for (std::size_t i = 0; const source::Cursor& parameter : kernel_.parameters()) {
      const std::uint8_t* bytes = launch_.arguments[i++].data();
      const Member whole{parameter.name().empty() ? fmt::format("argument{}", i) : parameter.name(),
                         parameter.type()};
      // A parameter that is written as an array is a pointer.
      texts.push_back(whole.type.is_array() ? pointer(whole, word_at(bytes)) : argument(whole, bytes));
    }
    return texts;
  }

  std::string argument(const Member& part, const std::uint8_t* whole) {
    const std::uint8_t* bytes = whole + part.offset_bytes;
    if (part.type.is_pointer()) return pointer(part, word_at(bytes));
    if (part.type.is_named("cudaSurfaceObject_t"))
      throw InputError{"'" + part.name + "' is a surface object, which a spec cannot give"};
    if (part.type.is_named("cudaTextureObject_t")) {
      if (const auto region = region_at(Region::Kind::kTexture, word_at(bytes)))
        return texture(part.name, *region);
    }
    if (const auto element = source::element_type_of(part.type))
      return in_quotes(scalar_text(*element, bytes));
    const std::vector<Member> members = source::members_of(part);
    if (members.empty() || members.front().offset_bytes != part.offset_bytes) return words(part, bytes);
    std::vector<std::string> texts;
    for (const Member& member : members) texts.push_back(argument(member, whole));
    return array_of(texts);
  }

  /// Clang does not list the members of a union, or those that a template inherits, as PyTorch's accessors
  /// do.
  std::string words(const Member& part, const std::uint8_t* bytes) {
    using enum ElementType;
    const std::int64_t alignment = part.type.alignment();
    const ElementType word = alignment >= 8 ? kI64 : alignment == 4 ? kI32 : alignment == 2 ? kI16 : kU8;
    const auto region_of = [&](std::size_t at) {
      return word == kI64 ? region_at(Region::Kind::kAllocation, word_at(bytes + at)) : std::nullopt;
    };
    std::vector<std::size_t> starts;
    for (std::size_t at = 0; std::cmp_less(at, part.type.bytes()); at += element_bytes(word))
      starts.push_back(at);
    // Several pointers may have several types, and indices must not be compared as reals are.
    const auto pointers =
        std::ranges::count_if(starts, [&](std::size_t at) { return region_of(at).has_value(); });
    const auto element =
        pointers == 1 ? stored_element_of(part.type.first_template_argument()) : std::nullopt;
    std::vector<std::string> texts;
    for (const std::size_t at : starts) {
      const std::optional<std::size_t> region = region_of(at);
      texts.push_back(region ? pointer_into(*region, word_at(bytes + at), part.name, {element, true})
                             : in_quotes(scalar_text(word, bytes + at)));
    }
    call_.remarks.push_back(fmt::format("'{}' is given as words. Any pointer in it is taken to point to {}.",
                                        part.name, element ? cpp_name_of(*element) : "bytes"));
    return array_of(texts);
  }

  /// An address may also lie just past an allocation, or a little before it.
  [[nodiscard]] std::optional<std::size_t> region_at(Region::Kind kind, std::uint64_t address) const {
    std::optional<std::size_t> nearest;
    std::uint64_t least_gap = kind == Region::Kind::kAllocation ? kMostBytesBeforeAllocation : 0;
    for (std::size_t i = 0; i < launch_.regions.size(); ++i) {
      const Region& region = launch_.regions[i];
      if (region.kind != kind) continue;
      const std::uint64_t inside = kind == Region::Kind::kAllocation ? region.bytes : 1;
      if (address - region.address < inside) return i;
      const std::uint64_t gap = address == region.address + inside ? 1 : region.address - address;
      if (gap <= least_gap) std::tie(nearest, least_gap) = std::pair{i, gap};
    }
    return nearest;
  }

  std::string pointer(const Member& part, std::uint64_t address) {
    const std::optional<std::size_t> region = region_at(Region::Kind::kAllocation, address);
    if (!region) {
      if (address != 0) {
        call_.suspicion = "'" + part.name + "' points to no allocation of the program's";
        // An optional output would vanish, and the replay would not notice.
        if (!part.type.points_to_const())
          throw InputError{call_.suspicion + ", and the kernel may write through it"};
        call_.remarks.push_back(call_.suspicion + ", so it is nullptr here.");
      }
      return in_quotes("nullptr");
    }
    const source::Type target = part.type.target();
    if (target.is_pointer()) return table({part.name, target}, *region, offset_in(*region, address));
    if (holds_pointers(target))
      call_.suspicion = "'" + part.name + "' points to structs that hold pointers, which a spec cannot give";
    return pointer_into(*region, address, part.name,
                        {stored_element_of(target), !part.type.points_to_const()});
  }

  [[nodiscard]] std::int64_t offset_in(std::size_t region, std::uint64_t address) const {
    return static_cast<std::int64_t>(address - launch_.regions[region].address);
  }

  std::string pointer_into(std::size_t region, std::uint64_t address, const std::string& name, Use use) {
    use.offset_bytes = offset_in(region, address);
    if (!is_settled_) {
      uses_[region].push_back(use);
      return "";
    }
    const CapturedBuffer& buffer = buffer_for(region, name);
    const std::int64_t offset = use.offset_bytes / static_cast<std::int64_t>(element_bytes(buffer.type));
    const std::string text =
        offset == 0 ? buffer.name
                    : fmt::format("{} {} {}", buffer.name, offset < 0 ? '-' : '+', std::abs(offset));
    const bool differs =
        use.element && use.element != buffer.type && (is_real(*use.element) || is_real(buffer.type));
    return in_quotes(differs ? "cast(" + text + ")" : text);
  }

  std::string table(const Member& entry, std::size_t region, std::int64_t offset_bytes) {
    if (launch_.regions[region].is_changed() || entry.type.target().is_pointer() || offset_bytes < 0) {
      throw InputError{
          "'" + entry.name +
          "' is a table of pointers that is nested or that the kernel changes, which a spec cannot give"};
    }
    const std::string words = before(region);
    std::vector<std::string> entries;
    for (auto at = static_cast<std::size_t>(offset_bytes); at + kWordBytes <= words.size();
         at += kWordBytes) {
      const std::uint64_t address = word_at(&words[at]);
      if (address != 0 && !region_at(Region::Kind::kAllocation, address)) break;
      entries.push_back(pointer(entry, address));
    }
    if (entries.empty())
      throw InputError{"the table '" + entry.name + "' holds no pointers that were recorded"};
    return "{ pointers = " + array_of(entries) + " }";
  }

  /// An output has the type that the kernel writes. Mixed types are bytes, which must then be equal.
  [[nodiscard]] ElementType type_of_allocation(std::size_t region) const {
    const std::vector<Use>& uses = uses_.at(region);
    const bool by_writers =
        launch_.regions[region].is_changed() && std::ranges::any_of(uses, &Use::may_write);
    std::set<std::optional<ElementType>> types;
    for (const Use& use : uses) {
      if (use.may_write || !by_writers) types.insert(use.element);
    }
    const ElementType type = types.size() == 1 ? types.begin()->value_or(ElementType::kU8) : ElementType::kU8;
    const auto bytes = static_cast<std::int64_t>(element_bytes(type));
    const bool is_aligned =
        std::ranges::all_of(uses, [&](const Use& use) { return use.offset_bytes % bytes == 0; });
    return is_aligned && launch_.regions[region].bytes % element_bytes(type) == 0 ? type : ElementType::kU8;
  }

  /// An unchanged buffer may be an output that already held its answer. Trying an integer buffer without its
  /// contents could send the kernel astray, unless they were blank.
  [[nodiscard]] bool may_be_out(std::size_t region, ElementType type) const {
    const std::string old = before(region);
    if (is_integer(type) && old.find_first_not_of(old.front()) != std::string::npos) return false;
    if (!launch_.regions[region].is_changed()) return std::ranges::any_of(uses_.at(region), &Use::may_write);
    const std::size_t bytes = element_bytes(type);
    return 2 * bytes * changed_pieces(old, read_file(folder_.after(region), old.size()), bytes) >= old.size();
  }

  const CapturedBuffer& buffer_for(std::size_t region, const std::string& name) {
    const auto [entry, is_new] = buffers_.try_emplace(region, call_.buffers.size());
    if (!is_new) return call_.buffers[entry->second];
    const Region& memory = launch_.regions[region];
    const ElementType type = type_of_allocation(region);
    return call_.buffers.emplace_back(
        CapturedBuffer{.name = unique_name(name, names_),
                       .role = memory.is_changed() ? BufferRole::kInOut : BufferRole::kIn,
                       .type = type,
                       .shape = {memory.bytes / element_bytes(type)},
                       .region = region,
                       .may_be_out = may_be_out(region, type)});
  }

  std::string texture(const std::string& name, std::size_t region) {
    const Region& memory = launch_.regions[region];
    if (!memory.obstacle.empty())
      throw InputError{fmt::format("the texture '{}' {}, which a spec cannot give", name, memory.obstacle)};
    const runtime::Texture& texels = memory.texture;
    CapturedBuffer buffer{.name = unique_name(name, names_),
                          .type = element_of(texels),
                          .shape = {texels.width * static_cast<std::size_t>(texels.channels)},
                          .pitch = texels.pitch == texels.row_bytes() ? 0 : texels.pitch,
                          .region = region};
    for (const std::size_t length : {texels.height, texels.depth}) {
      if (length > 0) buffer.shape.push_back(length);
    }
    return texture_text(call_.buffers.emplace_back(std::move(buffer)).name, texels);
  }

  void add_variables() {
    const std::string cubin = read_or_empty(folder_.cubin());
    const std::vector<CubinSymbol> symbols = symbols_of_cubin(cubin);
    has_device_runtime_ = has_device_runtime(symbols);
    for (std::size_t region = 0; region < launch_.regions.size(); ++region) {
      const Region& memory = launch_.regions[region];
      if (memory.kind != Region::Kind::kVariable) continue;
      const auto symbol = std::ranges::find(symbols, memory.symbol, &CubinSymbol::name);
      add_variable(region, symbol != symbols.end() ? symbol->contents : "");
    }
  }

  void add_variable(std::size_t region, std::string_view initial) {
    const Region& memory = launch_.regions[region];
    const std::string name = plain_name(demangled(memory.symbol));
    const std::optional<source::Type> type = kernel_.type_of_variable(region);
    const bool has_pointers = type && holds_pointers(*type);
    if (!type) return;
    const ElementType element = stored_element_of(*type).value_or(ElementType::kU8);
    CapturedBuffer buffer{name,  BufferRole::kConstant, element, {memory.bytes / element_bytes(element)}, 0,
                          region};
    const std::string contents = before(region);
    const auto is_zeros = [](std::string_view bytes) {
      return bytes.find_first_not_of('\0') == std::string::npos;
    };
    buffer.is_zeros = is_zeros(contents) && is_zeros(initial);
    if (has_pointers && !buffer.is_zeros) {
      call_.pointer_variables.push_back(name);
      buffer.is_zeros = true;
    }
    names_.insert(name);
    if (buffer.is_zeros || contents != initial) call_.buffers.push_back(buffer);
    if (!memory.is_changed() || has_pointers) return;
    call_.buffers.push_back(
        {unique_name(name + "_result", names_), BufferRole::kOut, element, buffer.shape, 0, region, name});
  }

  LaunchFolder folder_;
  RecordedLaunch launch_;
  TypedKernel kernel_;
  CapturedCall call_;
  bool is_settled_ = false;
  bool has_device_runtime_ = false;
  std::map<std::size_t, std::vector<Use>> uses_;  ///< By region.
  std::map<std::size_t, std::size_t> buffers_;    ///< The position of each allocation's buffer, by region.
  std::set<std::string> names_{"nullptr"};
};

}  // namespace

CapturedCall describe_call(const CallQuery& query) { return CallDescription{query}.describe(); }

}  // namespace gtune::spec::capture
