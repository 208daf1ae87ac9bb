// What NVTX calls inside a program, through NVTX_INJECTION64_PATH. It needs neither CUPTI nor the driver, so
// it also sees the ranges that open before CUDA starts.
#include <cstdint>
#include <cstdlib>
#include <cwchar>
#include <set>
#include <string>

#include "profiler/capture/inject/journal.hpp"

namespace gtune {
namespace {

// NVTX's headers are no part of every toolkit, so the little that is needed is restated here.
using NvtxFunction = void (*)();
constexpr std::uint32_t kNvtxCallbacksTable = 1;
constexpr int kNvtxCoreModule = 1;
constexpr int kNvtxDomainModule = 5;

struct NvtxCallbacks {
  std::size_t bytes;
  int (*get_functions)(int module, NvtxFunction*** slots, unsigned* last_slot);
};

enum class NvtxMessage : std::int32_t { kNarrow = 1, kWide = 2, kRegistered = 3 };

struct NvtxAttributes {
  std::array<std::uint64_t, 4> colour_and_payload;
  NvtxMessage kind;
  const void* message;
};

/// Domains and registered strings are both handed out as their text.
using NvtxHandle = const std::string*;

std::string range_text(const char* text) { return text == nullptr ? "" : text; }

std::string range_text(const wchar_t* text) {
  return text == nullptr ? ""
                         : std::filesystem::path{std::u32string{text, text + std::wcslen(text)}}.string();
}

std::string range_text(const NvtxAttributes* attributes) {
  if (attributes == nullptr || attributes->message == nullptr) return "";
  switch (attributes->kind) {
    case NvtxMessage::kNarrow:
      return range_text(static_cast<const char*>(attributes->message));
    case NvtxMessage::kWide:
      return range_text(static_cast<const wchar_t*>(attributes->message));
    case NvtxMessage::kRegistered:
      return *static_cast<NvtxHandle>(attributes->message);
  }
  return "";
}

/// Each library has an NVTX of its own, and a name must mean one domain to all of them.
template <class Text>
NvtxHandle handle_of(Text text) noexcept {
  static std::mutex mutex;
  static auto* const texts = new std::set<std::string>;
  NvtxHandle handle = nullptr;
  const std::scoped_lock lock{mutex};
  harmlessly([&] { handle = &*texts->insert(range_text(text)).first; });
  return handle;
}

/// Each domain has a stack of its own; the default domain is null.
Journal::Nesting nesting_of(NvtxHandle domain) { return reinterpret_cast<Journal::Nesting>(domain) + 1; }

template <class Text>
Journal::SpanId open_range(Text text, Journal::Nesting nesting) noexcept {
  Journal::SpanId range = 0;
  harmlessly([&] {
    Journal& journal = *Journal::instance();
    range = journal.open({.label = journal.range_label(range_text(text))}, nesting);
  });
  return range;
}

void end_range(Journal::SpanId range) noexcept {
  harmlessly([&] { Journal::instance()->close(range, Journal::instance()->now_ns()); });
}

/// Returns the level of the range, as does `pop_range`.
template <class Text>
int push_range(NvtxHandle domain, Text text) noexcept {
  int level = -1;
  harmlessly([&] { level = static_cast<int>(Journal::instance()->open_spans(nesting_of(domain)).size()); });
  open_range(text, nesting_of(domain));
  return level;
}

int pop_range(NvtxHandle domain) noexcept {
  std::vector<Journal::SpanId> ranges;
  harmlessly([&] { ranges = Journal::instance()->open_spans(nesting_of(domain)); });
  if (!ranges.empty()) end_range(ranges.back());
  return static_cast<int>(ranges.size()) - 1;
}

/// One module's functions in one library's NVTX. What is left unset does nothing.
class NvtxSlots {
 public:
  NvtxSlots(const NvtxCallbacks& callbacks, int module) {
    if (callbacks.get_functions(module, &slots_, &last_slot_) == 0) last_slot_ = 0;
  }

  void set(unsigned slot, auto function) {
    if (slot <= last_slot_ && slots_[slot] != nullptr)
      *slots_[slot] = reinterpret_cast<NvtxFunction>(+function);
  }

 private:
  NvtxFunction** slots_ = nullptr;
  unsigned last_slot_ = 0;
};

void attach_to_nvtx(const NvtxCallbacks& callbacks) {
  NvtxSlots core{callbacks, kNvtxCoreModule};
  core.set(4, [](const NvtxAttributes* text) { return open_range(text, 0); });
  core.set(5, [](const char* text) { return open_range(text, 0); });
  core.set(6, [](const wchar_t* text) { return open_range(text, 0); });
  core.set(7, end_range);
  core.set(8, [](const NvtxAttributes* text) { return push_range(nullptr, text); });
  core.set(9, [](const char* text) { return push_range(nullptr, text); });
  core.set(10, [](const wchar_t* text) { return push_range(nullptr, text); });
  core.set(11, [] { return pop_range(nullptr); });

  NvtxSlots domains{callbacks, kNvtxDomainModule};
  domains.set(2, [](NvtxHandle /*domain*/, const NvtxAttributes* text) { return open_range(text, 0); });
  domains.set(3, [](NvtxHandle /*domain*/, Journal::SpanId range) { end_range(range); });
  domains.set(4, push_range<const NvtxAttributes*>);
  domains.set(5, pop_range);
  domains.set(10, [](NvtxHandle /*domain*/, const char* text) { return handle_of(text); });
  domains.set(11, [](NvtxHandle /*domain*/, const wchar_t* text) { return handle_of(text); });
  domains.set(12, handle_of<const char*>);
  domains.set(13, handle_of<const wchar_t*>);
}

}  // namespace
}  // namespace gtune

// NOLINTNEXTLINE(readability-identifier-naming): NVTX's name.
extern "C" int InitializeInjectionNvtx2(const void* (*get_table)(std::uint32_t)) {
  const auto* callbacks = static_cast<const gtune::NvtxCallbacks*>(get_table(gtune::kNvtxCallbacksTable));
  if (callbacks == nullptr || gtune::Journal::instance() == nullptr) return 0;
  gtune::attach_to_nvtx(*callbacks);
  return 1;
}
