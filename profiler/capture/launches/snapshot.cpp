#include "profiler/capture/launches/snapshot.hpp"

#include <cstring>
#include <stdexcept>

#include "kernels/launch_list.hpp"
#include "profiler/capture/ask_driver.hpp"
#include "profiler/capture/code/cubin_symbols.hpp"

namespace gtune {
namespace {

using runtime::Texture;

template <typename... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  if (!ask_driver(name, arguments...))
    throw std::runtime_error{std::string{"the driver's "} + name + " failed"};
}

void download(std::string& to, std::uint64_t address) {
  call_driver("cuMemcpy", reinterpret_cast<CUdeviceptr>(to.data()), CUdeviceptr{address}, to.size());
}

/// Any aligned eight bytes may be a pointer or a texture object.
template <class Bytes>
std::vector<std::uint64_t> words_in(const Bytes& bytes) {
  std::vector<std::uint64_t> words(bytes.size() / sizeof(std::uint64_t));
  if (!words.empty()) std::memcpy(words.data(), bytes.data(), words.size() * sizeof(std::uint64_t));
  return words;
}

struct Span {
  CUdeviceptr begin = 0;
  std::size_t bytes = 0;

  [[nodiscard]] CUdeviceptr end() const { return begin + bytes; }
};

std::optional<Span> mapping_at(CUdeviceptr address) {
  Span span;
  if (!ask_driver("cuMemGetAddressRange_v2", &span.begin, &span.bytes, address)) return std::nullopt;
  return span;
}

std::optional<Span> allocation_at(CUdeviceptr address) {
  Span range;
  unsigned type = 0;
  std::array keys{CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE,
                  CU_POINTER_ATTRIBUTE_MEMORY_TYPE};
  std::array<void*, keys.size()> answers{&range.begin, &range.bytes, &type};
  if (!ask_driver("cuPointerGetAttributes", unsigned{keys.size()}, keys.data(), answers.data(), address) ||
      type == 0 || address - range.begin >= range.bytes)
    return std::nullopt;
  // With cuMemMap the range is the whole reservation, and an array may span several of its mapped pieces.
  Span run = mapping_at(address).value_or(range);
  if (run.bytes >= range.bytes) return range;
  for (std::optional<Span> piece; run.begin > range.begin && (piece = mapping_at(run.begin - 1));)
    run = {piece->begin, run.end() - piece->begin};
  for (std::optional<Span> piece; run.end() < range.end() && (piece = mapping_at(run.end()));)
    run.bytes = piece->end() - run.begin;
  return run;
}

/// False for a format that has no plain channels.
bool set_format(Texture& texture, CUarray_format format, unsigned channels) {
  using enum Texture::Format;
  static constexpr std::array<std::tuple<CUarray_format, Texture::Format, int>, 8> kFormats{
      {{CU_AD_FORMAT_UNSIGNED_INT8, kUnsigned, 1},
       {CU_AD_FORMAT_UNSIGNED_INT16, kUnsigned, 2},
       {CU_AD_FORMAT_UNSIGNED_INT32, kUnsigned, 4},
       {CU_AD_FORMAT_SIGNED_INT8, kSigned, 1},
       {CU_AD_FORMAT_SIGNED_INT16, kSigned, 2},
       {CU_AD_FORMAT_SIGNED_INT32, kSigned, 4},
       {CU_AD_FORMAT_HALF, kFloat, 2},
       {CU_AD_FORMAT_FLOAT, kFloat, 4}}};
  texture.channels = static_cast<int>(channels);
  for (const auto& [known, kind, bytes] : kFormats) {
    if (known != format) continue;
    texture.format = kind;
    texture.channel_bytes = bytes;
    return true;
  }
  return false;
}

/// Sets the format and the lengths, and the source of `copy`. False for a kind that a spec cannot give.
bool describe_texels(const CUDA_RESOURCE_DESC& resource, Texture& texture, CUDA_MEMCPY3D& copy) {
  if (resource.resType == CU_RESOURCE_TYPE_ARRAY) {
    CUDA_ARRAY3D_DESCRIPTOR array{};
    call_driver("cuArray3DGetDescriptor_v2", &array, resource.res.array.hArray);
    if ((array.Flags & (CUDA_ARRAY3D_LAYERED | CUDA_ARRAY3D_CUBEMAP)) != 0 ||
        !set_format(texture, array.Format, array.NumChannels))
      return false;
    texture.is_array = true;
    std::tie(texture.width, texture.height, texture.depth) =
        std::tuple{array.Width, array.Height, array.Depth};
    texture.pitch = texture.row_bytes();
    copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.srcArray = resource.res.array.hArray;
    return true;
  }
  copy.srcMemoryType = CU_MEMORYTYPE_UNIFIED;
  if (resource.resType == CU_RESOURCE_TYPE_PITCH2D) {
    const auto& rows = resource.res.pitch2D;
    std::tie(texture.width, texture.height, texture.pitch) =
        std::tuple{rows.width, rows.height, rows.pitchInBytes};
    copy.srcDevice = rows.devPtr;
    copy.srcPitch = rows.pitchInBytes;
    copy.srcHeight = rows.height;
    return set_format(texture, rows.format, rows.numChannels);
  }
  const auto& flat = resource.res.linear;
  if (resource.resType != CU_RESOURCE_TYPE_LINEAR || !set_format(texture, flat.format, flat.numChannels))
    return false;
  texture.width = flat.sizeInBytes / static_cast<std::size_t>(texture.channels * texture.channel_bytes);
  texture.pitch = texture.row_bytes();
  copy.srcDevice = flat.devPtr;
  return true;
}

/// Leaves out the settings that CUDA ignores. False if the axes have different address modes.
bool describe_sampling(const CUDA_TEXTURE_DESC& sampling, Texture& texture) {
  texture.reads_normalized = (sampling.flags & CU_TRSF_READ_AS_INTEGER) == 0 &&
                             texture.format != Texture::Format::kFloat && texture.channel_bytes <= 2;
  if (!texture.is_array && texture.height == 0) return true;
  texture.is_filtered = sampling.filterMode == CU_TR_FILTER_MODE_LINEAR;
  texture.has_normalized_coordinates = (sampling.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0;
  const auto mode_of = [&](std::size_t axis) {
    const auto mode = static_cast<Texture::Address>(std::span{sampling.addressMode}[axis]);
    return texture.has_normalized_coordinates || mode == Texture::Address::kBorder ? mode
                                                                                   : Texture::Address::kClamp;
  };
  texture.address = mode_of(0);
  return (texture.height == 0 || mode_of(1) == texture.address) &&
         (texture.depth == 0 || mode_of(2) == texture.address);
}

runtime::Geometry geometry_of(const LaunchCall& call) {
  const auto extent = [](const std::array<std::int64_t, 3>& sides) {
    return runtime::Extent{static_cast<unsigned>(sides[0]), static_cast<unsigned>(sides[1]),
                           static_cast<unsigned>(sides[2])};
  };
  runtime::Geometry geometry{extent(call.shape.grid), extent(call.shape.block), call.shared_bytes,
                             call.is_cooperative};
  for (const CUlaunchAttribute& attribute : call.attributes) {
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
      geometry.is_cooperative = attribute.value.cooperative != 0;
    if (const auto& [x, y, z] = attribute.value.clusterDim;
        attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION && x != 0)
      geometry.cluster = {x, y, z};
  }
  return geometry;
}

}  // namespace

CUfunction function_of(const LaunchCall& call) {
  CUfunction function = call.function;
  CUmodule code = nullptr;
  if (!ask_driver("cuFuncGetModule", &code, function))
    call_driver("cuKernelGetFunction", &function, reinterpret_cast<CUkernel>(call.function));
  return function;
}

Snapshot::Snapshot(const LaunchCall& call, std::string symbol, std::string cubin,
                   const LiveTextures& textures, std::int64_t most_bytes)
    : cubin_{std::move(cubin)},
      most_bytes_{static_cast<std::uint64_t>(most_bytes)},
      launch_{.symbol = std::move(symbol), .geometry = geometry_of(call)} {
  call_driver("cuCtxSynchronize");
  CUfunction function = function_of(call);
  read_arguments(call, function);
  for (const std::vector<std::uint8_t>& argument : launch_.arguments) {
    for (const std::uint64_t word : words_in(argument)) {
      if (const auto texture = textures.find(word); texture != textures.end())
        add_texture(word, texture->second);
      if (!add_allocation_at(word)) add_allocation_at(word + kMostBytesBeforeAllocation);
    }
  }
  follow_tables();
  add_variables(function);
}

void Snapshot::read_arguments(const LaunchCall& call, CUfunction function) {
  const std::uint8_t* packed = nullptr;
  for (void** entry = call.extra; entry != nullptr && *entry != CU_LAUNCH_PARAM_END; entry += 2) {
    if (*entry == CU_LAUNCH_PARAM_BUFFER_POINTER) packed = static_cast<const std::uint8_t*>(entry[1]);
  }
  std::size_t offset = 0;
  std::size_t bytes = 0;
  for (std::size_t i = 0; ask_driver("cuFuncGetParamInfo", function, i, &offset, &bytes); ++i) {
    if (call.arguments == nullptr && packed == nullptr)
      throw std::runtime_error{"its launch has no arguments"};
    const std::uint8_t* start =
        call.arguments != nullptr ? static_cast<const std::uint8_t*>(call.arguments[i]) : packed + offset;
    launch_.arguments.emplace_back(start, start + bytes);
  }
}

std::string& Snapshot::add(Region region) {
  bytes_ += region.bytes;
  if (bytes_ > most_bytes_) {
    constexpr std::uint64_t kMegabyte = 1'000'000;
    throw std::runtime_error{"it reaches at least " + std::to_string((bytes_ + kMegabyte - 1) / kMegabyte) +
                             " MB of memory; raise --max-memory, or give the program a smaller problem"};
  }
  before_.emplace_back(region.bytes, '\0');
  launch_.regions.push_back(std::move(region));
  return before_.back();
}

bool Snapshot::add_allocation_at(std::uint64_t word) {
  const auto holds_word = [&](const Region& region) {
    return region.kind == Region::Kind::kAllocation && word - region.address < region.bytes;
  };
  if (std::ranges::any_of(launch_.regions, holds_word)) return true;
  const std::optional<Span> span = allocation_at(word);
  if (span) download(add({.address = span->begin, .bytes = span->bytes}), span->begin);
  return span.has_value();
}

/// Only the leading words of a small allocation are followed, since numbers fill most memory.
void Snapshot::follow_tables() {
  const std::size_t passed = launch_.regions.size();
  for (std::size_t i = 0; i < passed; ++i) {
    if (launch_.regions[i].kind != Region::Kind::kAllocation ||
        before_[i].size() > kMostTablePointers * sizeof(void*))
      continue;
    for (const std::uint64_t word : words_in(before_[i])) {
      if (word != 0 && !add_allocation_at(word)) break;
    }
  }
}

void Snapshot::add_variables(CUfunction function) {
  CUmodule code = nullptr;
  call_driver("cuFuncGetModule", &code, function);
  for (const CubinSymbol& symbol : symbols_of_cubin(cubin_)) {
    Span span;
    if (symbol.is_function ||
        !ask_driver("cuModuleGetGlobal_v2", &span.begin, &span.bytes, code, symbol.name.c_str()))
      continue;
    download(add({Region::Kind::kVariable, span.begin, span.bytes, symbol.name}), span.begin);
  }
}

void Snapshot::add_texture(CUtexObject handle, const TextureDescription& description) {
  Region region{Region::Kind::kTexture, handle};
  Texture& texture = region.texture;
  CUDA_MEMCPY3D copy{};
  if (!describe_texels(description.resource, texture, copy)) {
    region.obstacle = "is layered, a cubemap, mipmapped or compressed";
  } else if (!describe_sampling(description.sampling, texture)) {
    region.obstacle = "has different address modes on its axes";
  }
  if (!region.obstacle.empty()) return static_cast<void>(add(region));
  copy.WidthInBytes = texture.row_bytes();
  copy.dstPitch = texture.pitch;
  copy.Height = copy.dstHeight = std::max<std::size_t>(texture.height, 1);
  copy.Depth = std::max<std::size_t>(texture.depth, 1);
  region.bytes = copy.dstPitch * copy.Height * copy.Depth;
  std::string& texels = add(region);
  if (description.resource.resType == CU_RESOURCE_TYPE_LINEAR) return download(texels, copy.srcDevice);
  copy.dstMemoryType = CU_MEMORYTYPE_HOST;
  copy.dstHost = texels.data();
  call_driver("cuMemcpy3D_v2", static_cast<const CUDA_MEMCPY3D*>(&copy));
}

void Snapshot::finish(const LaunchFolder& folder) {
  if (!ask_driver("cuCtxSynchronize")) throw std::runtime_error{"it faults in the program itself"};
  std::string after;
  for (std::size_t i = 0; i < before_.size(); ++i) {
    Region& region = launch_.regions[i];
    if (region.kind == Region::Kind::kTexture) continue;
    after.resize(region.bytes);
    download(after, region.address);
    region.changed_words = changed_pieces(before_[i], after, sizeof(std::uint32_t));
    if (region.is_changed()) write_private_file(folder.after(i), after);
  }
  if (std::ranges::none_of(launch_.regions, &Region::is_changed)) {
    throw std::runtime_error{
        "it changes no memory that its arguments reach, so an empty kernel would pass as well"};
  }
  for (std::size_t i = 0; i < before_.size(); ++i) write_private_file(folder.before(i), before_[i]);
  write_private_file(folder.cubin(), cubin_);
  folder.write(launch_);
}

}  // namespace gtune
