// gtune-draft SOURCE FOLDER [K<kernel>] [C<compile_commands.json>] [I<folder>]... [D<macro>]...
// It prints a line with the kernel's name, followed by " main" for a program, and then the spec. For bad
// input, it prints an empty line, and then the message.
//
// gtune-draft FLAG FILE
// It replaces the query in the file by the answer, or by a message for bad input.
#include <fmt/core.h>

#include <cstdio>
#include <span>

#include "common/errors.hpp"
#include "common/files.hpp"
#include "tuner/frontends/program/tunables.hpp"
#include "tuner/frontends/spec/capture/captured_call.hpp"
#include "tuner/frontends/spec/draft/draft.hpp"
#include "tuner/frontends/spec/export/patch_query.hpp"

namespace {

template <class Answer, class Query>
int answer(const std::string& file, Answer (*respond)(const Query&)) {
  try {
    gtune::spec::write_cbor(file, respond(gtune::Json::from_cbor(gtune::read_or_empty(file)).get<Query>()));
  } catch (const gtune::InputError& error) {
    gtune::spec::write_cbor(file, error.what());
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() < 2) throw std::runtime_error{"gtune-draft is a helper of `gtune init`; run that instead"};
  if (words[0] == gtune::spec::capture::kDescribeFlag)
    return answer(words[1], gtune::spec::capture::describe_call);
  if (words[0] == gtune::spec::kPatchFlag) return answer(words[1], gtune::spec::patch_for);
  if (words[0] == gtune::program::kTunablesFlag) return answer(words[1], gtune::program::find_tunables);
  gtune::spec::DraftRequest request{.source = {words[0]}, .folder = words[1]};
  for (const std::string& word : std::span{words}.subspan(2)) {
    if (word.starts_with('K')) request.kernel = word.substr(1);
    if (word.starts_with('C')) request.source.compile_commands = word.substr(1);
    if (word.starts_with('I')) request.source.includes.emplace_back(word.substr(1));
    if (word.starts_with('D')) request.source.options.push_back("-" + word);
  }
  const gtune::spec::Draft draft = gtune::spec::draft_spec(request);
  fmt::print("{}{}\n{}", draft.kernel, draft.has_main ? " main" : "", draft.text);
  return 0;
} catch (const gtune::InputError& error) {
  std::printf("\n%s\n", error.what());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
