// Views, commits and restarts over a store in memory.
#include "core/catalog/catalog.h"

#include "core/base/test_util.h"
#include "core/catalog/privileges.h"
#include "core/catalog/registry.h"
#include "core/catalog/sequence_store.h"
#include "core/heap/test_store.h"

namespace tenon {
namespace {

struct Client : TestSession {
  explicit Client(Catalog& catalog)
      : TestSession(catalog.store()), view(*catalog.Connect(transaction, "postgres")) {}

  template <typename T>
  T New(std::string name) {
    T object;
    object.oid = view->NewOid();
    object.database = view->database();
    object.schema = kFirstPublicSchema;
    object.owner = kFirstSuperuser;
    object.name = std::move(name);
    return object;
  }
  Status Create(std::string name) { return view->Put(New<Table>(std::move(name))); }
  bool Sees(std::string_view name) {
    view->Refresh();
    return *view->LookUpRelation({}, name) != nullptr;
  }

  std::unique_ptr<CatalogView> view;
};

class CatalogTest : public ::testing::Test {
 protected:
  void Crash() {
    catalog_.reset();
    store_.LosePowerAndRecover();
    catalog_ = *Catalog::Open(*store_, registry_);
  }

  Oid CreateSequence() {
    Client client(*catalog_);
    auto sequence = client.New<Sequence>("s");
    sequence.file = *catalog_->sequences().Create(client.Begin(), {});
    EXPECT_OK(client.view->Put(sequence));
    EXPECT_OK(client.transaction.Commit());
    return sequence.oid;
  }
  int64_t NextValue(Oid sequence) {
    Client client(*catalog_);
    client.Begin();
    const int64_t value = *client.view->sequences().Next(sequence);
    EXPECT_OK(client.transaction.Commit());
    return value;
  }

  TestStore store_;
  Registry registry_;
  std::unique_ptr<Catalog> catalog_ = *Catalog::Open(*store_, registry_);
};

TEST_F(CatalogTest, OthersSeeAChangeAtCommit) {
  Client writer(*catalog_);
  Client reader(*catalog_);
  const uint64_t version = reader.view->version();
  writer.Begin();
  ASSERT_OK(writer.Create("t"));
  EXPECT_TRUE(writer.Sees("t"));
  EXPECT_FALSE(reader.Sees("t"));
  EXPECT_EQ(reader.view->version(), version);
  EXPECT_NE(writer.view->version(), version);
  ASSERT_OK(writer.transaction.Commit());
  EXPECT_TRUE(reader.Sees("t"));
  EXPECT_EQ(reader.view->version(), writer.view->version());
}

TEST_F(CatalogTest, OverlappingTransactionsKeepEachOthersChanges) {
  Client first(*catalog_);
  Client second(*catalog_);
  first.Begin();
  second.Begin();
  ASSERT_OK(first.Create("a"));
  ASSERT_OK(second.Create("b"));
  second.transaction.options().lock_timeout = std::chrono::milliseconds(1);
  EXPECT_EQ(SqlStateOf(second.Create("a")), "55P03");
  ASSERT_OK(first.transaction.Commit());
  EXPECT_EQ(SqlStateOf(second.Create("a")), "42P07");
  ASSERT_OK(second.transaction.Commit());
  EXPECT_TRUE(first.Sees("a") && first.Sees("b"));
}

TEST_F(CatalogTest, OnlyCommittedWorkSurvivesSavepointsAndPowerLoss) {
  {
    Client client(*catalog_);
    client.Begin();
    const auto kept = client.New<Table>("kept");
    ASSERT_OK(client.view->Put(kept));
    const size_t savepoint = client.transaction.DefineSavepoint();
    ASSERT_OK(client.Create("undone"));
    ASSERT_OK(client.view->Remove(kept.oid));
    client.transaction.RollbackTo(savepoint);
    ASSERT_OK(client.view->EnsureTempSchema());
    auto scratch = client.New<Table>("scratch");
    scratch.schema = client.view->temp_schema();
    ASSERT_OK(client.view->Put(scratch));
    ASSERT_OK(client.transaction.Commit());
    EXPECT_TRUE(client.Sees("scratch"));
    client.Begin();
    ASSERT_OK(client.Create("open"));
  }
  Crash();
  Client client(*catalog_);
  ASSERT_EQ(client.view->List<Table>().size(), 1);
  EXPECT_TRUE(client.Sees("kept"));
  EXPECT_GT(client.view->NewOid(), client.view->List<Table>().front()->oid);
}

TEST_F(CatalogTest, ASequenceRepeatsNoValueAfterACrashAndSkipsNoneAfterAClose) {
  const Oid sequence = CreateSequence();
  EXPECT_EQ(NextValue(sequence), 1);
  EXPECT_EQ(NextValue(sequence), 2);
  Crash();
  const int64_t resumed = NextValue(sequence);
  EXPECT_GT(resumed, 2);
  ASSERT_OK(catalog_->Close());
  catalog_.reset();
  store_.Restart();
  catalog_ = *Catalog::Open(*store_, registry_);
  EXPECT_EQ(NextValue(sequence), resumed + 1);
}

TEST_F(CatalogTest, RowTypesAndRecordsAreTypes) {
  Client client(*catalog_);
  client.Begin();
  auto table = client.New<Table>("t");
  table.row_type = client.view->NewOid();
  table.array_type = client.view->NewOid();
  table.columns = {{.name = "a", .type = kInt4Type}};
  ASSERT_OK(client.view->Put(table));
  EXPECT_EQ((*client.view->LookUpType({}, "_t"))->element.oid, table.row_type);
  EXPECT_EQ(client.view->FindType(table.oid), nullptr);
  const std::vector<Field> fields = client.view->FindType(table.row_type)->fields;
  const Ref<Type> record = *client.view->InternRecordType(fields);
  EXPECT_EQ(record, *client.view->InternRecordType(fields));
  EXPECT_EQ(client.view->FindType(record->array_type)->element.oid, record->oid);
}

TEST_F(CatalogTest, PrivilegesFollowMembership) {
  Client client(*catalog_);
  client.Begin();
  const auto group = client.New<Role>("group");
  auto member = client.New<Role>("member");
  member.member_of = {{group.oid}};
  ASSERT_OK(client.view->Put(group));
  ASSERT_OK(client.view->Put(member));
  auto table = client.New<Table>("t");
  table.has_grants = true;
  table.grants = {{group.oid, kFirstSuperuser, kSelectPrivilege}};
  EXPECT_OK(CheckPrivileges(*client.view, member.oid, table, kSelectPrivilege));
  EXPECT_EQ(SqlStateOf(CheckPrivileges(*client.view, member.oid, table, kInsertPrivilege)),
            "42501");
  member.inherits = false;
  ASSERT_OK(client.view->Put(member));
  EXPECT_EQ(PrivilegesOn(*client.view, member.oid, table), 0);
}

}  // namespace
}  // namespace tenon
