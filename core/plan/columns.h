// Which columns expressions and trees read, and putting other expressions in their place.
#ifndef TENON_CORE_PLAN_COLUMNS_H_
#define TENON_CORE_PLAN_COLUMNS_H_

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/sql/tree/node.h"

namespace tenon {

class ColumnSet {
 public:
  ColumnSet() = default;
  explicit ColumnSet(std::span<const ColumnRef> columns) { Add(columns); }

  void Add(ColumnId id);
  void Add(std::span<const ColumnRef> columns);
  void Add(const ColumnSet& other);
  void AddReadBy(const Expr& expr);
  void AddReadBy(const ExprList& exprs);
  // Those of the node's own expressions.
  void AddReadBy(const Node& node);

  bool Contains(ColumnId id) const {
    return id / 64 < words_.size() && (words_[id / 64] >> id % 64 & 1) != 0;
  }
  bool Intersects(const ColumnSet& other) const;
  bool IsSubsetOf(const ColumnSet& other) const;

  // Those of `columns` that are in the set, each once.
  std::vector<ColumnRef> Choose(std::span<const ColumnRef> columns) const;

 private:
  std::vector<uint64_t> words_;
};

bool Reads(const Expr& expr, const ColumnSet& columns);
bool ReadsOnly(const Expr& expr, const ColumnSet& columns);

// All that the expressions of a tree read, its own columns included.
ColumnSet ColumnsReadByTree(const Node& root);
// True if a tree reads a column that it does not make.
bool ReadsOuterColumns(const Node& root);

// The columns that a logical node could give: those it passes on, then those it makes.
std::vector<ColumnRef> AvailableColumns(const Node& node);
// True if `output` is paired with some list, and so is not a free choice.
bool HasPairedOutput(const Node& node);
// One more than the highest id in a tree or an expression, subqueries included.
ColumnId ColumnIdLimit(const Node& root);
ColumnId ColumnIdLimit(const Expr& expr);

using ColumnMap = std::unordered_map<ColumnId, ExprPtr>;

// Maps each of `columns` to its partner, unless that is the column itself.
ColumnMap PairColumns(std::span<const ColumnRef> columns, const ExprList& partners);
ExprList ReferencesTo(std::span<const ColumnRef> columns);

ExprPtr ReplaceColumns(const ExprPtr& expr, const ColumnMap& map);
ExprList ReplaceColumns(const ExprList& exprs, const ColumnMap& map);
// For columns from outside the tree.
NodePtr ReplaceColumns(const NodePtr& root, const ColumnMap& map);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_COLUMNS_H_
