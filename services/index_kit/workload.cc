#include "services/index_kit/workload.h"

namespace tenon::kit {
namespace {

constexpr int kFrequentValues = 3;  // Those of n = 1, 2 and so on.

int64_t Below(int64_t limit, std::mt19937_64& random) {
  return static_cast<int64_t>(random() % limit);
}

// SQL for a number below 2^31 that looks random, given `id` and `salt`.
std::string Scrambled(int64_t salt) {
  return Cat("((id * id % 2147483647 * 48271 + id * 69621 + ", salt, ") % 2147483647)");
}

int64_t Salt(std::mt19937_64& random) { return Below(INT32_MAX, random); }

}  // namespace

std::string Workload::ValueOf(const std::string& number) const {
  return Cat("(SELECT CASE WHEN n IS NOT NULL THEN CAST((", description_.value, ") AS ",
             description_.type, ") END FROM (SELECT CAST(", number, " AS int) AS n) seed)");
}

std::string Workload::ValueOfId(int64_t salt) const {
  const std::string dice = Scrambled(salt);
  // A few values are frequent, but not in an index by distance, where any tie would do.
  const std::string frequent =
      description_.distance.empty()
          ? Cat("WHEN ", dice, " % 50 < 6 THEN 1 + id % ", kFrequentValues, ' ')
          : "";
  return ValueOf(Cat("CASE WHEN ", dice, " % 50 = 0 THEN NULL ", frequent, "ELSE 1 + ", dice,
                     " / 50 % ", 10 * description_.rows, " END"));
}

std::string Workload::Insert(int64_t count, int64_t salt) {
  const int64_t first = next_id_.fetch_add(count);
  return Cat("INSERT INTO kit SELECT id, ", ValueOfId(salt), ", 0 FROM generate_series(", first,
             "::int8, ", first + count - 1, ") id;");
}

std::string Workload::Create() {
  return Cat("CREATE TABLE kit (id int8, v ", description_.type, ", touches int);",
             Insert(description_.rows, description_.seed));
}

std::string Workload::Transaction(int writer, std::mt19937_64& random) {
  const int64_t mean_rows = description_.rows / (kWriters * kTransactionsPerWriter);
  // The writer's own among about `mean_rows` of the rows.
  const auto some_rows = [&] {
    const int64_t period = kTransactionsPerWriter;
    return Cat(" WHERE id % ", kWriters, " = ", writer, " AND ", Scrambled(Salt(random)), " % ",
               period, " = 0;");
  };
  std::string sql = "BEGIN;";
  sql += Insert(1 + Below(2 * mean_rows, random), Salt(random));
  sql += Cat("UPDATE kit SET ",
             Below(3, random) == 0 ? "touches = touches + 1" : "v = " + ValueOfId(Salt(random)));
  sql += some_rows();
  sql += "DELETE FROM kit" + some_rows();
  return sql + (Below(8, random) == 0 ? "ROLLBACK" : "COMMIT");
}

std::string Workload::DeleteMost(std::mt19937_64& random) const {
  return Cat("DELETE FROM kit WHERE id IN (SELECT id FROM kit ORDER BY v::text",
             Below(2, random) == 0 ? "" : " DESC", " LIMIT (SELECT count(*) * 3 / 4 FROM kit))");
}

std::string Workload::Probes(int count, std::mt19937_64& random) const {
  const int64_t salt = Salt(random);
  return Cat("SELECT quote_literal(probe::text) FROM (SELECT CASE WHEN id % 4 = 0 THEN ",
             ValueOfId(salt), " ELSE v END AS probe FROM (SELECT id, v FROM kit ORDER BY ",
             Scrambled(salt), " LIMIT ", count - 1, ") sample UNION ALL SELECT ",
             ValueOf(Cat(1 + Below(kFrequentValues, random))), ") probes WHERE probe IS NOT NULL");
}

}  // namespace tenon::kit
