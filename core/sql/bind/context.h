// What the binding of one statement accumulates.
#ifndef TENON_CORE_SQL_BIND_CONTEXT_H_
#define TENON_CORE_SQL_BIND_CONTEXT_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/sql/bind/binder.h"
#include "core/sql/tree/expr.h"

namespace tenon {
class CatalogView;
}

namespace tenon::binding {

enum class ColumnRole : uint8_t { kPlain, kAggregate, kWindow, kSetFunction };

struct ColumnInfo {
  int level = 0;  // Of the query that makes it.
  ColumnRole role = ColumnRole::kPlain;
  Oid table = kNoOid;  // Where it comes from, if it is simply a relation's column.
  int column = kNoColumn;
};

// Whose text is being bound.
struct TextOrigin {
  bool is_statement = true;       // Offsets mean something to the client.
  const SqlView* view = nullptr;  // Its frozen names apply.
};

class Context {
 public:
  explicit Context(SessionContext& bound_for,
                   const BindOptions& bind_options = {.allow_parameters = false});
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  // --- Types ---

  // A type whose plugin is missing reads as a pseudo-type that nothing accepts.
  const Type& TypeOf(Oid oid);
  const Type& TypeOf(const ExprPtr& expr) { return TypeOf(expr->type.oid); }
  TypeRef BaseOf(TypeRef type);  // Beneath any domains.
  Oid BaseOf(Oid oid) { return BaseOf(TypeRef{oid}).oid; }
  Oid ElementOf(Oid oid);  // Of an array or a domain over one; else kNoOid.
  StatusOr<TypeRef> ArrayOf(TypeRef element);
  StatusOr<TypeRef> BuiltInType(std::string_view name);
  StatusOr<TypeRef> RecordType(std::span<const Field> fields);
  bool IsRecord(Oid oid);  // `record` or any composite type, through domains.
  // Anonymous row shapes are all `record` here, as they are to a client.
  Oid Erased(Oid oid);
  std::string TypeName(Oid oid);

  // --- Columns ---

  ColumnRef NewColumn(TypeRef type, const ColumnInfo& info);
  ColumnInfo InfoOf(ColumnId id) const {
    return id < columns_.size() ? columns_[id] : ColumnInfo{};
  }

  ColumnInfo& InfoToEdit(ColumnId id) { return columns_[id]; }

  // --- Parameters and literals ---

  StatusOr<ExprPtr> ReferenceParameter(int number, int offset);
  // `parameter`, which had no type when it was referenced, as `type`.
  StatusOr<ExprPtr> InferParameter(const ExprPtr& parameter, TypeRef type);
  ExprPtr WithInferredType(const ExprPtr& expr) const;
  Status FinishParameters();

  bool hides_literals() const { return origin.is_statement && first_hidden_parameter >= 0; }
  // Notes that constants at `offset` are the value of a token.
  void NoteLiteral(int offset, int token_offset, bool negated);
  bool IsMomentary(Oid oid);
  // `expr` with a hidden parameter in place of the literal that it is or casts, if that is wanted.
  ExprPtr HideLiteral(const ExprPtr& expr);

  // --- Dependencies ---

  void UseRelation(Oid oid, LockMode mode, Privileges privileges);
  // For a view that is being defined: the name at `offset` meant this object.
  void FreezeName(int offset, Oid oid, std::vector<std::string> column_names = {});
  const ViewBinding* FrozenName(int offset) const;
  void UseObject(ObjectRef object);
  void UsePluginOf(const Function& function);
  void UsePluginOf(const Type& type);
  // Notes a type whose values the statement needs, and fails it in the end if that is missing.
  void NeedType(Oid oid);

  // A level of recursion. `cost` weighs it by the stack that it takes.
  class Nesting {
   public:
    explicit Nesting(Context& context, int cost = 1) : context_(context), cost_(cost) {
      context_.depth_ += cost_;
    }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { context_.depth_ -= cost_; }
    Status Check() const;

   private:
    Context& context_;
    int cost_;
  };

  SessionContext& session;
  CatalogView& catalog;
  const BindOptions options;
  BoundStatement result;
  TextOrigin origin;
  SqlView* defined_view = nullptr;
  std::vector<Oid> open_views;
  Status missing_type;  // It explains whatever else goes wrong.
  int momentary_constants = 0;
  int first_hidden_parameter;      // Negative while no literal is to be hidden.
  bool may_hide_literals = false;  // In the clause being bound.

  // Telling a padded row from a row of NULLs takes an extra column. Few statements need it, so
  // one that turns out to is bound a second time.
  bool marks_padded_rows = false;
  bool needs_padding_marks = false;

  std::map<Oid, ExprPtr> domain_checks;  // Bodies over the value.
  uint32_t next_cte_id = 0;
  std::map<uint32_t, std::vector<ColumnRef>> cte_outer_columns;
  // The constructs around the present point that a recursive reference may not cross.
  std::vector<const char*> recursion_barriers;
  std::map<const ast::Select*, std::string> first_column_names;

 private:
  struct LiteralToken {
    int offset;
    bool negated;
  };

  std::map<Oid, Ref<Type>> types_;
  std::vector<ColumnInfo> columns_;
  std::set<ExprPtr> untyped_parameters_;
  std::map<int, LiteralToken> literals_;
  int depth_ = 0;
};

// Gives a variable another value until the end of the block.
template <typename T>
class [[nodiscard]] Override {
 public:
  Override(T& variable, T value) : variable_(variable), saved_(std::move(variable)) {
    variable_ = std::move(value);
  }
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = std::move(saved_); }

 private:
  T& variable_;
  T saved_;
};

// The error of a result, with a position unless it has one.
template <typename T>
StatusOr<T> At(int offset, StatusOr<T> result) {
  if (!result.ok()) return WithOffset(result.status(), offset);
  return result;
}

// For text that is not the statement's, in which a position would mislead.
template <typename T>
StatusOr<T> WithoutOffset(StatusOr<T> result) {
  if (result.ok()) return result;
  return SqlError(ReportOf(result.status())).At(-1);
}

// While it lasts, a recursive query may not refer to itself. `place` words the error; null is
// no barrier.
class [[nodiscard]] RecursionBarrier {
 public:
  RecursionBarrier(Context& context, const char* place)
      : barriers_(context.recursion_barriers), outer_count_(barriers_.size()) {
    if (place != nullptr) barriers_.push_back(place);
  }
  RecursionBarrier(const RecursionBarrier&) = delete;
  RecursionBarrier& operator=(const RecursionBarrier&) = delete;
  ~RecursionBarrier() { barriers_.resize(outer_count_); }

 private:
  std::vector<const char*>& barriers_;
  size_t outer_count_;
};

}  // namespace tenon::binding

#endif  // TENON_CORE_SQL_BIND_CONTEXT_H_
