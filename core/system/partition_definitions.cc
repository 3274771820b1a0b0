// Partition keys, bounds and the conditions that bounds stand for, as SQL text.
#include "absl/strings/ascii.h"
#include "core/runtime/partition_key.h"
#include "core/runtime/type_operations.h"
#include "core/sql/bind/deparse.h"
#include "core/sql/parse/keywords.h"
#include "core/system/definitions.h"

namespace tenon {
namespace {

Status AppendDatum(SessionContext& session, const TypeRef& type, const Value& value,
                   std::string& out) {
  if (value.is_null()) {
    out += "NULL";
    return OkStatus();
  }
  ASSIGN_OR_RETURN(const std::string text, FormatValue(session, type, value));
  constexpr Oid kNumericOid = 1700;
  const bool is_bare = absl::ascii_isdigit(text.empty() ? ' ' : text.front()) &&
                       (type.oid == TENON_OID_INT4 ||
                        (type.oid == kNumericOid && text.find('.') != std::string::npos));
  out += type.oid == TENON_OID_BOOL ? (text == "t" ? "true" : "false")
         : is_bare                  ? text
                                    : QuoteString(text);
  return OkStatus();
}

Status AppendRangeEnd(SessionContext& session, const PartitionKey& key, const RangeBound& bound,
                      std::string& out) {
  for (size_t i = 0; i < bound.datums.size(); ++i) {
    const RangeDatum& datum = bound.datums[i];
    out += i == 0 ? "(" : ", ";
    if (datum.kind != RangeDatum::kValue) {
      out += datum.kind == RangeDatum::kMinValue ? "MINVALUE" : "MAXVALUE";
    } else {
      RETURN_IF_ERROR(AppendDatum(session, key.parts[i].type, datum.value, out));
    }
  }
  out += ')';
  return OkStatus();
}

std::string GetPartitionKey(Call& call, Oid oid) {
  const Ref<Table> table = FindVisible<Table>(CatalogOf(call), oid);
  if (!table || !table->is_partitioned()) return ValueOrNull<std::string>(call, std::nullopt);
  const PartitionKey& key = *table->partition_key;
  std::string parts;
  for (const KeyPart& part : key.parts)
    Append(parts, parts.empty() ? "" : ", ", KeyText(SessionOf(call), *table, part, false));
  constexpr std::string_view kStrategies[] = {"RANGE", "LIST", "HASH"};
  return Cat(kStrategies[static_cast<int>(key.strategy) - 1], " (", parts, ')');
}

std::string Joined(const std::vector<std::string>& terms, std::string_view separator) {
  std::string text;
  for (const std::string& term : terms) Append(text, text.empty() ? "" : separator, term);
  return terms.size() == 1 ? text : Cat('(', text, ')');
}

// Writes conditions on the key of one partitioned table.
class ConditionWriter {
 public:
  ConditionWriter(SessionContext& session, const Table& parent)
      : session_(session), parent_(parent) {
    for (const KeyPart& part : parent.partition_key->parts)
      keys_.push_back(KeyText(session, parent, part, false));
  }

  // Appends the terms of a conjunction.
  Status Write(const PartitionBound& bound, std::vector<std::string>& terms) const {
    if (bound.is_default) return WriteDefault(terms);
    if (bound.strategy == PartitionStrategy::kList) return WriteList(bound, terms);
    if (bound.strategy == PartitionStrategy::kHash) {
      std::string call = Cat("satisfies_hash_partition('", parent_.oid, "'::oid, ", bound.modulus,
                             ", ", bound.remainder);
      for (const std::string& key : keys_) Append(call, ", ", key);
      terms.push_back(call + ')');
      return OkStatus();
    }
    for (const std::string& key : keys_) terms.push_back(Cat('(', key, " IS NOT NULL)"));
    RETURN_IF_ERROR(WriteRangeEnd(bound.lower, " >= ", " > ", terms));
    return WriteRangeEnd(bound.upper, " < ", " <= ", terms);
  }

 private:
  StatusOr<std::string> Constant(size_t part, const Value& value) const {
    return Deparse(session_, MakeConstant(parent_.partition_key->parts[part].type, value));
  }

  Status WriteRangeEnd(const RangeBound& end, std::string_view comparison,
                       std::string_view after_maximum, std::vector<std::string>& terms) const {
    std::vector<std::string> keys;
    std::vector<std::string> values;
    for (size_t i = 0; i < keys_.size() && end.datums[i].kind == RangeDatum::kValue; ++i) {
      keys.push_back(keys_[i]);
      ASSIGN_OR_RETURN(values.emplace_back(), Constant(i, end.datums[i].value));
    }
    if (end.datums.back().kind == RangeDatum::kMaxValue) comparison = after_maximum;
    if (!keys.empty())
      terms.push_back(Cat('(', Joined(keys, ", "), comparison, Joined(values, ", "), ')'));
    return OkStatus();
  }

  Status WriteList(const PartitionBound& bound, std::vector<std::string>& terms) const {
    const std::string& key = keys_.front();
    std::vector<std::string> choices;
    std::string values;
    size_t count = 0;
    for (const ListItem& item : bound.items) {
      if (item.value.is_null()) {
        choices.push_back(Cat('(', key, " IS NULL)"));
        continue;
      }
      ASSIGN_OR_RETURN(const std::string value, Constant(0, item.value));
      Append(values, count++ > 0 ? ", " : "", value);
    }
    if (choices.empty()) terms.push_back(Cat('(', key, " IS NOT NULL)"));
    if (count > 0)
      choices.push_back(
          Cat('(', key, " = ", count > 1 ? Cat("ANY (ARRAY[", values, "])") : values, ')'));
    terms.push_back(Joined(choices, " OR "));
    return OkStatus();
  }

  Status WriteDefault(std::vector<std::string>& terms) const {
    std::vector<std::string> others;
    for (const Ref<Table>& sibling : session_.catalog().ChildrenOf(parent_.oid)) {
      if (sibling->partition_bound->is_default) continue;
      std::vector<std::string> own;
      RETURN_IF_ERROR(Write(*sibling->partition_bound, own));
      if (!own.empty()) others.push_back(Joined(own, " AND "));
    }
    if (!others.empty()) terms.push_back(Cat("(NOT ", Joined(others, " OR "), ')'));
    return OkStatus();
  }

  SessionContext& session_;
  const Table& parent_;
  std::vector<std::string> keys_;
};

// With its ancestors' first.
Status WriteCondition(SessionContext& session, const Table& table,
                      std::vector<std::string>& terms) {
  if (!table.is_partition()) return OkStatus();
  const Ref<Table> parent = session.catalog().Find<Table>(table.parents.front());
  RETURN_IF_ERROR(WriteCondition(session, *parent, terms));
  return ConditionWriter(session, *parent).Write(*table.partition_bound, terms);
}

std::string GetPartitionCondition(Call& call, Oid oid) {
  std::vector<std::string> terms;
  if (const Ref<Table> table = FindVisible<Table>(CatalogOf(call), oid)) {
    if (const Status written = WriteCondition(SessionOf(call), *table, terms); !written.ok())
      Abort(call, written);
  }
  if (terms.empty()) call.Null();
  return Joined(terms, " AND ");
}

// (table, modulus, remainder, the key's values...)
class HashCheck {
 public:
  bool Satisfies(Call& call, std::optional<Oid> table, std::optional<int32_t> modulus,
                 std::optional<int32_t> remainder) {
    if (!table || !modulus || !remainder) return false;
    if (*modulus <= 0 || *remainder < 0 || *remainder >= *modulus) {
      return call.Fail(sqlstate::kInvalidParameterValue,
                       "a hash partition needs a modulus above zero, and a remainder below that");
    }
    const uint64_t hash = ValueOrAbort(call, RowHash(call, *table));
    return hash % *modulus == static_cast<uint64_t>(*remainder);
  }

 private:
  static constexpr uint32_t kFirstValue = 3;

  Status Open(Call& call, Oid oid) {
    const Ref<Table> table = FindVisible<Table>(CatalogOf(call), oid);
    if (!table || !table->is_partitioned() ||
        table->partition_key->strategy != PartitionStrategy::kHash)
      return SqlError(sqlstate::kInvalidParameterValue, "OID ", oid,
                      " is not a hash partitioned table");
    const std::vector<KeyPart>& parts = table->partition_key->parts;
    const std::span given(call.site().arg_types + kFirstValue, call.site().arg_count - kFirstValue);
    const auto is_of = [](const KeyPart& part, Oid type) { return part.type.oid == type; };
    if (!std::equal(parts.begin(), parts.end(), given.begin(), given.end(), is_of)) {
      return SqlError(sqlstate::kInvalidParameterValue,
                      "the values are not of the types of the partition key of ",
                      Quoted(table->name));
    }
    ASSIGN_OR_RETURN(router_, PartitionRouter::Open(SessionOf(call), *table->partition_key));
    table_ = oid;
    return OkStatus();
  }

  StatusOr<uint64_t> RowHash(Call& call, Oid table) {
    if (table_ != table) RETURN_IF_ERROR(Open(call, table));
    std::vector<const Vector*> values;
    for (uint32_t i = kFirstValue; i < call.site().arg_count; ++i) values.push_back(&call.arg(i));
    RETURN_IF_ERROR(router_.Compute(values, Rows::Only(call.row())));
    return router_.RowHash(call.row());
  }

  std::optional<Oid> table_;
  PartitionRouter router_;
};

constexpr ScalarRow kFunctions[] = {
    {"satisfies_hash_partition", "(oid, int4, int4, variadic any) -> bool", kStable | kTakesNulls,
     Kernel<&HashCheck::Satisfies>},
    {"pg_get_partkeydef", "(oid) -> text", kStable, Kernel<GetPartitionKey>},
    {"pg_get_partition_constraintdef", "(oid) -> text", kStable, Kernel<GetPartitionCondition>},
};

}  // namespace

StatusOr<std::string> BoundDefinition(SessionContext& session, const Table& partition) {
  const PartitionBound& bound = *partition.partition_bound;
  if (bound.is_default) return "DEFAULT";
  if (bound.strategy == PartitionStrategy::kHash) {
    return Cat("FOR VALUES WITH (modulus ", bound.modulus, ", remainder ", bound.remainder, ')');
  }
  const Ref<Table> parent = session.catalog().Find<Table>(partition.parents.front());
  const PartitionKey& key = *parent->partition_key;
  std::string text = "FOR VALUES ";
  if (bound.strategy == PartitionStrategy::kRange) {
    text += "FROM ";
    RETURN_IF_ERROR(AppendRangeEnd(session, key, bound.lower, text));
    text += " TO ";
    RETURN_IF_ERROR(AppendRangeEnd(session, key, bound.upper, text));
    return text;
  }
  for (const ListItem& item : bound.items) {
    text += &item == bound.items.data() ? "IN (" : ", ";
    RETURN_IF_ERROR(AppendDatum(session, key.parts.front().type, item.value, text));
  }
  return text + ')';
}

void RegisterPartitionDefinitions(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon
