#include "core/catalog/privileges.h"
#include "core/catalog/sequence_store.h"
#include "core/system/object_identifiers.h"

namespace tenon {
namespace {

SessionSequences& SequencesOf(Call& call) { return CatalogOf(call).sequences(); }

int64_t NextValue(Call& call, Oid sequence) {
  return ValueOrAbort(call, SequencesOf(call).Next(sequence));
}
int64_t CurrentValue(Call& call, Oid sequence) {
  return ValueOrAbort(call, SequencesOf(call).Current(sequence));
}
int64_t LastValue(Call& call) { return ValueOrAbort(call, SequencesOf(call).Last()); }

int64_t SetValue(Call& call, Oid sequence, int64_t value, bool is_called) {
  if (const Status set = SequencesOf(call).Set(sequence, value, is_called); !set.ok())
    return Abort(call, set);
  return value;
}

int64_t StoredValue(Call& call, Oid sequence) {
  const SequencePosition position = ValueOrAbort(call, SequencesOf(call).Position(sequence));
  if (!position.is_called) return call.Null();
  return position.last_value;
}

StatusOr<std::optional<std::string>> FindSerialSequence(SessionContext& session,
                                                        std::string_view table_name,
                                                        std::string_view column_name) {
  const CatalogView& catalog = session.catalog();
  ASSIGN_OR_RETURN(const Oid oid, ParseRelationName(session, table_name));
  const Ref<Relation> table = catalog.Find<Relation>(oid);
  const int column = table ? table->FindColumn(column_name) : kNoColumn;
  if (column == kNoColumn) {
    return SqlError(sqlstate::kUndefinedColumn, "column ", Quoted(column_name), " of relation ",
                    Quoted(table_name), " does not exist");
  }
  for (const Ref<CatalogObject>& owned : catalog.Linked(oid, Link::kOwnedBy)) {
    const Sequence& sequence = *owned->As<Sequence>();
    if (sequence.owned_by.column == column) return RelationName(catalog, sequence, true);
  }
  return std::nullopt;
}

std::string SerialSequence(Call& call, std::string_view table, std::string_view column) {
  return ValueOrNull(call, ValueOrAbort(call, FindSerialSequence(SessionOf(call), table, column)));
}

// The one row of a sequence that is read as a table.
class SequenceState {
 public:
  static constexpr double kEstimatedRows = 1;

  void Start(Call& call, Oid sequence) {
    position_ = ValueOrAbort(call, SequencesOf(call).Position(sequence));
  }
  bool Next(OutputRow& row) {
    if (position_) row.SetAll(position_->last_value, position_->reserved, position_->is_called);
    return std::exchange(position_, std::nullopt).has_value();
  }

 private:
  std::optional<SequencePosition> position_;
};

// The same without `log_cnt`, and with NULLs for what is no sequence or may not be read.
class SequenceData {
 public:
  static constexpr double kEstimatedRows = 1;

  void Start(Call& call, Oid oid) {
    const CatalogView& catalog = CatalogOf(call);
    const Ref<Sequence> sequence = FindVisible<Sequence>(catalog, oid);
    position_.reset();
    is_done_ = false;
    if (!sequence || (sequence->temporary && sequence->schema != catalog.temp_schema())) return;
    if ((PrivilegesOn(catalog, catalog.role(), *sequence) & kSelectPrivilege) != 0)
      position_ = ValueOrAbort(call, SequencesOf(call).Position(oid));
  }
  bool Next(OutputRow& row) {
    if (std::exchange(is_done_, true)) return false;
    if (position_) {
      row.SetAll(position_->last_value, position_->is_called);
    } else {
      row.SetNull(0);
      row.SetNull(1);
    }
    return true;
  }

 private:
  std::optional<SequencePosition> position_;
  bool is_done_ = false;
};

constexpr ScalarRow kFunctions[] = {
    {"nextval", "(regclass) -> int8", kVolatile, Kernel<NextValue>},
    {"currval", "(regclass) -> int8", kVolatile, Kernel<CurrentValue>},
    {"lastval", "() -> int8", kVolatile, Kernel<LastValue>},
    {"setval", "(regclass, int8, is_called bool = 'true') -> int8", kVolatile, Kernel<SetValue>},
    {"pg_sequence_last_value", "(regclass) -> int8", kVolatile, Kernel<StoredValue>},
    {"pg_get_serial_sequence", "(text, text) -> text", kStable, Kernel<SerialSequence>},
};

}  // namespace

void RegisterSequenceFunctions(Registrar& registrar) {
  registrar.Add(kFunctions);
  registrar.Add(TableRow{"pg_sequence_state",
                         "(oid) -> table(last_value int8, log_cnt int8, is_called bool)", kVolatile,
                         TableFunction<SequenceState>});
  registrar.Add(TableRow{"pg_get_sequence_data",
                         "(regclass) -> table(last_value int8, is_called bool)", kVolatile,
                         TableFunction<SequenceData>});
}

}  // namespace tenon
