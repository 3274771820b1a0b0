#include "core/sql/tree/callee.h"

#include <utility>

#include "core/runtime/type_operations.h"
#include "core/sql/tree/program.h"
#include "core/sql/tree/quantified_call.h"
#include "tenon/array.h"
#include "tenon/record.h"

namespace tenon {
namespace {

using CallPtr = std::unique_ptr<FunctionCall>;

CallSite PlainSite(const Expr& expr, size_t arg_count, uint32_t function_flags) {
  CallSite site{.result = expr.type, .flags = expr.site_flags, .function_flags = function_flags};
  for (size_t i = 0; i < arg_count; ++i) site.args.push_back(expr.args[i]->type);
  return site;
}

class AssertCall final : public FunctionCall {
 public:
  AssertCall(SessionContext& session, const Expr& expr)
      : FunctionCall(session, {.args = {kBoolType}, .result = kBoolType}), error_(expr.error) {}

 private:
  tenon_status Run(const Vector* const* args, Rows rows, Vector& result) override {
    for (const uint32_t row : rows) {
      Values<bool>(result)[row] = true;
      if (ValueAt<bool>(*args[0], row) || CatchRow(row)) continue;
      return session().Raise(SqlError(*error_));
    }
    return TENON_OK;
  }

  std::shared_ptr<const Report> error_;
};

class RecordCall final : public FunctionCall {
 public:
  RecordCall(SessionContext& session, const Expr& expr)
      : FunctionCall(session, PlainSite(expr, expr.args.size(), TENON_FN_TAKES_NULLS)) {}

 private:
  tenon_status Run(const Vector* const* args, Rows rows, Vector& result) override {
    for (const uint32_t row : rows) {
      record_.Reset(site().result.oid);
      for (size_t i = 0; i < site().args.size() && !record_.TooLarge(); ++i) {
        record_.AddRow(*args[i], row);
      }
      char* stored = Allocate(record_.StoredSize());
      if (stored == nullptr) return TENON_FAILED;
      record_.WriteTo(stored);
      SetRaw(result, row, {stored, record_.StoredSize()});
    }
    return TENON_OK;
  }

  RecordBuilder record_;
};

class FieldCall final : public FunctionCall {
 public:
  FieldCall(SessionContext& session, const Expr& expr)
      : FunctionCall(session, PlainSite(expr, 1, 0)), field_(expr.index) {}

 private:
  tenon_status Run(const Vector* const* args, Rows rows, Vector& result) override {
    for (const uint32_t row : rows) {
      const Bytes& stored = ValueAt<Bytes>(*args[0], row);
      const RecordView record(View(stored));
      if (result.width != kVariableWidth && !record.IsNull(field_) &&
          record.Raw(field_).size() != result.width) {
        return session().Raise(SqlError(sqlstate::kDatatypeMismatch, "attribute ", field_ + 1,
                                        " of a record has the wrong type"));
      }
      record.CopyTo(field_, result, row);
    }
    return TENON_OK;
  }

  const uint32_t field_;
};

class ArrayCall final : public FunctionCall {
 public:
  ArrayCall(SessionContext& session, const Expr& expr, TypeRef element, bool stacks_arrays)
      : FunctionCall(session, PlainSite(expr, expr.args.size(), TENON_FN_TAKES_NULLS)),
        element_(element),
        stacks_arrays_(stacks_arrays) {}

 private:
  tenon_status Run(const Vector* const* args, Rows rows, Vector& result) override {
    const auto count = static_cast<uint32_t>(site().args.size());
    for (const uint32_t row : rows) {
      array_.Reset(element_.oid, element_.width);
      ArrayShape shape = ArrayShape::List(count);
      if (!stacks_arrays_) {
        for (uint32_t i = 0; i < count && !array_.TooLarge(); ++i) array_.AddRow(*args[i], row);
      } else if (Status status = Stack(args, row, shape); !status.ok()) {
        if (FailRow(row, std::move(status))) continue;
        return TENON_FAILED;
      }
      const size_t size = array_.StoredSize(shape.rank);
      char* stored = Allocate(array_.TooLarge() ? kMaxValueBytes + 1 : size);
      if (stored == nullptr) return TENON_FAILED;
      array_.WriteTo(stored, shape);
      SetRaw(result, row, {stored, size});
    }
    return TENON_OK;
  }

  // A NULL counts as an empty array, and all must have one shape.
  Status Stack(const Vector* const* args, uint32_t row, ArrayShape& shape) {
    ArrayShape inner;
    for (size_t i = 0; i < site().args.size() && !array_.TooLarge(); ++i) {
      ArrayShape own;
      if (!IsNull(*args[i], row)) {
        const ArrayView part(RawAt(*args[i], row));
        own = part.shape();
        array_.AddElements(part, 0, part.size());
      }
      if (i > 0 && own != inner) {
        return SqlError(
            sqlstate::kArraySubscriptError,
            "multidimensional arrays must have array expressions with matching dimensions");
      }
      inner = own;
    }
    if (inner.rank == kMaxArrayDimensions) {
      return SqlError(sqlstate::kProgramLimitExceeded, "number of array dimensions (",
                      inner.rank + 1, ") exceeds the maximum allowed (", kMaxArrayDimensions, ")");
    }
    for (int d = 0; d < inner.rank; ++d) shape.dimensions[shape.rank++] = inner.dimensions[d];
    return OkStatus();
  }

  const TypeRef element_;
  const bool stacks_arrays_;
  ArrayBuilder array_;
};

// The element type of an array type, or of a domain over one.
StatusOr<TypeRef> ElementOf(SessionContext& session, TypeRef array) {
  ASSIGN_OR_RETURN(const Ref<Type> type, RequireType(session, array.oid));
  if (type->kind == TypeKind::kDomain) return ElementOf(session, type->base);
  return type->element.WithTypmod(array.typmod);
}

}  // namespace

CallSite SiteOf(SessionContext& session, const Expr& call) {
  const Function& function = *call.function;
  CallSite site = PlainSite(call, call.args.size(), function.flags);
  site.data = function.data;
  // The binder need not relabel a domain, or a varchar, to the declared type.
  for (size_t i = 0; i < site.args.size() && i < function.parameters.size(); ++i) {
    const StatusOr<Ref<Type>> declared = RequireType(session, function.parameters[i].type);
    if (declared.ok() && (*declared)->kind == TypeKind::kBase) site.args[i].oid = (*declared)->oid;
  }
  return site;
}

StatusOr<CallPtr> OpenCallOf(SessionContext& session, const Expr& expr) {
  switch (expr.kind) {
    case ExprKind::kCall:
      if (expr.function->kind != FunctionKind::kScalar) break;
      return FunctionCall::Open(session, expr.function->kernel, SiteOf(session, expr));
    case ExprKind::kAssert:
      return CallPtr(std::make_unique<AssertCall>(session, expr));
    case ExprKind::kApplyTypmod:
      return OpenTypmodCall(session, expr.type, expr.site_flags);
    case ExprKind::kRecord:
      return CallPtr(std::make_unique<RecordCall>(session, expr));
    case ExprKind::kField:
      return CallPtr(std::make_unique<FieldCall>(session, expr));
    case ExprKind::kArray: {
      ASSIGN_OR_RETURN(const TypeRef element, ElementOf(session, expr.type));
      const bool stacks = !expr.args.empty() && expr.args[0]->type.oid == expr.type.oid;
      return CallPtr(std::make_unique<ArrayCall>(session, expr, element, stacks));
    }
    case ExprKind::kArrayMap: {
      ASSIGN_OR_RETURN(const TypeRef element, ElementOf(session, expr.args[0]->type));
      ASSIGN_OR_RETURN(CallPtr body, OpenBody(session, expr.args[1], {&element, 1}));
      return ForEachElement(std::move(body), expr.args[0]->type, expr.type);
    }
    case ExprKind::kAny:
    case ExprKind::kAll: {
      ASSIGN_OR_RETURN(const TypeRef element, ElementOf(session, expr.args[1]->type));
      return OpenQuantifiedCall(session, expr, element);
    }
    default:
      break;
  }
  return SqlError(sqlstate::kInternalError, "an expression cannot be evaluated here");
}

}  // namespace tenon
