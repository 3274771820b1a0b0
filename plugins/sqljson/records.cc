// json_populate_record, json_to_record and their kin.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "plugins/sqljson/populator.h"

namespace tenon::sqljson {
namespace {

using Stored = Populator::Stored;

bool SameFieldTypes(const TypeInfo& a, const TypeInfo& b) {
  return std::equal(a.members.begin(), a.members.end(), b.members.begin(), b.members.end(),
                    [](const Member& x, const Member& y) { return x.type == y.type; });
}

template <typename Document>
class Records {
 public:
  static constexpr double kEstimatedRows = 100;

  Bytes Populate(Call& call, std::optional<Raw> first, Stored json) {
    const Stored base = first ? Stored(first->bytes) : std::nullopt;
    if (!Open(call, base, call.site().result_type)) return {};
    if (json)
      return Flavor<Document>::Readable(call, *json) ? Make(call, Document(*json), base) : Bytes{};
    return base ? MakeBytes(*base) : static_cast<Bytes>(call.Null());
  }
  Bytes Create(Call& call, std::string_view json) { return Populate(call, std::nullopt, json); }

  // SQL/JSON's coercion to an array, a record, or a type whose input needs its typmod.
  // The first argument only gives the type.
  Raw Coerce(Call& call, std::optional<Raw> /*witness*/, Stored json) {
    if (!json) return call.Null();
    if (populator_.type() == 0 &&
        !populator_.Open(call, call.site().result_type, call.site().result_typmod))
      return {};
    Stored result;
    const bool made = populator_.info().kind == TENON_KIND_BASE
                          ? populator_.Make(call, Document(*json), std::nullopt, result)
                          : populator_.MakeCompound(call, Document(*json), std::nullopt, result);
    return made && result ? Raw{*result} : static_cast<Raw>(call.Null());
  }

  // The document is the last argument, and the base record the one before it, if any.
  void Start(Call& call) {
    const uint32_t last = call.site().arg_count - 1;
    base_ = last == 0 || call.IsNullArg(0) ? Stored() : call.RawArg(0);
    elements_.reset();
    if (!Open(call, base_, call.site().result_type) || call.IsNullArg(last)) return;
    const Document array(call.RawArg(last));
    if (!array.is(Kind::kArray)) {
      call.Abort(sqlstate::kInvalidParameterValue,
                 Cat("cannot make a set of records of a JSON ", KindName(array.kind())));
    } else if (Flavor<Document>::Readable(call, array.bytes())) {
      elements_.emplace(array);
    }
  }

  bool Next(Call& call, OutputRow& row) {
    if (!elements_ || !elements_->Next()) return false;
    row.Set(0, Make(call, elements_->value(), base_));
    return true;
  }

 private:
  bool OpenAs(Call& call, Oid type) {
    if (type != populator_.type() && !populator_.Open(call, type)) return false;
    if (populator_.info().kind == TENON_KIND_RECORD) return true;
    return call.Abort(sqlstate::kDatatypeMismatch, "first argument must be a row type");
  }

  // The row type is the call's or, if that is just `record`, the base value's.
  bool Open(Call& call, Stored base, Oid declared) {
    if (declared != TENON_OID_RECORD && !OpenAs(call, declared)) return false;
    const Oid given = base ? RecordView(*base).type() : Oid{TENON_OID_RECORD};
    const Oid type = declared == TENON_OID_RECORD ? given : declared;
    if (type == TENON_OID_RECORD) {
      return call.Abort(sqlstate::kFeatureNotSupported, "could not determine row type for result",
                        "",
                        "Provide a non-null record argument, or call the function in the FROM "
                        "clause using a column definition list.");
    }
    if (!OpenAs(call, type)) return false;
    if (!base || given == populator_.info().oid) return true;
    TypeInfo other;
    if (!call.Describe(given, other)) return false;
    if (SameFieldTypes(other, populator_.info())) return true;
    return call.Abort(sqlstate::kDatatypeMismatch,
                      "function return row and query-specified return row do not match");
  }

  Bytes Make(Call& call, Document json, Stored base) {
    Stored result;
    return populator_.MakeCompound(call, json, base, result) ? call.Copy(result.value_or(""))
                                                             : Bytes{};
  }

  Populator populator_;
  Stored base_;
  std::optional<typename Document::Cursor> elements_;
};

// Runs jsonb_populate_record with its errors caught.
class Validator {
 public:
  void Run(Call& call, Rows rows, Vector& result) {
    if (!populate_.is_open() &&
        !populate_.OpenFunction(call, "jsonb_populate_record", {call.site().arg_types, 2}))
      return;
    std::vector<Bytes> records(kBatchRows);
    std::vector<uint8_t> nulls(kBatchRows);
    std::vector<uint8_t> caught(kBatchRows);
    Vector ignored = {records.data(), nulls.data(), kEveryRow, kVariableWidth};
    tenon_row_errors errors = RowErrors(caught.data());
    const Vector* args[] = {&call.arg(0), &call.arg(1)};
    if (!call.Check(host->functions->invoke(populate_.handle(), args, rows, &ignored, &errors)))
      return;
    for (const uint32_t row : rows) Values<bool>(result)[row] = caught[row] == 0;
  }

 private:
  Callee populate_;
};

template <typename Document>
void AddRecords(Registrar& registrar) {
  static constexpr ScalarRow kScalars[] = {
      {"%_populate_record", "(base anyelement, from_json %) -> anyelement", kStable | kTakesNulls,
       Kernel<&Records<Document>::Populate>},
      {"%_to_record", "(%) -> record", kStable, Kernel<&Records<Document>::Create>},
  };
  static constexpr TableRow kTables[] = {
      {"%_populate_recordset", "(base anyelement, from_json %) -> setof anyelement",
       kStable | kTakesNulls, TableFunction<Records<Document>>},
      {"%_to_recordset", "(%) -> setof record", kStable | kTakesNulls,
       TableFunction<Records<Document>>},
  };
  AddFlavored<Document>(registrar, kScalars);
  AddFlavored<Document>(registrar, kTables);
}

constexpr ScalarRow kBinaryOnly[] = {
    {"jsonb_populate_record_valid", "(anyelement, jsonb) -> bool", kStable | kTakesNulls,
     BatchKernel<&Validator::Run>},
    {"sqljson_populate", "(anyelement, jsonb) -> anyelement", kTakesNulls,
     Kernel<&Records<Json>::Coerce>},
};

}  // namespace

void RegisterRecords(Registrar& registrar) {
  AddRecords<Json>(registrar);
  AddRecords<TextJson>(registrar);
  registrar.Add(kBinaryOnly);
}

}  // namespace tenon::sqljson
