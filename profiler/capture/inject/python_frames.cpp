#include "profiler/capture/inject/python_frames.hpp"

#include <dlfcn.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>

#include "common/text.hpp"

namespace gtune {

/// Offsets in CPython's structs on 64-bit machines, which stay the same within a minor version.
struct PythonFrames::Layout {
  const char* version;
  std::size_t frame;                            ///< In the thread's state.
  std::optional<std::size_t> frame_in_c_frame;  ///< Set if `frame` leads to a C frame first.
  std::size_t code, caller, instruction;        ///< In a frame.
  std::size_t file, first_line, line_table;     ///< In a code object. The name follows the file.
  std::size_t bytecode;                         ///< In a code object; 0 if `instruction` is an index.
  std::size_t ascii_text, wide_text;            ///< In a string.
};

namespace {

using Address = std::uintptr_t;
using Layout = PythonFrames::Layout;

constexpr std::array kLayouts{Layout{"3.10.", 24, {}, 32, 24, 96, 104, 40, 120, 0, 48, 72},
                              Layout{"3.11.", 56, 8, 32, 48, 56, 112, 72, 136, 184, 48, 72},
                              Layout{"3.12.", 56, 0, 0, 8, 56, 112, 68, 136, 192, 40, 56},
                              Layout{"3.13.", 72, {}, 0, 8, 56, 112, 68, 136, 200, 40, 56},
                              Layout{"3.14.", 72, {}, 0, 8, 56, 112, 68, 136, 208, 40, 56}};
constexpr std::size_t kType = 8;
constexpr std::size_t kLength = 16;
constexpr std::size_t kContents = 32;  ///< The data of bytes, and the flags of a string.
constexpr int kDeepestStack = 128;

// NOLINTBEGIN(performance-no-int-to-ptr): the interpreter's structs have no declarations here.
void copy_own(void* to, Address from, std::size_t bytes) {
  std::memcpy(to, reinterpret_cast<void*>(from), bytes);
}

/// What cannot be read stays as it is.
void copy_other(void* to, Address from, std::size_t bytes) {
  const iovec target{to, bytes};
  const iovec source{reinterpret_cast<void*>(from), bytes};
  process_vm_readv(getpid(), &target, 1, &source, 1, 0);
}
// NOLINTEND(performance-no-int-to-ptr)

/// The table has pairs of bytes: a length of bytecode, and a change of the line.
int lines_before_in_pairs(std::string_view table, std::size_t offset) {
  constexpr int kNoLine = -128;
  int lines = 0;
  for (std::size_t at = 0, end = 0; at + 1 < table.size() && end <= offset; at += 2) {
    end += static_cast<unsigned char>(table[at]);
    const auto change = static_cast<std::int8_t>(table[at + 1]);
    lines += change == kNoLine ? 0 : change;
  }
  return lines;
}

/// Each entry begins with a byte that has its top bit set, a form, and a length in instructions.
int lines_before_in_entries(std::string_view table, std::size_t offset) {
  int lines = 0;
  for (std::size_t at = 0, end = 0; at < table.size() && end <= offset; ++at) {
    const auto first = static_cast<unsigned char>(table[at]);
    if (first < 128) continue;
    end += std::size_t{2} * (first % 8 + 1);
    const int form = first / 8 % 16;
    if (form == 11 || form == 12) lines += form - 10;
    if (form != 13 && form != 14) continue;
    // The change comes in groups of six bits, with its sign in the lowest bit.
    int change = 0;
    for (int shift = 0; at + 1 < table.size() && shift < 30; shift += 6) {
      const auto group = static_cast<unsigned char>(table[++at]);
      change |= group % 64 << shift;
      if (group < 64) break;
    }
    lines += change % 2 == 1 ? -(change / 2) : change / 2;
  }
  return lines;
}

void append_as_utf8(char32_t character, std::string& text) {
  const int more = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  constexpr std::array<char32_t, 4> kFirstBits{0, 0xc0, 0xe0, 0xf0};
  text += static_cast<char>(kFirstBits[more] | character >> (6 * more));
  for (int i = more; i-- > 0;) text += static_cast<char>(0x80 | (character >> (6 * i) & 0x3f));
}

bool is_generated(std::string_view file) {
  return (file.starts_with('<') && !contains_any(file, {"<stdin>", "<ipython-input"})) ||
         contains_any(file, {"/torchinductor_"});
}

bool is_users(std::string_view file) {
  return !is_generated(file) &&
         !contains_any(file, {"/site-packages/", "/dist-packages/", "/lib/python3.", "/lib64/python3."});
}

template <void (*Copy)(void*, Address, std::size_t)>
struct Reader {
  template <class Value = Address>
  static Value at(Address address) {
    Value value{};
    Copy(static_cast<void*>(&value), address, sizeof value);
    return value;
  }

  static std::string bytes_at(Address address, std::size_t count) {
    constexpr std::size_t kMostBytes = 1 << 20;
    std::string bytes(std::min(count, kMostBytes), '\0');
    Copy(bytes.data(), address, bytes.size());
    return bytes;
  }

  [[nodiscard]] Address innermost(PythonThread thread) const {
    const Address frame = at(static_cast<Address>(thread) + layout.frame);
    return layout.frame_in_c_frame && frame != 0 ? at(frame + *layout.frame_in_c_frame) : frame;
  }

  /// The lowest bits may be a tag.
  [[nodiscard]] Address code_of(Address frame) const { return at(frame + layout.code) & ~Address{3}; }

  /// In bytes, from the start of the bytecode.
  [[nodiscard]] std::size_t offset_in(Address frame) const {
    if (layout.bytecode == 0) return std::size_t{2} * std::max(0, at<int>(frame + layout.instruction));
    const Address start = code_of(frame) + layout.bytecode;
    return std::max(at(frame + layout.instruction), start) - start;
  }

  [[nodiscard]] std::string text_at(Address string) const {
    const auto flags = at<std::uint8_t>(string + kContents);
    const std::size_t width = flags / 4 % 8;
    const std::size_t length = at(string + kLength);
    const bool is_compact = (flags & 0x20) != 0;
    if (!is_compact || length > PATH_MAX || width == 0 || width > sizeof(char32_t)) return "";
    if ((flags & 0x40) != 0) return bytes_at(string + layout.ascii_text, length);
    const std::string units = bytes_at(string + layout.wide_text, length * width);
    std::string text;
    for (std::size_t i = 0; i < length; ++i) {
      char32_t character = 0;
      std::memcpy(&character, &units[i * width], width);
      append_as_utf8(character, text);
    }
    return text;
  }

  [[nodiscard]] int line_of(Address frame) const {
    const Address code = code_of(frame);
    const Address bytes = at(code + layout.line_table);
    const auto lines_before = layout.bytecode == 0 ? lines_before_in_pairs : lines_before_in_entries;
    return at<int>(code + layout.first_line) +
           lines_before(bytes_at(bytes + kContents, at(bytes + kLength)), offset_in(frame));
  }

  /// A program that lies wholly in packages gets its innermost frame outside the frameworks.
  [[nodiscard]] PythonCall call_of(PythonThread thread, Address code_type) const {
    PythonCall found;
    PythonFunction callee;
    Address frame = innermost(thread);
    for (int depth = 0; frame != 0 && depth < kDeepestStack; ++depth, frame = at(frame + layout.caller)) {
      const Address code = code_of(frame);
      if (code == 0 || at(code + kType) != code_type) continue;
      PythonFunction function{text_at(at(code + layout.file)),
                              text_at(at(code + layout.file + sizeof(Address)))};
      const bool is_fallback = found.line == 0 && (function.file == "<string>" ||
                                                   (contains_any(function.file, {"-packages/"}) &&
                                                    framework_of_file(function.file) == Framework::kNone));
      if (!function.file.empty() && (is_fallback || is_users(function.file))) {
        found = {function, line_of(frame), callee};
        if (is_users(function.file)) break;
      }
      if (!is_generated(function.file)) callee = std::move(function);
    }
    found.is_loading_data = found.line > 0 && is_called_by_data_loader(frame, code_type);
    return found;
  }

  [[nodiscard]] bool is_called_by_data_loader(Address frame, Address code_type) const {
    constexpr int kDeepestDataset = 12;
    for (int depth = 0; frame != 0 && depth < kDeepestDataset; ++depth, frame = at(frame + layout.caller)) {
      const Address code = code_of(frame);
      if (code != 0 && at(code + kType) == code_type &&
          contains_any(text_at(at(code + layout.file)), {"/torch/utils/data/"}))
        return true;
    }
    return false;
  }

  const Layout& layout;
};

}  // namespace

std::optional<PythonFrames> PythonFrames::find() {
  const auto version = reinterpret_cast<const char* (*)()>(dlsym(RTLD_DEFAULT, "Py_GetVersion"));
  const auto code_type = reinterpret_cast<Address>(dlsym(RTLD_DEFAULT, "PyCode_Type"));
  // A build without the lock, or one that lists its objects, has its types elsewhere in them.
  if (version == nullptr || code_type == 0 ||
      Reader<copy_own>::at<void*>(code_type + kType) != dlsym(RTLD_DEFAULT, "PyType_Type"))
    return std::nullopt;
  const auto* layout = std::ranges::find_if(
      kLayouts, [&](const Layout& known) { return std::string_view{version()}.starts_with(known.version); });
  if (layout == kLayouts.end()) return std::nullopt;
  PythonFrames frames;
  frames.layout_ = layout;
  frames.thread_state_ = reinterpret_cast<void* (*)()>(dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState"));
  frames.is_finalizing_ = reinterpret_cast<int (*)()>(
      dlsym(RTLD_DEFAULT,
            layout->frame_in_c_frame || layout->bytecode == 0 ? "_Py_IsFinalizing" : "Py_IsFinalizing"));
  frames.code_type_ = code_type;
  return frames.thread_state_ != nullptr && frames.is_finalizing_ != nullptr ? std::optional{frames}
                                                                             : std::nullopt;
}

std::optional<PythonThread> PythonFrames::this_thread() const {
  // An ending interpreter frees the frames of threads that still run.
  if (is_finalizing_() != 0) return std::nullopt;
  const PythonThread thread{reinterpret_cast<Address>(thread_state_())};
  return thread != PythonThread{} && Reader<copy_own>{*layout_}.innermost(thread) != 0 ? std::optional{thread}
                                                                                       : std::nullopt;
}

std::uint64_t PythonFrames::position_of_own(PythonThread thread) const {
  using Own = Reader<copy_own>;
  const Own reader{*layout_};
  std::uint64_t position = 0;
  Address frame = reader.innermost(thread);
  for (int depth = 0; frame != 0 && depth < kDeepestStack;
       ++depth, frame = Own::at(frame + layout_->caller)) {
    const Address code = reader.code_of(frame);
    if (code == 0 || Own::at(code + kType) != code_type_) continue;
    // The address of code that has been freed may be used again, but hardly for the same file and line.
    position = mixed(position, code + (reader.offset_in(frame) << 44U));
    position = mixed(position, Own::at(code + layout_->file) + Own::at<unsigned>(code + layout_->first_line));
  }
  return position;
}

PythonCall PythonFrames::call_of_own(PythonThread thread) const {
  return Reader<copy_own>{*layout_}.call_of(thread, code_type_);
}

std::uint64_t PythonFrames::frame_of_other(PythonThread thread) const {
  return Reader<copy_other>{*layout_}.innermost(thread);
}

PythonCall PythonFrames::call_of_other(PythonThread thread) const {
  return Reader<copy_other>{*layout_}.call_of(thread, code_type_);
}

}  // namespace gtune
