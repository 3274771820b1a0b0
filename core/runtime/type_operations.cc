#include "core/runtime/type_operations.h"

#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/catalog/plugin_use.h"
#include "core/catalog/registry.h"
#include "tenon/array.h"

namespace tenon {
namespace {

using CallPtr = std::unique_ptr<FunctionCall>;

// `second` over the results of `first`.
class ChainedCall final : public FunctionCall {
 public:
  ChainedCall(CallPtr first, CallPtr second)
      : FunctionCall(first->session(), {.args = first->site().args,
                                        .result = second->site().result,
                                        .function_flags = TENON_FN_TAKES_NULLS}),
        first_(std::move(first)),
        second_(std::move(second)) {}

 private:
  tenon_status Run(const Vector* const* args, Rows rows, Vector& result) override {
    const uint32_t needed = rows[rows.count - 1] + 1;
    if (between_ == nullptr || between_->capacity() < needed) {
      between_ =
          std::make_unique<VectorBuffer>(first_->site().result.width, needed == 1 ? 1 : kBatchRows);
    }
    between_->ClearNulls();
    const tenon_status first_status = first_->Invoke(args, rows, *between_, errors());
    const uint32_t first_failed = errors().failed_row;
    Status first_error = session().ToStatus(first_status);
    if (!first_error.ok() && first_failed == TENON_NO_ROW) return session().Raise(first_error);

    // The rows before a failure still get their results, and an error among them comes first.
    survivors_.clear();
    for (const uint16_t row : rows) {
      if (!first_error.ok() && row >= first_failed) break;
      if (errors().caught != nullptr && errors().caught[row] != 0) {
        SetNull(result, row);
      } else {
        survivors_.push_back(row);
      }
    }
    const Vector* middle[] = {between_.get()};
    const Rows rest(survivors_.data(), static_cast<uint32_t>(survivors_.size()));
    if (second_->Invoke(middle, rest, result, errors()) != TENON_OK) return TENON_FAILED;
    errors().failed_row = first_failed;
    return session().FromStatus(std::move(first_error));
  }

  CallPtr first_;
  CallPtr second_;
  std::unique_ptr<VectorBuffer> between_;
  std::vector<uint16_t> survivors_;
};

// Applies a call to each element of an array.
class ElementwiseCall final : public FunctionCall {
 public:
  ElementwiseCall(CallPtr element, TypeRef from, TypeRef to)
      : FunctionCall(element->session(), {.args = {from}, .result = to}),
        element_(std::move(element), kChunk),
        elements_(element_.call().site().args[0].width, kChunk) {}

 private:
  static constexpr uint32_t kChunk = 64;

  tenon_status Run(const Vector* const* args, Rows rows, Vector& result) override {
    for (const uint32_t row : rows) {
      const ArrayView array(RawAt(*args[0], row));
      Status status = Map(array);
      if (!status.ok()) {
        if (element_.failed_row() == TENON_NO_ROW) return session().Raise(std::move(status));
        if (!FailRow(row, std::move(status))) return TENON_FAILED;
      } else if (!SetResult(result, row, mapped_.Finish(array.shape()))) {
        return TENON_FAILED;
      }
    }
    return TENON_OK;
  }

  Status Map(const ArrayView& array) {
    const TypeRef type = element_.call().site().result;
    mapped_.Reset(type.oid, type.width);
    for (uint32_t start = 0; start < array.size() && !mapped_.TooLarge(); start += kChunk) {
      const uint32_t count = std::min(kChunk, array.size() - start);
      for (uint32_t i = 0; i < count; ++i) array.CopyTo(start + i, elements_, i);
      RETURN_IF_ERROR(element_.Run(elements_, Rows::First(count)));
      for (uint32_t i = 0; i < count; ++i) mapped_.AddRow(element_.result(), i);
    }
    return OkStatus();
  }

  VectorCall element_;
  VectorBuffer elements_;
  ArrayBuilder mapped_;
};

struct OperationInfo {
  tenon_kernel tenon_type::*kernel;
  TypeRef other_side;
  bool makes_value;
  const char* missing;
};

constexpr OperationInfo kOperations[] = {
    {&tenon_type::input, kTextType, true, "cannot accept a value of type "},
    {&tenon_type::output, kTextType, false, "cannot display a value of type "},
    {&tenon_type::receive, kByteaType, true, "no binary input function available for type "},
    {&tenon_type::send, kByteaType, false, "no binary output function available for type "},
    {&tenon_type::key, kByteaType, false, "could not identify a comparison function for type "},
    {&tenon_type::from_key, kByteaType, true, "a key cannot be turned into a value of type "},
    {&tenon_type::hash, kInt8Type, false, "could not identify an extended hash function for type "},
};

Ref<Type> FindType(SessionContext& session, Oid oid) {
  return session.has_catalog() ? session.catalog().FindType(oid) : session.registry().FindType(oid);
}

// True if `type` has a typmod, and something to apply it with.
bool HasTypmodCall(SessionContext& session, const Type& type, int32_t typmod) {
  if (typmod == kNoTypmod) return false;
  const Ref<Type> element = FindType(session, type.element.oid);
  const TypeBehavior* behavior = element != nullptr ? element->behavior : type.behavior;
  return behavior != nullptr && behavior->apply_typmod.run != nullptr;
}

}  // namespace

StatusOr<Ref<Type>> RequireType(SessionContext& session, Oid oid) {
  if (Ref<Type> type = FindType(session, oid)) return type;
  if (session.has_catalog()) RETURN_IF_ERROR(BlameMissingType(session.catalog(), oid));
  return SqlError(sqlstate::kUndefinedObject, "type with OID ", oid, " does not exist");
}

const TypeBehavior* BehaviorOf(SessionContext& session, const Type& type) {
  Oid provider = kNoOid;
  switch (type.kind) {
    case TypeKind::kBase:
    case TypeKind::kPseudo:
      // An unknown literal reads and prints as text.
      if (type.behavior != nullptr || type.oid != TENON_OID_UNKNOWN) return type.behavior;
      provider = TENON_OID_TEXT;
      break;
    case TypeKind::kArray:
      if (type.behavior != nullptr) return type.behavior;
      provider = TENON_OID_ANYARRAY;
      break;
    case TypeKind::kRecord:
      provider = TENON_OID_RECORD;
      break;
    case TypeKind::kEnum:
      provider = TENON_OID_ANYENUM;
      break;
    case TypeKind::kDomain:
      provider = type.base.oid;
      break;
  }
  const Ref<Type> other = FindType(session, provider);
  return other == nullptr ? nullptr : BehaviorOf(session, *other);
}

std::unique_ptr<FunctionCall> ForEachElement(CallPtr element, TypeRef from, TypeRef to) {
  return std::make_unique<ElementwiseCall>(std::move(element), from, to);
}

StatusOr<CallPtr> OpenTypmodCall(SessionContext& session, TypeRef type, uint32_t site_flags) {
  ASSIGN_OR_RETURN(const Ref<Type> found, RequireType(session, type.oid));
  const TypeRef loose = type.WithTypmod(kNoTypmod);
  if (found->kind == TypeKind::kArray) {
    ASSIGN_OR_RETURN(CallPtr element,
                     OpenTypmodCall(session, found->element.WithTypmod(type.typmod), site_flags));
    return ForEachElement(std::move(element), loose, type);
  }
  const TypeBehavior* behavior = found->behavior;
  if (behavior == nullptr || behavior->apply_typmod.run == nullptr) {
    return SqlError(sqlstate::kSyntaxError, "type modifier is not allowed for type ",
                    Quoted(found->name));
  }
  return FunctionCall::Open(
      session, behavior->apply_typmod,
      {.args = {loose}, .result = type, .flags = site_flags, .data = behavior->data});
}

StatusOr<CallPtr> OpenBareTypeCall(SessionContext& session, TypeOperation operation, TypeRef type) {
  const OperationInfo& info = kOperations[static_cast<size_t>(operation)];
  ASSIGN_OR_RETURN(const Ref<Type> found, RequireType(session, type.oid));
  const TypeBehavior* behavior = BehaviorOf(session, *found);
  if (behavior == nullptr || (behavior->*info.kernel).run == nullptr) {
    const bool is_text = info.other_side == kTextType;
    return SqlError(is_text ? sqlstate::kFeatureNotSupported : sqlstate::kUndefinedFunction,
                    info.missing, found->sql_name.empty() ? found->name : found->sql_name);
  }
  type = found->kind == TypeKind::kDomain ? found->base : found->ref(type.typmod);
  CallSite site{.args = {info.makes_value ? info.other_side : type},
                .result = info.makes_value ? type : info.other_side,
                .data = behavior->data};
  if (operation == TypeOperation::kHash) site.args.push_back(kInt8Type);
  return FunctionCall::Open(session, behavior->*info.kernel, std::move(site));
}

StatusOr<CallPtr> OpenTypeCall(SessionContext& session, TypeOperation operation, TypeRef type) {
  ASSIGN_OR_RETURN(CallPtr call, OpenBareTypeCall(session, operation, type));
  if (operation != TypeOperation::kInput && operation != TypeOperation::kReceive) return call;
  ASSIGN_OR_RETURN(const Ref<Type> found, RequireType(session, type.oid));
  CallPtr then;
  if (found->kind == TypeKind::kDomain) {
    ASSIGN_OR_RETURN(then,
                     session.server().resolver->OpenCast(session, found->base.WithTypmod(kNoTypmod),
                                                         found->ref(), CastContext::kAssignment));
  } else if (HasTypmodCall(session, *found, type.typmod)) {
    ASSIGN_OR_RETURN(then, OpenTypmodCall(session, found->ref(type.typmod)));
  } else {
    return call;
  }
  return CallPtr(std::make_unique<ChainedCall>(std::move(call), std::move(then)));
}

StatusOr<VectorCall> OpenTypeOperation(SessionContext& session, TypeOperation operation,
                                       TypeRef type, uint32_t capacity) {
  ASSIGN_OR_RETURN(CallPtr call, OpenTypeCall(session, operation, type));
  return VectorCall(std::move(call), capacity);
}

StatusOr<Value> ParseValue(SessionContext& session, TypeRef type, std::string_view text) {
  ASSIGN_OR_RETURN(VectorCall input, OpenTypeOperation(session, TypeOperation::kInput, type, 1));
  return input.Apply(Value::FromRaw(text));
}

StatusOr<std::string> FormatValue(SessionContext& session, TypeRef type, const Value& value) {
  ASSIGN_OR_RETURN(VectorCall output, OpenTypeOperation(session, TypeOperation::kOutput, type, 1));
  ASSIGN_OR_RETURN(const Value text, output.Apply(value));
  return std::string(text.raw());
}

StatusOr<std::string> KeyOf(SessionContext& session, TypeRef type, const Value& value) {
  ASSIGN_OR_RETURN(VectorCall key, OpenTypeOperation(session, TypeOperation::kKey, type, 1));
  ASSIGN_OR_RETURN(const Value bytes, key.Apply(value));
  return std::string(bytes.raw());
}

KeyTraits KeyTraitsOf(SessionContext& session, Oid type) {
  const Ref<Type> found = FindType(session, type);
  if (found == nullptr) return {};
  if (found->kind == TypeKind::kDomain) return KeyTraitsOf(session, found->base.oid);
  const TypeBehavior* behavior = BehaviorOf(session, *found);
  if (behavior == nullptr || behavior->key.run == nullptr) return {};

  KeyTraits traits{.has_key = true, .family = behavior->family};
  if (found->kind == TypeKind::kArray) {
    const KeyTraits element = KeyTraitsOf(session, found->element.oid);
    return {.has_key = element.has_key, .family = element.family + "[]"};
  }
  for (const Field& field : found->fields) {
    traits.has_key =
        traits.has_key && (field.dropped || KeyTraitsOf(session, field.type.oid).has_key);
  }
  if (found->kind == TypeKind::kEnum) Append(traits.family, " ", found->oid);
  traits.bitwise_equal =
      found->kind == TypeKind::kEnum || (behavior->flags & TENON_TYPE_BITWISE_EQUAL) != 0;
  traits.bitwise_equal_in_typmod = (behavior->flags & TENON_TYPE_BITWISE_EQUAL_IN_TYPMOD) != 0;
  traits.key_length = behavior->key_length;
  traits.lossless = behavior->from_key.run != nullptr && behavior->key_length != nullptr;
  return traits;
}

}  // namespace tenon
