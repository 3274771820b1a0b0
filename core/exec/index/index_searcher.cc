#include "core/exec/index/index_searcher.h"

#include "core/runtime/type_operations.h"
#include "tenon/array.h"

namespace tenon {
namespace {

Status Encode(KeyEncoder& encoder, const Vector& value) {
  const Vector* columns[] = {&value};
  return encoder.Encode(columns, Rows::First(1));
}

StatusOr<TypeRef> ElementTypeOf(SessionContext& session, TypeRef array) {
  ASSIGN_OR_RETURN(Ref<Type> type, RequireType(session, array.oid));
  return type->kind == TypeKind::kDomain ? ElementTypeOf(session, type->base) : type->element;
}

}  // namespace

StatusOr<std::unique_ptr<IndexSearcher>> IndexSearcher::Open(OperatorBuilder& builder,
                                                             const IndexSearch& search,
                                                             const Options& options) {
  std::unique_ptr<IndexSearcher> searcher(new IndexSearcher(search, options));
  ASSIGN_OR_RETURN(searcher->index_, OpenIndex::Open(builder.session(), search.index));
  ASSIGN_OR_RETURN(searcher->scan_, IndexScan::Open(*searcher->index_, options.kind, options.heap,
                                                    options.wants_keys));
  ExprList computed;
  for (const IndexCondition& condition : search.conditions) {
    RETURN_IF_ERROR(searcher->AddArguments(builder, condition, computed));
  }
  if (options.distance != nullptr) {
    RETURN_IF_ERROR(searcher->AddArguments(builder, *options.distance, computed));
  }
  if (!computed.empty()) {
    ASSIGN_OR_RETURN(searcher->program_, builder.Compile({}, {}, computed, /*capacity=*/1));
  }
  return searcher;
}

Status IndexSearcher::AddArguments(OperatorBuilder& builder, const IndexCondition& condition,
                                   ExprList& computed) {
  int key = condition.key;
  for (const ExprPtr& expr : condition.arguments) {
    Argument argument{.output = computed.size(), .type = expr->type};
    is_constant_ &= expr->kind == ExprKind::kConstant;
    if (expr->kind == ExprKind::kParameter) {
      ASSIGN_OR_RETURN(argument.parameter, builder.Parameter(expr->index));
    } else {
      computed.push_back(expr);
    }
    if (condition.kind == IndexCondition::kAnyOfArray) {
      ASSIGN_OR_RETURN(argument.type, ElementTypeOf(builder.session(), expr->type));
    }
    if (index_->has_key_bytes()) {
      ASSIGN_OR_RETURN(argument.encoder, EncoderFor(key, argument.type));
    }
    arguments_.push_back(argument);
    if (condition.kind == IndexCondition::kCompareRow) ++key;
  }
  return OkStatus();
}

StatusOr<KeyEncoder*> IndexSearcher::EncoderFor(int key, TypeRef type) {
  for (const auto& known : encoders_) {
    if (known->key == key && known->type == type.oid) return &known->encoder;
  }
  KeyColumn column = index_->layout().keys()[key];
  column.type = type;
  ASSIGN_OR_RETURN(KeyEncoder encoder, KeyEncoder::Open(index_->context(), {&column, 1}, 1));
  encoders_.push_back(std::make_unique<Encoder>(Encoder{key, type.oid, std::move(encoder)}));
  return &encoders_.back()->encoder;
}

Status IndexSearcher::Start() {
  if (has_ranges_) {
    scan_->Start(options_.backward);
    return OkStatus();
  }
  scan_->StartEmpty();
  if (program_ != nullptr) RETURN_IF_ERROR(program_->Run({{}, Rows::First(1)}, values_));
  if (!index_->has_key_bytes()) {
    StartWithScanKeys();
    return OkStatus();
  }
  scan_->ranges().Clear();
  const Argument* arguments = arguments_.data();
  for (const IndexCondition& condition : search_.conditions) {
    RETURN_IF_ERROR(AddCondition(condition, arguments));
    arguments += condition.arguments.size();
  }
  has_ranges_ = is_constant_;
  scan_->Start(options_.backward);
  return OkStatus();
}

Status IndexSearcher::AddCondition(const IndexCondition& condition, const Argument* arguments) {
  KeyRanges& ranges = scan_->ranges();
  switch (condition.kind) {
    case IndexCondition::kCompare:
      RETURN_IF_ERROR(Encode(*arguments->encoder, ValueOf(*arguments)));
      ranges.AddComparison(condition.key, condition.strategy, arguments->encoder->key(0));
      break;
    case IndexCondition::kAnyOfArray:
      RETURN_IF_ERROR(AddElements(*arguments));
      ranges.EndList(condition.key);
      break;
    case IndexCondition::kAnyOfList:
    case IndexCondition::kCompareRow:
      for (const Argument& argument : std::span(arguments, condition.arguments.size())) {
        RETURN_IF_ERROR(Encode(*argument.encoder, ValueOf(argument)));
        ranges.AddToList(argument.encoder->key(0));
      }
      if (condition.kind == IndexCondition::kAnyOfList) {
        ranges.EndList(condition.key);
      } else {
        ranges.EndRowComparison(condition.key, condition.strategy);
      }
      break;
    case IndexCondition::kIsNull:
      ranges.AddIsNull(condition.key);
      break;
    case IndexCondition::kIsNotNull:
      ranges.AddIsNotNull(condition.key);
      break;
  }
  return OkStatus();
}

Status IndexSearcher::AddElements(const Argument& array) {
  const Vector& value = ValueOf(array);
  if (IsNull(value, 0)) return OkStatus();
  const ArrayView elements(RawAt(value, 0));
  Constant element(array.type.width);
  for (uint32_t i = 0; i < elements.size(); ++i) {
    RETURN_IF_ERROR(index_->context().CheckInterrupt());
    if (elements.IsNull(i)) continue;
    element.SetToRaw(elements.Raw(i));
    RETURN_IF_ERROR(Encode(*array.encoder, element));
    scan_->ranges().AddToList(array.encoder->key(0));
  }
  return OkStatus();
}

// No row meets a condition with a NULL, and every row is equally far from one.
void IndexSearcher::StartWithScanKeys() {
  const size_t condition_count = search_.conditions.size();
  scan_keys_.clear();
  scan_arguments_.resize(arguments_.size());
  for (size_t i = 0; i < arguments_.size(); ++i) {
    const Vector& value = ValueOf(arguments_[i]);
    if (IsNull(value, 0)) {
      if (i < condition_count) return;
      break;
    }
    const IndexCondition& condition =
        i < condition_count ? search_.conditions[i] : *options_.distance;
    scan_keys_.push_back({.column = static_cast<uint32_t>(condition.key),
                          .strategy = condition.strategy,
                          .argument_type = arguments_[i].type.oid,
                          .argument = Slice(scan_arguments_[i].assign(RawAt(value, 0)))});
  }
  scan_->Start(std::span(scan_keys_).first(condition_count),
               scan_keys_.size() > condition_count ? &scan_keys_.back() : nullptr);
}

}  // namespace tenon
