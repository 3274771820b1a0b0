#include "core/base/status.h"

#include "core/base/test_util.h"

namespace tenon {
namespace {

StatusOr<int> Half(int n) {
  if (n % 2 != 0) return SqlError(sqlstate::kDataException, n, " is odd").Hint("Add ", 1).At(7);
  return n / 2;
}

StatusOr<int> Quarter(int n) {
  ASSIGN_OR_RETURN(const int half, Half(n));
  return Half(half);
}

TEST(StatusTest, CarriesEveryField) {
  const Report report = ReportOf(WithContext(Quarter(6).status(), "halving"));
  EXPECT_EQ(report.sqlstate, "22000");
  EXPECT_EQ(report.message, "3 is odd");
  EXPECT_EQ(report.hint, "Add 1");
  EXPECT_EQ(report.context, "halving");
  EXPECT_EQ(report.offset, 7);
}

TEST(StatusTest, InnermostOffsetWins) {
  EXPECT_EQ(ReportOf(WithOffset(Half(1).status(), 2)).offset, 7);
  EXPECT_EQ(ReportOf(WithOffset(NotSupported("this"), 2)).offset, 2);
}

TEST(StatusTest, ForeignStatusIsAnInternalError) {
  EXPECT_EQ(SqlStateOf(absl::NotFoundError("x")), "XX000");
  EXPECT_OK(Quarter(8));
}

}  // namespace
}  // namespace tenon
