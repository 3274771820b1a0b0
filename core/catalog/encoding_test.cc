#include "core/catalog/encoding.h"

#include "core/base/test_util.h"
#include "core/catalog/relation.h"
#include "core/catalog/statistics.h"

namespace tenon {
namespace {

using namespace std::string_literals;

Table SampleTable() {
  Table table;
  table.oid = 4000000000;
  table.name = "t";
  table.file = UINT64_MAX;
  table.columns = {{.name = "a", .type = kInt4Type, .missing_value = Value::Of<int32_t>(7)},
                   {.name = "b", .type = kTextType, .missing_value = Value::FromRaw("")},
                   {.dropped = true}};
  table.constraints = {{.oid = 9, .kind = ConstraintKind::kForeignKey, .columns = {0, 1}}};
  table.partition_bound = PartitionBound{.strategy = PartitionStrategy::kList, .items = {{}}};
  return table;
}

TEST(EncodingTest, KeepsATable) {
  const std::string bytes = EncodeObject(SampleTable());
  ASSERT_OK_AND_ASSIGN(const Ref<CatalogObject> object, DecodeObject(bytes));
  const Table& table = *object->As<Table>();
  EXPECT_EQ(table.file, UINT64_MAX);
  EXPECT_EQ(table.columns[0].missing_value.As<int32_t>(), 7);
  EXPECT_FALSE(table.columns[1].missing_value.is_null());
  EXPECT_TRUE(table.columns[2].missing_value.is_null());
  EXPECT_TRUE(table.partition_bound->items[0].value.is_null());
  EXPECT_FALSE(table.partition_key.has_value());
  EXPECT_EQ(EncodeObject(table), bytes);
}

TEST(EncodingTest, KeepsFractions) {
  Statistics statistics;
  statistics.oid = 1;
  statistics.columns = {{.distinct = -0.25, .common_frequencies = {0.1, 1e-300}}};
  ASSERT_OK_AND_ASSIGN(const Ref<CatalogObject> object, DecodeObject(EncodeObject(statistics)));
  EXPECT_EQ(object->As<Statistics>()->columns[0].distinct, -0.25);
  EXPECT_EQ(object->As<Statistics>()->columns[0].common_frequencies[1], 1e-300);
}

TEST(EncodingTest, ReadsTheDocumentedFormat) {
  const std::string role = "\x02\x01\x01\x14\x04\x03"s + "ann";
  ASSERT_OK_AND_ASSIGN(const Ref<CatalogObject> object, DecodeObject(role));
  EXPECT_EQ(object->oid, 10);
  EXPECT_EQ(object->name, "ann");
  EXPECT_TRUE(object->As<Role>()->inherits);
  EXPECT_OK(DecodeObject(role + "\xE8\x07\x01x"));                   // Tag 1000 may be skipped.
  EXPECT_EQ(SqlStateOf(DecodeObject(role + "\x63\x01x")), "XX001");  // Tag 99 may not.
}

TEST(EncodingTest, RefusesDamage) {
  const std::string bytes = EncodeObject(SampleTable());
  EXPECT_EQ(SqlStateOf(DecodeObject("")), "XX001");
  EXPECT_EQ(SqlStateOf(DecodeObject("\x7F" + bytes.substr(1))), "XX001");
  EXPECT_EQ(SqlStateOf(DecodeObject(bytes.substr(0, bytes.size() - 1))), "XX001");
}

}  // namespace
}  // namespace tenon
