#include "core/base/resource_owner.h"

#include <random>
#include <set>

#include "gtest/gtest.h"

namespace tenon {
namespace {

using Handles = std::multiset<uint64_t>;

void NoteReleased(void* released, uint64_t handle) {
  static_cast<Handles*>(released)->insert(handle);
}

// Random steps over two kinds, with zero and repeated handles, against a multiset for each.
TEST(ResourceOwnerTest, AgreesWithAMultiset) {
  Handles released[2];
  Handles held[2];
  const ResourceKind kinds[] = {{"a", NoteReleased, &released[0]},
                                {"b", NoteReleased, &released[1]}};
  ResourceOwner owner;
  std::mt19937 random(1);
  for (int step = 0; step < 20'000; ++step) {
    const size_t kind = random() % 2;
    const uint64_t handle = random() % 700;
    if (random() % 2 == 0) {
      owner.Reserve();
      owner.Remember(kinds[kind], handle);
      held[kind].insert(handle);
    } else {
      ASSERT_EQ(owner.Forget(kinds[kind], handle), !held[kind].extract(handle).empty());
    }
  }
  EXPECT_EQ(owner.size(), held[0].size() + held[1].size());
  size_t leaks = 0;
  owner.ReleaseAll([&](const ResourceKind&, uint64_t) { ++leaks; });
  EXPECT_EQ(leaks, held[0].size() + held[1].size());
  EXPECT_EQ(released[0], held[0]);
  EXPECT_EQ(released[1], held[1]);
  EXPECT_EQ(owner.size(), 0);
}

}  // namespace
}  // namespace tenon
