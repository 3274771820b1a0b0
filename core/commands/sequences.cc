#include "core/commands/sequences.h"

#include <charconv>

#include "core/catalog/catalog.h"
#include "core/catalog/sequence_store.h"
#include "core/commands/stored_expressions.h"

namespace tenon {
namespace {

int64_t MaxOf(const TypeRef& type) { return INT64_MAX >> (64 - 8 * type.width); }
int64_t MinOf(const TypeRef& type) { return -MaxOf(type) - 1; }

template <typename... Pieces>
SqlError Invalid(const Pieces&... message) {
  return SqlError(sqlstate::kInvalidParameterValue, message...);
}

// Leaves `number` alone if the option is absent, and sets it to `fallback` if it has no value.
Status Read(const std::optional<std::string>& option, int64_t fallback, int64_t& number) {
  if (!option) return OkStatus();
  number = fallback;
  if (option->empty()) return OkStatus();
  const char* end = option->data() + option->size();
  const auto [stop, error] =
      std::from_chars(option->data() + option->starts_with('+'), end, number);
  if (error == std::errc::result_out_of_range) {
    return SqlError(sqlstate::kNumericValueOutOfRange, "value ", Quoted(*option),
                    " is out of range for type bigint");
  }
  if (stop == end) return OkStatus();
  return SqlError(sqlstate::kInvalidTextRepresentation,
                  "invalid input syntax for type bigint: ", Quoted(*option));
}

Status SetType(const TypeRef& type, Sequence& sequence) {
  if (type != kInt2Type && type != kInt4Type && type != kInt8Type) {
    return Invalid(sequence.is_identity ? "identity column" : "sequence",
                   " type must be smallint, integer, or bigint");
  }
  // Limits that were those of the old type become those of the new.
  if (sequence.max == MaxOf(sequence.type)) sequence.max = MaxOf(type);
  if (sequence.min == MinOf(sequence.type)) sequence.min = MinOf(type);
  sequence.type = type;
  return OkStatus();
}

Status CheckWithinLimits(const Sequence& sequence, std::string_view what, int64_t value) {
  if (value < sequence.min) {
    return Invalid(what, " value (", value, ") cannot be less than MINVALUE (", sequence.min, ")");
  }
  if (value > sequence.max) {
    return Invalid(what, " value (", value, ") cannot be greater than MAXVALUE (", sequence.max,
                   ")");
  }
  return OkStatus();
}

// Applies all options but OWNED BY, and gives the sequence a file. A new one has no `position`.
Status Configure(Ddl& ddl, ast::SequenceOptions options, std::optional<SequencePosition> position,
                 Sequence& sequence) {
  if (!position) {
    for (auto* option : {&options.minimum, &options.maximum, &options.start, &options.restart}) {
      if (!*option) option->emplace();
    }
  }
  if (options.type) {
    ASSIGN_OR_RETURN(const TypeRef type, BindType(ddl.session, *options.type));
    RETURN_IF_ERROR(SetType(type, sequence));
  }
  RETURN_IF_ERROR(Read(options.increment, 1, sequence.increment));
  if (sequence.increment == 0) return Invalid("INCREMENT must not be zero");
  const bool ascends = sequence.increment > 0;
  RETURN_IF_ERROR(Read(options.maximum, ascends ? MaxOf(sequence.type) : -1, sequence.max));
  RETURN_IF_ERROR(Read(options.minimum, ascends ? 1 : MinOf(sequence.type), sequence.min));
  for (const int64_t limit : {sequence.max, sequence.min}) {
    if (limit >= MinOf(sequence.type) && limit <= MaxOf(sequence.type)) continue;
    return Invalid(limit == sequence.max ? "MAXVALUE (" : "MINVALUE (", limit,
                   ") is out of range for sequence data type ",
                   ddl.catalog.FormatType(sequence.type));
  }
  if (sequence.min >= sequence.max) {
    return Invalid("MINVALUE (", sequence.min, ") must be less than MAXVALUE (", sequence.max, ")");
  }
  RETURN_IF_ERROR(Read(options.start, ascends ? sequence.min : sequence.max, sequence.start));
  RETURN_IF_ERROR(CheckWithinLimits(sequence, "START", sequence.start));
  if (options.restart) position.emplace();
  RETURN_IF_ERROR(Read(options.restart, sequence.start, position->last_value));
  RETURN_IF_ERROR(CheckWithinLimits(sequence, "RESTART", position->last_value));
  RETURN_IF_ERROR(Read(options.cache, 1, sequence.cache));
  if (sequence.cache < 1) return Invalid("CACHE (", sequence.cache, ") must be greater than zero");
  sequence.cycles = options.cycle.value_or(sequence.cycles);
  sequence.columns = {{.name = "last_value", .type = kInt8Type, .not_null = true},
                      {.name = "log_cnt", .type = kInt8Type, .not_null = true},
                      {.name = "is_called", .type = kBoolType, .not_null = true}};
  ASSIGN_OR_RETURN(sequence.file,
                   ddl.catalog.catalog().sequences().Create(ddl.transaction(), *position));
  return OkStatus();
}

Status SetOwningColumn(Ddl& ddl, const ast::SequenceOptions& options, Sequence& sequence) {
  if (options.sequence_name) {
    return SqlError(sqlstate::kSyntaxError, "invalid sequence option SEQUENCE NAME");
  }
  if (!options.owned_by) return OkStatus();
  if (sequence.is_identity) return NotSupported("changing the ownership of an identity sequence");
  const ast::NameList& parts = *options.owned_by;
  sequence.owned_by = {};
  if (parts == ast::NameList{"none"}) return OkStatus();
  if (parts.size() < 2 || parts.size() > 4) {
    return SqlError(sqlstate::kSyntaxError, "invalid OWNED BY option")
        .Hint("Specify OWNED BY table.column or OWNED BY NONE.");
  }
  const auto from_end = [&](size_t n) {
    return n < parts.size() ? parts[parts.size() - 1 - n] : "";
  };
  ASSIGN_OR_RETURN(
      const Ref<Table> table,
      LockTableFor(ddl, {from_end(3), from_end(2), from_end(1)}, LockMode::kAccessShare, 0));
  if (table->owner != sequence.owner || table->schema != sequence.schema) {
    return SqlError(sqlstate::kObjectNotInPrerequisiteState,
                    "sequence must have the same owner and schema as the table it is linked to");
  }
  ASSIGN_OR_RETURN(const int column, RequireColumn(*table, parts.back()));
  sequence.owned_by = {table->oid, column};
  return OkStatus();
}

}  // namespace

Status CreateSequence(Ddl& ddl, const ast::CreateSequence& statement) {
  Sequence sequence;
  RETURN_IF_ERROR(Place(ddl, sequence, statement.name, statement.persistence));
  ASSIGN_OR_RETURN(const bool exists, AlreadyExists(ddl, sequence, statement.if_not_exists));
  if (exists) return OkStatus();
  sequence.unlogged = statement.persistence == ast::Persistence::kUnlogged;
  RETURN_IF_ERROR(Configure(ddl, statement.options, std::nullopt, sequence));
  RETURN_IF_ERROR(SetOwningColumn(ddl, statement.options, sequence));
  return ddl.catalog.Put(std::move(sequence));
}

StatusOr<Oid> CreateColumnSequence(Ddl& ddl, const Table& table, int position,
                                   const ast::SequenceOptions& options) {
  const Column& column = table.columns[position];
  if (options.type || options.owned_by) {
    return SqlError(sqlstate::kSyntaxError, "conflicting or redundant options");
  }
  const std::optional<ast::QualifiedName>& named = options.sequence_name;
  if (named && !named->schema.empty() && named->schema != ddl.catalog.SchemaName(table.schema)) {
    return SqlError(sqlstate::kObjectNotInPrerequisiteState,
                    "sequence must be in same schema as table it is linked to");
  }
  Sequence sequence;
  PlaceBeside(
      ddl, sequence, table,
      named ? named->name : ChooseRelationName(ddl, table.schema, table.name, column.name, "seq"));
  sequence.owned_by = {table.oid, position};
  sequence.is_identity = column.identity != Identity::kNone;
  sequence.unlogged = table.unlogged;
  RETURN_IF_ERROR(SetType(column.type, sequence));
  RETURN_IF_ERROR(Configure(ddl, options, std::nullopt, sequence));
  RETURN_IF_ERROR(ddl.catalog.Put(sequence));
  return sequence.oid;
}

Ref<Sequence> IdentitySequenceOf(Ddl& ddl, const Table& table, int column) {
  for (const ObjectRef& use : table.columns[column].default_value.uses) {
    if (Ref<Sequence> sequence = ddl.catalog.Find<Sequence>(use.oid)) return sequence;
  }
  return nullptr;
}

Status ChangeSequence(Ddl& ddl, Oid oid, const ast::SequenceOptions& options) {
  ASSIGN_OR_RETURN(const Ref<CatalogObject> locked,
                   ddl.catalog.Lock(oid, LockMode::kShareRowExclusive));
  if (!locked) return OkStatus();
  Sequence sequence = *locked->As<Sequence>();
  ASSIGN_OR_RETURN(const auto counter, ddl.catalog.catalog().sequences().Open(sequence));
  RETURN_IF_ERROR(Configure(ddl, options, counter->position(), sequence));
  RETURN_IF_ERROR(SetOwningColumn(ddl, options, sequence));
  return ddl.catalog.Put(std::move(sequence));
}

Status AlterSequence(Ddl& ddl, const ast::AlterSequence& statement) {
  ASSIGN_OR_RETURN(
      const Ref<Relation> relation,
      LockOwnedRelation(ddl, statement.name, LockMode::kShareRowExclusive, statement.if_exists));
  if (!relation) return OkStatus();
  RETURN_IF_ERROR(RequireKind(*relation, ObjectKind::kSequence));
  return ChangeSequence(ddl, relation->oid, statement.options);
}

ast::SequenceOptions OptionsOf(const Sequence& sequence) {
  return {.increment = Cat(sequence.increment),
          .minimum = Cat(sequence.min),
          .maximum = Cat(sequence.max),
          .start = Cat(sequence.start),
          .cache = Cat(sequence.cache),
          .cycle = sequence.cycles};
}

}  // namespace tenon
