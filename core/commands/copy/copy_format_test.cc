// Reads and writes the three formats, with the input cut at every size.
#include <random>

#include "core/base/test_util.h"
#include "core/commands/copy/copy_reader.h"
#include "core/commands/copy/copy_writer.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

CopyOptions OptionsFor(const std::string& format) {
  return *CopyOptions::Read({{.name = "format", .value = format, .form = ast::Option::Form::kWord}},
                            true);
}

// Fields as "[text]" or "null", a line for each row; or the SQLSTATE.
std::string ReadAll(const CopyOptions& options, std::string_view input, size_t piece_bytes) {
  CopyReader reader(options, 2, [&]() -> StatusOr<std::optional<std::string_view>> {
    if (input.empty()) return std::nullopt;
    const std::string_view piece = input.substr(0, piece_bytes);
    input.remove_prefix(piece.size());
    return piece;
  });
  Arena memory;
  std::vector<CopyField> fields;
  std::string shown;
  while (true) {
    const StatusOr<bool> more = reader.Next(memory, fields);
    if (!more.ok()) return SqlStateOf(more);
    if (!*more) return shown;
    for (const CopyField& field : fields)
      shown += field.kind == CopyField::Kind::kNull ? "null" : Cat('[', field.text, ']');
    shown += '\n';
  }
}

void ExpectRead(const std::string& format, std::string_view input, std::string_view expected) {
  for (size_t piece_bytes = 1; piece_bytes <= input.size(); ++piece_bytes) {
    ASSERT_EQ(ReadAll(OptionsFor(format), input, piece_bytes), expected) << input << piece_bytes;
  }
}

// Input that comes a byte at a time never takes the short way for plain lines.
TEST(CopyReader, PlainLinesReadAsTheyDoByteByByte) {
  const std::string_view oddities[] = {"\\", "\"", "\r", "\n", "\t", ",", "é", "\xff", {"\0", 1}};
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    const bool is_csv = round % 2 == 0;
    std::string input;
    for (int line = 0; line < 6; ++line) {
      Append(input, std::string(random() % 20, 'a'), is_csv ? ',' : '\t',
             std::string(random() % 20, 'b'), round % 3 == 0 ? "\r\n" : "\n");
    }
    input.insert(random() % input.size(), oddities[random() % std::size(oddities)]);
    const CopyOptions options = OptionsFor(is_csv ? "csv" : "text");
    ASSERT_EQ(ReadAll(options, input, input.size()), ReadAll(options, input, 1)) << input;
  }
}

TEST(CopyReader, ReadsText) {
  ExpectRead("text", "a\tb\n\\N\t\\\\N\n\\x41\\101\\t\t\n", "[a][b]\nnull[\\N]\n[AA\t][]\n");
  ExpectRead("text", "a\tb\r\nc\td\r\n\\.\r\nignored", "[a][b]\n[c][d]\n");
  ExpectRead("text", "a\tb\rc\td", "[a][b]\n[c][d]\n");
}

TEST(CopyReader, ReadsCsv) {
  ExpectRead("csv", "a,\n\"\",\"x\"\"\n,y\"\n\\.,b\n", "[a]null\n[][x\"\n,y]\n[\\.][b]\n");
}

TEST(CopyReader, RefusesMalformedInput) {
  ExpectRead("text", "a\tb\nc\rd\n", "22P04");
  ExpectRead("text", "a\tb\r\nc\td\n", "22P04");
  ExpectRead("text", "a\tb\tc\n", "22P04");
  ExpectRead("text", "a\\.\tb\n", "22P04");
  ExpectRead("text", "\\xff\tb\n", "22021");
  ExpectRead("text", "\\0\tb\n", "22021");
  ExpectRead("csv", "a,\"b\n", "22P04");
  ExpectRead("binary", "PGCOPY\n", "22P04");
}

TEST(CopyWriter, WritesWhatTheReaderReads) {
  constexpr std::string_view kAlphabet = "aN.,\"\\\t\r\n ";
  std::mt19937 random(1);
  for (const std::string format : {"text", "csv", "binary"}) {
    const CopyOptions options = OptionsFor(format);
    CopyWriter writer(options, {false, false});
    std::string file(writer.Header({}));
    std::string expected;
    for (int row = 0; row < 300; ++row) {
      Constant cells[2] = {Constant(kVariableWidth), Constant(kVariableWidth)};
      for (Constant& cell : cells) {
        std::string text(random() % 5, ' ');
        for (char& character : text) character = kAlphabet[random() % kAlphabet.size()];
        if (random() % 6 != 0) cell.SetToRaw(text);
        expected += IsNull(cell, 0) ? "null" : Cat('[', text, ']');
      }
      const Vector* columns[] = {&cells[0], &cells[1]};
      file += writer.Row(columns, 0);
      expected += '\n';
    }
    EXPECT_EQ(ReadAll(options, file.append(writer.Trailer()), 37), expected) << format;
  }
}

}  // namespace
}  // namespace tenon
