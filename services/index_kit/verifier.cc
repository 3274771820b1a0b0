#include "services/index_kit/verifier.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace tenon::kit {
namespace {

using Texts = std::vector<std::string>;

constexpr int kProbesAtRest = 20;
constexpr int kNeighbours = 10;

struct ScanKind {
  const char* node;     // As EXPLAIN names it, with the index.
  const char* column;   // What to select.
  const char* enabled;  // The enable_ settings to leave on.
};
constexpr ScanKind kSequential{"Seq Scan", "", " seqscan sort "};
constexpr ScanKind kPlain{"Index Scan using kit_index", "id", " indexscan "};
constexpr ScanKind kBitmap{"Bitmap Index Scan on kit_index", "id", " bitmapscan "};
constexpr ScanKind kIndexOnly{"Index Only Scan using kit_index", "v", " indexscan indexonlyscan "};

// The query's rows, or nullopt if the planner cannot answer it that way.
StatusOr<std::optional<Texts>> QueryBy(KitSession& session, const ScanKind& kind,
                                       const std::string& sql) {
  std::string settings;
  for (const char* name : {"seqscan", "indexscan", "indexonlyscan", "bitmapscan", "sort"}) {
    const bool is_on =
        std::string_view(kind.enabled).find(Cat(' ', name, ' ')) != std::string::npos;
    Append(settings, "SET enable_", name, is_on ? " = on;" : " = off;");
  }
  ASSIGN_OR_RETURN(const Texts plan, session.Query(Cat(settings, "EXPLAIN ", sql)));
  const auto has = [&](std::string_view words) {
    return std::ranges::any_of(
        plan, [&](const std::string& line) { return line.find(words) != std::string::npos; });
  };
  // A scan of the whole index, with the search as a filter, would not test the search.
  if (&kind != &kSequential && !(has(kind.node) && (has("Index Cond") || has("Order By"))))
    return std::nullopt;
  return session.Query(sql);
}

std::string WithArgument(const std::string& text, const std::string& argument) {
  return Cat('(', absl::StrReplaceAll(text, {{"$1", Cat('(', argument, ')')}}), ')');
}

SqlError Unused(const std::string& sql) {
  return SqlError(sqlstate::kInvalidObjectDefinition,
                  "the planner cannot use the index for a search")
      .Detail(sql);
}

// "3 rows (7, 12, 40)" for those of `from` that `other` lacks. Both are sorted.
std::string Lacking(const Texts& from, const Texts& other) {
  Texts lacking;
  std::ranges::set_difference(from, other, std::back_inserter(lacking));
  std::string text = Cat(lacking.size(), lacking.size() == 1 ? " row" : " rows");
  for (size_t i = 0; i < std::min<size_t>(lacking.size(), 5); ++i)
    Append(text, i == 0 ? " (" : ", ", lacking[i]);
  return Cat(text, lacking.size() > 5 ? ", ...)" : lacking.empty() ? "" : ")");
}

}  // namespace

Status Verifier::CompareMatches(KitSession& session, const std::string& condition) {
  bool used = false;
  for (const ScanKind* kind : {&kPlain, &kBitmap, &kIndexOnly}) {
    const std::string sql = Cat("SELECT ", kind->column, " FROM kit WHERE ", condition);
    ASSIGN_OR_RETURN(std::optional<Texts> found, QueryBy(session, *kind, sql));
    if (!found) continue;
    ASSIGN_OR_RETURN(std::optional<Texts> expected, QueryBy(session, kSequential, sql));
    std::ranges::sort(*found);
    std::ranges::sort(*expected);
    if (*found != *expected) {
      return SqlError(sqlstate::kIndexCorrupted, kind->node, " misses ", Lacking(*expected, *found),
                      " and adds ", Lacking(*found, *expected))
          .Detail(sql);
    }
    used = true;
    ++searches_;
    rows_matched_ += found->size();
  }
  if (!used) return Unused(condition);
  return OkStatus();
}

Status Verifier::CompareNearest(KitSession& session, const std::string& distance) {
  // By distance rather than by id, as any of several rows at one distance is right.
  const std::string sql =
      Cat("SELECT concat(id, ' ', ", distance, ") FROM kit WHERE v IS NOT NULL ORDER BY ", distance,
          " LIMIT ", kNeighbours);
  ASSIGN_OR_RETURN(std::optional<Texts> found, QueryBy(session, kPlain, sql));
  if (!found) return Unused(sql);
  ASSIGN_OR_RETURN(std::optional<Texts> expected, QueryBy(session, kSequential, sql));
  std::ranges::sort(*found);
  if (const auto twice = std::ranges::adjacent_find(*found); twice != found->end()) {
    return SqlError(sqlstate::kIndexCorrupted, "a scan returns a row twice (id and distance ",
                    *twice, ")")
        .Detail(sql);
  }
  for (Texts* rows : {&*found, &*expected}) {
    for (std::string& row : *rows) row.erase(0, row.find(' '));
    std::ranges::sort(*rows);
  }
  Texts shared;
  std::ranges::set_intersection(*found, *expected, std::back_inserter(shared));
  ++searches_;
  rows_matched_ += shared.size();
  nearest_found_ += shared.size();
  nearest_sought_ += expected->size();
  return OkStatus();
}

Status Verifier::CompareSome(KitSession& session, int count) {
  RETURN_IF_ERROR(session.Run("BEGIN ISOLATION LEVEL REPEATABLE READ"));
  ASSIGN_OR_RETURN(const std::optional<Texts> probes,
                   QueryBy(session, kSequential, workload_.Probes(count, random_)));
  for (const std::string& literal : *probes) {
    const std::string probe = Cat(literal, "::", description_.type);
    for (const std::string& condition : description_.conditions)
      RETURN_IF_ERROR(CompareMatches(session, WithArgument(condition, probe)));
    if (!description_.distance.empty())
      RETURN_IF_ERROR(CompareNearest(session, WithArgument(description_.distance, probe)));
  }
  return session.Run("COMMIT");
}

Status Verifier::LookUpEveryRow(KitSession& session) {
  const std::string condition = WithArgument(description_.conditions[0], "sought.v");
  const std::string sql =
      Cat("SELECT id FROM (SELECT id, v FROM kit OFFSET 0) sought WHERE ", condition,
          " AND 1 <> (SELECT count(*) FROM kit WHERE ", condition, " AND id = sought.id)");
  for (const ScanKind* kind : {&kPlain, &kBitmap}) {
    ASSIGN_OR_RETURN(std::optional<Texts> lost, QueryBy(session, *kind, sql));
    if (!lost) continue;
    if (lost->empty()) return OkStatus();
    std::ranges::sort(*lost);
    return SqlError(sqlstate::kIndexCorrupted, Lacking(*lost, {}),
                    " cannot be found exactly once by their own values")
        .Detail(sql);
  }
  return Unused(sql);
}

Status Verifier::JudgeRecall() {
  const double sought = static_cast<double>(std::exchange(nearest_sought_, 0));
  const double found = static_cast<double>(std::exchange(nearest_found_, 0));
  if (sought > 0) lowest_recall_ = std::min(lowest_recall_, found / sought);
  if (lowest_recall_ >= description_.recall) return OkStatus();
  return SqlError(sqlstate::kIndexCorrupted,
                  absl::StrFormat("recall is %.3f, below %g", lowest_recall_, description_.recall));
}

Status Verifier::CompareAll(KitSession& session) {
  RETURN_IF_ERROR(CompareSome(session, kProbesAtRest));
  if (rows_matched_ == 0)
    return SqlError(sqlstate::kInvalidObjectDefinition, "no search has matched any row");
  if (!description_.conditions.empty()) RETURN_IF_ERROR(LookUpEveryRow(session));
  RETURN_IF_ERROR(JudgeRecall());
  const Status checked = session.Run("SELECT tenon_check_index('kit_index')");
  has_check_ = !HasSqlState(checked, sqlstate::kFeatureNotSupported);
  return has_check_ ? checked : OkStatus();
}

std::string Verifier::Summary() const {
  std::string text = Cat(searches_, " searches with ", rows_matched_, " matches");
  if (!description_.distance.empty())
    text += absl::StrFormat(", lowest recall %.3f", lowest_recall_);
  return has_check_ ? text : text + "; the method has no check of its own";
}

}  // namespace tenon::kit
