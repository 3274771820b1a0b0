#include "core/runtime/row_buffer.h"

#include <string>

#include "core/base/test_util.h"
#include "core/runtime/test_context.h"

namespace tenon {
namespace {

// Sizes on both sides of the inline limit and of the one-byte length.
Value TextOfRow(uint64_t row) {
  return row % 7 == 0 ? Value()
                      : Value::FromRaw(std::string(row % 300, static_cast<char>('a' + row % 26)));
}

TEST(RowBuffer, ReadsFromAnyPositionOnDiskOrInMemory) {
  constexpr uint64_t kRows = 3000;
  TestContext context;
  RowBuffer buffer(context.session, {8, kVariableWidth}, 100'000, 64);
  for (uint64_t row = 0; row < kRows; ++row) {
    const Constant number(8, Value::Of(row));
    const Constant text(kVariableWidth, TextOfRow(row));
    const Vector* columns[] = {&number, &text};
    ASSERT_OK(buffer.Append({columns, Rows::Only(5)}));
  }
  EXPECT_LT(buffer.memory_bytes(), 200'000U);

  RowBuffer::Reader reader(buffer);
  for (const uint64_t start : {0, 2990, 63, 1500}) {
    reader.Seek(start);
    uint64_t expected = start;
    for (Batch batch; reader.Next(50, batch).ok() && !batch.rows.empty();) {
      for (const uint32_t row : batch.rows) {
        ASSERT_EQ(ValueAt<uint64_t>(*batch.columns[0], row), expected);
        ASSERT_TRUE(Value::At(*batch.columns[1], row) == TextOfRow(expected++));
      }
    }
    EXPECT_EQ(expected, kRows);
  }
}

TEST(RowBuffer, FollowsChangesOfWorkMem) {
  TestContext context;
  RowBuffer buffer(context.session, {8});
  const auto memory_when_filled = [&](int64_t work_mem_kb) {
    context.settings.work_mem_kb = work_mem_kb;
    const Constant number(8, Value::Of(work_mem_kb));
    const Vector* columns[] = {&number};
    buffer.Clear();
    for (int i = 0; i < 100; ++i) EXPECT_OK(buffer.Append({columns, Rows::First(kBatchRows)}));
    return buffer.memory_bytes();
  };
  EXPECT_GT(memory_when_filled(4096), 800'000U);
  EXPECT_LT(memory_when_filled(64), 100'000U);
}

TEST(Bytes, ShortValuesArePaddedWithZeros) {
  const std::string text = "abcdefghijklmnop";
  for (size_t size = 0; size <= text.size(); ++size) {
    const Bytes value = MakeBytes(std::string_view(text).substr(0, size));
    EXPECT_EQ(View(value), text.substr(0, size));
    for (size_t i = size; i < kInlineBytes; ++i) EXPECT_EQ(value.small.data[i], 0);
  }
}

}  // namespace
}  // namespace tenon
