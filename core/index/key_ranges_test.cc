// KeyRanges against brute force: random conditions on a small table of three columns, read through
// a sorted array that stands in for an index with tiny leaves.
#include "core/index/key_ranges.h"

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <random>

#include "gtest/gtest.h"

namespace tenon {
namespace {

constexpr size_t kColumns = 3;
using Cell = std::optional<int>;
using Row = std::array<Cell, kColumns>;

// Values reach 0xff, so that successors have to carry.
std::string Encode(const KeyColumn& column, Cell cell) {
  if (!cell) return {column.nulls_first ? KeyEncoder::kNullFirst : KeyEncoder::kNullLast};
  const int byte = *cell * 51;
  return {KeyEncoder::kNotNull, static_cast<char>(column.descending ? ~byte : byte)};
}

bool Holds(int order, uint16_t strategy) {
  const bool by_strategy[] = {false, order<0, order <= 0, order == 0, order >= 0, order> 0};
  return by_strategy[strategy];
}

class Model {
 public:
  Model(const std::array<KeyColumn, kColumns>& columns, size_t max_combinations)
      : columns_(columns), ranges(columns_, max_combinations) {
    const Cell cells[] = {std::nullopt, 0, 1, 2, 3, 4, 5};
    for (const Cell a : cells) {
      for (const Cell b : cells) {
        for (const Cell c : cells) rows_.emplace(Key(0, a) + Key(1, b) + Key(2, c), Row{a, b, c});
      }
    }
  }

  std::string Key(size_t column, Cell cell) const { return Encode(columns_[column], cell); }

  std::vector<Row> Expected(bool backward) const {
    std::vector<Row> rows;
    for (const auto& entry : rows_) {
      const auto holds = [&](const auto& test) { return test(entry.second); };
      if (std::all_of(tests.begin(), tests.end(), holds)) rows.push_back(entry.second);
    }
    if (backward) std::reverse(rows.begin(), rows.end());
    return rows;
  }

  std::vector<Row> Scan(bool backward) {
    std::vector<Row> rows;
    keys_read = 0;
    for (bool more = ranges.First(backward); more; more = ranges.Next()) {
      while (ReadUntilSkip(backward, rows) == KeyRanges::Skip::kNarrowed) {
      }
    }
    return rows;
  }

 private:
  KeyRanges::Skip ReadUntilSkip(bool backward, std::vector<Row>& out) {
    std::vector<const std::pair<const std::string, Row>*> found;
    for (auto entry = rows_.lower_bound(std::string(ranges.low()));
         entry != rows_.end() && (ranges.high().empty() || entry->first < ranges.high()); ++entry) {
      found.push_back(&*entry);
    }
    if (backward) std::reverse(found.begin(), found.end());
    for (const auto* entry : found) {
      std::array<StoredColumn, kColumns> key;
      std::string_view rest = entry->first;
      for (size_t column = 0; column < kColumns; ++column) {
        key[column].key = rest.substr(0, entry->second[column] ? 2 : 1);
        rest.remove_prefix(key[column].key.size());
      }
      if (ranges.tested_columns() == 0 || ranges.Admits(key)) out.push_back(entry->second);
      if (++keys_read % 2 != 0 || ranges.tested_columns() == 0) continue;
      if (const auto skip = ranges.SkipFrom(key); skip != KeyRanges::Skip::kNone) return skip;
    }
    return KeyRanges::Skip::kRangeEnded;
  }

  std::array<KeyColumn, kColumns> columns_;
  std::map<std::string, Row> rows_;

 public:
  KeyRanges ranges;
  std::vector<std::function<bool(const Row&)>> tests;
  size_t keys_read = 0;
};

void AddRowComparison(Model& model, size_t column, uint16_t strategy, std::array<Cell, 2> cells) {
  for (size_t i = 0; i < 2; ++i) model.ranges.AddToList(model.Key(column + i, cells[i]));
  model.ranges.EndRowComparison(column, strategy);
  model.tests.emplace_back([=](const Row& row) {
    for (size_t i = 0; i < 2; ++i) {
      if (!row[column + i] || !cells[i]) return false;
      if (row[column + i] != cells[i]) return Holds(*row[column + i] - *cells[i], strategy);
    }
    return Holds(0, strategy);
  });
}

void AddRandomCondition(Model& model, const std::array<KeyColumn, kColumns>& columns,
                        std::mt19937& random) {
  const auto cell = [&] { return random() % 12 == 0 ? Cell() : Cell(random() % 6); };
  const size_t column = random() % kColumns;
  const auto strategy = static_cast<uint16_t>(1 + random() % 5);
  const uint32_t kind = random() % 10;
  if (kind == 0) {
    model.ranges.AddIsNull(column);
    model.tests.emplace_back([=](const Row& row) { return !row[column]; });
  } else if (kind == 1) {
    model.ranges.AddIsNotNull(column);
    model.tests.emplace_back([=](const Row& row) { return row[column].has_value(); });
  } else if (kind < 5) {
    std::vector<Cell> list(random() % 6);
    for (Cell& item : list) model.ranges.AddToList(model.Key(column, item = cell()));
    model.ranges.EndList(column);
    model.tests.emplace_back([=](const Row& row) {
      return row[column] && std::count(list.begin(), list.end(), row[column]) > 0;
    });
  } else if (kind < 7 && column + 1 < kColumns && strategy != TENON_STRATEGY_EQUAL &&
             columns[column].descending == columns[column + 1].descending) {
    AddRowComparison(model, column, strategy, {cell(), cell()});
  } else {
    const Cell value = cell();
    model.ranges.AddComparison(column, strategy, model.Key(column, value));
    model.tests.emplace_back([=](const Row& row) {
      return row[column] && value && Holds(*row[column] - *value, strategy);
    });
  }
}

TEST(KeyRangesTest, RandomConditionsGiveExactlyTheMatchingRowsInOrder) {
  std::mt19937 random(4);
  for (int layout = 0; layout < 40; ++layout) {
    std::array<KeyColumn, kColumns> columns;
    for (KeyColumn& column : columns) column = {{}, random() % 2 == 0, random() % 2 == 0};
    Model model(columns, layout % 2 == 0 ? 4 : 1000);
    for (int search = 0; search < 50; ++search) {
      model.ranges.Clear();
      model.tests.clear();
      for (uint32_t left = random() % 5; left > 0; --left)
        AddRandomCondition(model, columns, random);
      const bool backward = random() % 2 == 0;
      ASSERT_EQ(model.Scan(backward), model.Expected(backward)) << layout << " " << search;
    }
  }
}

TEST(KeyRangesTest, AConditionOnALaterColumnSkipsMostKeys) {
  for (const bool backward : {false, true}) {
    Model model({}, 1000);
    model.ranges.AddComparison(1, TENON_STRATEGY_EQUAL, model.Key(1, 3));
    EXPECT_EQ(model.Scan(backward).size(), 49U);
    EXPECT_LT(model.keys_read, 49U + 7 * 5);
  }
}

TEST(KeyRangesTest, ARowComparisonStartsAtItsRow) {
  Model model({}, 1000);
  AddRowComparison(model, 0, TENON_STRATEGY_GREATER, {5, 4});
  EXPECT_EQ(model.Scan(false).size(), 7U);
  EXPECT_EQ(model.keys_read, 14U);  // (5, 5) and (5, NULL).
}

}  // namespace
}  // namespace tenon
