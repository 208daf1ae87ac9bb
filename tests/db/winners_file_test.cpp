#include "db/winners_file.hpp"

#include <sys/stat.h>

#include <thread>

#include "db/records/device.hpp"
#include "tests/db/examples.hpp"
#include "tests/db/scratch.hpp"

namespace gtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

class WinnersFile : public testing::Test {
 protected:
  std::string refusal(const std::string& content) {
    return refusal_of([&] { return read_winners(folder.write("winners.json", content), {}); });
  }

  [[nodiscard]] std::string edited(const std::string& from, const std::string& to) const {
    return std::string{text}.replace(text.find(from), from.size(), to);
  }

  ScratchFolder folder;
  std::vector<Winner> winners{{example_gpu(), example_trial("device")},
                              {example_gpu(), example_trial("pinned")}};
  std::string text = winners_to_json(winners);
};

TEST_F(WinnersFile, KeepsAllButIdsAndUuids) {
  const auto read = read_winners(folder.write("misnamed.db", text), "smooth");
  ASSERT_THAT(read, SizeIs(2));
  winners[1].device.uuid = machine_tag(winners[1].device.uuid);
  EXPECT_EQ(describe(read[1]), describe(winners[1]));
  EXPECT_THAT(read_winners(folder / "misnamed.db", "blur"), IsEmpty());
  EXPECT_THAT(read_trials(folder / "misnamed.db", "smooth"), SizeIs(2));
  EXPECT_THAT(read_winners(folder.write("none.json", winners_to_json({})), {}), IsEmpty());
}

TEST_F(WinnersFile, NamesAMachineByATagThatAFileMayLack) {
  const std::string member = R"("machine": ")" + machine_tag(example_gpu().uuid) + "\"";
  EXPECT_THAT(text, AllOf(HasSubstr(member), Not(HasSubstr(example_gpu().uuid))));
  EXPECT_NE(machine_tag("GPU-1"), machine_tag("GPU-2"));
  EXPECT_THROW(read_winners(folder.write("odd.json", edited(member, R"("machine": 7)")), {}), InputError);
  for (Winner& winner : winners) winner.device.uuid = "";
  const std::string unnamed = winners_to_json(winners);
  EXPECT_THAT(unnamed, Not(HasSubstr("machine")));
  EXPECT_EQ(read_winners(folder.write("unnamed.json", unnamed), {}).at(0).device.uuid, "");
}

TEST_F(WinnersFile, IsTheSameFromAnyDatabase) {
  Store store = Store::open_for_writing(folder / "misnamed.json");
  for (const int index : {1, 1, 0}) add_winner(store, winners[index].trial, winners[index].device);
  EXPECT_EQ(winners_to_json(read_winners(folder / "misnamed.json", {})), text);
  EXPECT_EQ(winners_to_json({winners[1], winners[0]}), text);
  EXPECT_THAT(read_trials(folder / "misnamed.json", "smooth"), SizeIs(3));
}

TEST_F(WinnersFile, HasSamplesOnOneLineAndNoIds) {
  EXPECT_THAT(text, AllOf(HasSubstr("\"samples_us\": [11.0, 0.30000000000000004, 0.3333333333333333],\n"),
                          Not(HasSubstr("\"id\"")), Not(HasSubstr("uuid"))));
}

TEST_F(WinnersFile, ReadsWhatAWindowsEditorSaves) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : text) saved += letter == '\n' ? std::string{"\r\n"} : std::string{letter};
  EXPECT_EQ(winners_to_json(read_winners(folder.write("saved.json", saved), {})), text);
}

TEST_F(WinnersFile, ReadsAPipe) {
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  const std::jthread writer{[&] { folder.write("pipe", text); }};
  EXPECT_THAT(read_winners(folder / "pipe", {}), SizeIs(2));
}

TEST_F(WinnersFile, NamesWhatIsWrongWithTheFile) {
  EXPECT_THAT(refusal(text.substr(0, 300)), AllOf(HasSubstr("winners.json"), HasSubstr("at line")));
  EXPECT_THAT(refusal("a,b\n1,2\n"), HasSubstr("neither a gtune database nor valid JSON"));
  EXPECT_THAT(refusal(R"({"best": []})"), HasSubstr("not from `gtune export"));
  EXPECT_THAT(refusal(std::string(100'000, '[') + std::string(100'000, ']')), HasSubstr("not from"));
  EXPECT_THAT(refusal(edited("\"version\": 1", "\"version\": 2")), HasSubstr("version 2"));
  EXPECT_THAT(refusal(edited("\"winners\"", "\"losers\"")), HasSubstr("'winners' is missing"));
  std::filesystem::resize_file(folder / "winners.json", kMaxWinnersFileBytes + 1);
  EXPECT_THAT(refusal_of([&] { return read_winners(folder / "winners.json", {}); }),
              HasSubstr("limit of 64 MiB"));
}

TEST_F(WinnersFile, NamesWhatIsWrongWithAWinner) {
  EXPECT_THAT(refusal(edited("\"median_us\"", "\"x\"")),
              HasSubstr("winner 1: 'result.timing.median_us' is missing"));
  EXPECT_THAT(refusal(edited("1920", "1920.5")), HasSubstr("'workload.width' must be an integer"));
  EXPECT_THAT(refusal(edited("1920", "\"1920\"")), HasSubstr("'workload.width' must be of type number"));
  EXPECT_THAT(refusal(edited("1920", "-1")), HasSubstr("at least 1"));
  EXPECT_THAT(refusal(edited("10.25", "0")), HasSubstr("above 0"));
  EXPECT_THAT(refusal(edited("\"f16\"", "\"f8\"")), HasSubstr("unknown name \"f8\""));
  EXPECT_THAT(refusal(edited("\"ok\"", "\"crashed\"")), HasSubstr("must be 'ok'"));
  EXPECT_THAT(refusal(edited("pinned", "floppy")), HasSubstr("winner 2: no known memory mode"));
  EXPECT_THAT(refusal(edited("pinned", "device")), HasSubstr("two winners"));
}

}  // namespace
}  // namespace gtune
