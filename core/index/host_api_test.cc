// The host's tables, called as a plugin would, wrongly too.
#include "core/index/host_api.h"

#include "core/base/test_util.h"
#include "core/index/test_index.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

class StorageApiTest : public testing::Test {
 protected:
  tenon_latch* Allocate() {
    tenon_latch* latch = nullptr;
    EXPECT_EQ(api_.allocate_page(file(), &latch), TENON_OK);
    return latch;
  }

  std::string Apply(tenon_page_step step) {
    return SqlStateOf(client_->session().ToStatus(api_.change(file(), &step, 1)));
  }

  // Allocates a page, applies these kinds of step to it, and lets it go.
  tenon_page_id Use(std::initializer_list<uint16_t> kinds) {
    tenon_latch* latch = Allocate();
    for (const uint16_t kind : kinds) EXPECT_EQ(Apply({.page = latch, .kind = kind}), "ok");
    const tenon_page_id page = api_.latched_page(latch);
    api_.unlatch(latch);
    return page;
  }

  void CommitSomething() {
    client_->Begin();
    ASSERT_OK(client_->Insert(std::vector<std::string>{"k"}));
    ASSERT_OK(client_->Commit());
    index_.store()->transactions().RefreshHorizon();
  }

  tenon_file* file() { return client_->index().file; }

  const tenon_storage_api& api_ = StorageApi();
  TestIndex index_{{}};
  std::unique_ptr<IndexClient> client_ = std::make_unique<IndexClient>(index_);
};

TEST_F(StorageApiTest, AChangeEndsViewsAndFailsUpgrades) {
  const tenon_page_id page = Use({TENON_PAGE_CLEAR});
  tenon_page_view view;
  ASSERT_EQ(api_.view_page(file(), page, &view), TENON_OK);
  tenon_latch* latch = api_.try_upgrade(file(), &view);
  ASSERT_NE(latch, nullptr);
  EXPECT_EQ(api_.try_upgrade(file(), &view), nullptr);
  EXPECT_TRUE(tenon_view_is_valid(&view));
  ASSERT_EQ(Apply({latch, "abc", TENON_PAGE_WRITE, 100, 3}), "ok");
  ASSERT_EQ(Apply({latch, nullptr, TENON_PAGE_MOVE, 101, 3, 100}), "ok");
  EXPECT_EQ(std::memcmp(api_.latched_bytes(latch) + 100, "aabc", 4), 0);
  tenon_page_view later;
  api_.latched_view(latch, &later);
  api_.unlatch(latch);
  EXPECT_FALSE(tenon_view_is_valid(&view));
  EXPECT_TRUE(tenon_view_is_valid(&later));
  EXPECT_EQ(api_.try_upgrade(file(), &view), nullptr);
}

TEST_F(StorageApiTest, RefusesBadSteps) {
  tenon_latch* latch = Allocate();
  EXPECT_EQ(Apply({latch, "x", TENON_PAGE_WRITE, TENON_PAGE_HEADER_BYTES - 1, 1}), "XX000");
  EXPECT_EQ(Apply({latch, "xy", TENON_PAGE_WRITE, TENON_PAGE_BYTES - 1, 2}), "XX000");
  EXPECT_EQ(Apply({latch, nullptr, TENON_PAGE_MOVE, 100, 8, 0}), "XX000");
  EXPECT_EQ(Apply({.page = latch, .kind = 99}), "0A000");
  api_.unlatch(latch);
  ASSERT_EQ(api_.latch_page(file(), 0, TENON_LATCH_SHARED, &latch), TENON_OK);
  EXPECT_EQ(Apply({.page = latch, .kind = TENON_PAGE_CLEAR}), "XX000");
  api_.unlatch(latch);
  const std::string image(TENON_PAGE_BYTES, 0);
  EXPECT_EQ(api_.write_new_page(file(), 0, image.data()), TENON_FAILED);
  tenon_page_view view;
  EXPECT_EQ(SqlStateOf(client_->session().ToStatus(api_.view_page(file(), 99, &view))), "XX001");
}

TEST_F(StorageApiTest, LeakedLatchesAreReleasedAndReported) {
  for (int i = 0; i < TENON_MAX_LATCHES; ++i) Allocate();
  tenon_latch* latch = nullptr;
  EXPECT_EQ(api_.allocate_page(file(), &latch), TENON_FAILED);
  EXPECT_EQ(SqlStateOf(client_->index().Returned(TENON_OK)), "XX000");
  EXPECT_EQ(client_->index().pages().latches_held(), 0U);
}

TEST_F(StorageApiTest, FreedAndUntouchedPagesAreReusedAtOnce) {
  const tenon_page_id page = Use({});
  EXPECT_EQ(Use({TENON_PAGE_CLEAR, TENON_PAGE_FREE}), page);
  EXPECT_EQ(Use({TENON_PAGE_CLEAR}), page);
  EXPECT_EQ(Use({}), page + 1);
}

TEST_F(StorageApiTest, ARetiredPageOutlivesOlderSnapshots) {
  IndexClient reader(index_);
  reader.Begin(Isolation::kRepeatableRead);
  ASSERT_OK(reader.ReadTable());
  const tenon_page_id page = Use({TENON_PAGE_CLEAR, TENON_PAGE_RETIRE});
  CommitSomething();
  EXPECT_NE(Use({TENON_PAGE_CLEAR}), page);
  ASSERT_OK(reader.Commit());
  CommitSomething();
  EXPECT_EQ(Use({TENON_PAGE_CLEAR}), page);
}

TEST_F(StorageApiTest, VacuumFindsFreePagesAgainAfterACrash) {
  const tenon_page_id page = Use({TENON_PAGE_CLEAR, TENON_PAGE_FREE});
  CommitSomething();
  client_.reset();
  index_.LosePowerAndRecover(1);
  client_ = std::make_unique<IndexClient>(index_);
  ASSERT_OK(RemoveIndexEntries(client_->index(), {}));
  EXPECT_EQ(Use({}), page);
}

TEST(IndexRegistryTest, RefusesClashesAndContradictions) {
  TestIndex index({});
  IndexClient client(index);
  IndexRegistry registry;
  ASSERT_OK(TestIndex::LoadMethod("nbtree/nbtree", client.session(), registry));
  EXPECT_EQ(SqlStateOf(TestIndex::LoadMethod("nbtree/nbtree", client.session(), registry)),
            "42710");
  EXPECT_EQ(SqlStateOf(registry.FindMethod("gist")), "42704");
  EXPECT_NE(registry.FindClass("btree", "text_pattern_ops"), nullptr);

  const tenon_index_method good = *registry.FindMethod("btree").value();
  IndexRegistrations added;
  tenon_index_method bad = good;
  bad.capabilities &= ~TENON_INDEX_KEY_BYTES;
  EXPECT_EQ(SqlStateOf(added.AddMethod(&bad)), "42P17");
  bad = good;
  bad.size = offsetof(tenon_index_method, close_scan);
  EXPECT_EQ(SqlStateOf(added.AddMethod(&bad)), "42P17");
  const OperatorClass untyped = {sizeof untyped, 0, "x_ops", "btree"};
  EXPECT_EQ(SqlStateOf(added.AddOperatorClass(&untyped)), "42P17");

  // What an older plugin's descriptor lacks is null.
  bad.size = offsetof(tenon_index_method, resume_scan);
  bad.name = "older";
  ASSERT_OK(added.AddMethod(&bad));
  registry.Publish(std::move(added));
  EXPECT_EQ(registry.FindMethod("older").value()->probe, nullptr);
}

// A descriptor from a later version, which has grown by a field.
template <typename Descriptor>
struct Grown {
  explicit Grown(const Descriptor& old) : known(old) { known.size = sizeof *this; }

  Descriptor known;
  uint64_t added = 0;
};

TEST(IndexRegistryTest, RefusesWhatOnlyALaterVersionKnows) {
  TestIndex index({});
  IndexClient client(index);
  IndexRegistrations added;
  const tenon_index_method btree = client.index().method();
  Grown method(btree);
  EXPECT_OK(added.AddMethod(&method.known));
  method.added = 1;
  EXPECT_EQ(SqlStateOf(added.AddMethod(&method.known)), "0A000");

  tenon_index_method changed = btree;
  changed.capabilities |= TENON_INDEX_SORTED_BUILD << 1;
  EXPECT_EQ(SqlStateOf(added.AddMethod(&changed)), "0A000");
  for (const tenon_index_option option :
       {tenon_index_option{"a", TENON_OPTION_BOOLEAN + 1}, {.name = "a", .reserved = {0, 1}}}) {
    changed = btree;
    changed.option_count = 1;
    changed.options = &option;
    EXPECT_EQ(SqlStateOf(added.AddMethod(&changed)), "0A000");
  }

  tenon_class_operator member = {"~", "int4", 1};
  Grown operator_class(OperatorClass{0, 0, "x_ops", "x", "int4", &member, 1});
  EXPECT_OK(added.AddOperatorClass(&operator_class.known));
  member.flags = TENON_OPERATOR_DISTANCE << 1;
  EXPECT_EQ(SqlStateOf(added.AddOperatorClass(&operator_class.known)), "0A000");
  member = {.name = "~", .right_type = "int4", .reserved = {1}};
  EXPECT_EQ(SqlStateOf(added.AddOperatorClass(&operator_class.known)), "0A000");
  member = {"~", "int4", 1};
  operator_class.added = 1;
  EXPECT_EQ(SqlStateOf(added.AddOperatorClass(&operator_class.known)), "0A000");
}

TEST(IndexRegistryTest, TakesOneEstimatorForAnOperator) {
  OperatorEstimator estimator = {sizeof estimator, 0, "~", "int4", "int4"};
  IndexRegistrations added;
  EXPECT_EQ(SqlStateOf(added.AddEstimator(&estimator)), "42P17");
  estimator.estimate = [](tenon_selectivity*) -> tenon_status { return TENON_OK; };
  ASSERT_OK(added.AddEstimator(&estimator));
  estimator.right_type = "int8";
  ASSERT_OK(added.AddEstimator(&estimator));
  IndexRegistry registry;
  ASSERT_OK(registry.CheckNames(added));
  registry.Publish(std::move(added));
  EXPECT_EQ(registry.EstimatorsOf("~").size(), 2);

  IndexRegistrations again;
  ASSERT_OK(again.AddEstimator(&estimator));
  EXPECT_EQ(SqlStateOf(registry.CheckNames(again)), "42710");
}

TEST(IndexRegistryTest, ValidatesOptions) {
  TestIndex index({});
  IndexClient client(index);
  const auto resolve = [&](const std::vector<Option>& given) {
    return client.index().method().ResolveOptions(given);
  };
  EXPECT_EQ(resolve({}).value(), (std::vector<double>{90, 1}));
  EXPECT_EQ(resolve({{"deduplicate_items", "off"}, {"fillfactor", "50"}}).value(),
            (std::vector<double>{50, 0}));
  for (const char* value : {"9", "101", "many", "", "nan"}) {
    EXPECT_EQ(SqlStateOf(resolve({{"fillfactor", value}})), "22023") << value;
  }
  EXPECT_EQ(SqlStateOf(resolve({{"colour", "1"}})), "22023");
  EXPECT_EQ(SqlStateOf(resolve({{"fillfactor", "50"}, {"fillfactor", "50"}})), "22023");
}

}  // namespace
}  // namespace tenon
