// The I/O and keys of every record type.
#include <optional>
#include <utility>

#include "plugins/builtins/common/ascii.h"
#include "plugins/builtins/common/wire.h"
#include "plugins/builtins/container/arrays.h"
#include "plugins/builtins/container/records.h"
#include "plugins/builtins/topics.h"
#include "plugins/lib/hash/value_hash.h"
#include "tenon/record.h"

namespace tenon::builtins {
namespace {

using OptionalBytes = std::optional<std::string_view>;

// Moves a field's text, up to its comma or parenthesis, to `field`. False at the end of the input.
bool ConsumeField(std::string_view& rest, std::string& field) {
  field.clear();
  for (bool quoted = false; !rest.empty(); rest.remove_prefix(1)) {
    if (!quoted && (rest.front() == ',' || rest.front() == ')')) return true;
    if (rest.front() == '\\' || (quoted && rest.starts_with("\"\""))) {
      rest.remove_prefix(1);
      if (rest.empty()) break;
      field += rest.front();
    } else if (rest.front() == '"') {
      quoted = !quoted;
    } else {
      field += rest.front();
    }
  }
  return false;
}

template <int32_t kOperation>
class Reader {
 public:
  Bytes Input(Call& call, std::string_view text) {
    const auto malformed = [&](std::string_view detail) {
      return call.FailWithDetail(sqlstate::kInvalidTextRepresentation,
                                 Cat("malformed record literal: ", Quoted(text)), detail);
    };
    if (!Begin(call)) return {};
    std::string_view rest = text;
    SkipSpaces(rest);
    if (!Consume(rest, '(')) return malformed("Missing left parenthesis.");
    std::string field_text;
    for (const Field& field : fields_) {
      if (&field != fields_.data() && !Consume(rest, ',')) return malformed("Too few columns.");
      const bool null = rest.starts_with(',') || rest.starts_with(')');
      if (!ConsumeField(rest, field_text)) return malformed("Unexpected end of input.");
      if (!Add(call, field, null ? OptionalBytes() : field_text)) return {};
    }
    if (!Consume(rest, ')')) return malformed("Too many columns.");
    if (!TrimSpaces(rest).empty()) return malformed("Junk after right parenthesis.");
    return call.Copy(builder_.Finish());
  }

  Bytes Receive(Call& call, std::string_view bytes) {
    if (!Begin(call)) return {};
    WireReader reader(bytes);
    if (const auto count = reader.Read<uint32_t>(); reader.ok() && count != fields_.size()) {
      return call.Fail(sqlstate::kDatatypeMismatch, "wrong number of columns: ", count,
                       ", expected ", fields_.size());
    }
    for (const Field& field : fields_) {
      const auto type = reader.Read<Oid>();
      const OptionalBytes value = reader.ReadField();
      if (!reader.ok()) break;
      if (!CheckWireType(call, type, field.type) || !Add(call, field, value)) return {};
    }
    if (!reader.done()) return BadBinary(call);
    return call.Copy(builder_.Finish());
  }

 private:
  bool Begin(Call& call) {
    const Oid type = call.site().result_type;
    if (type == TENON_OID_RECORD) {
      return call.Fail(sqlstate::kFeatureNotSupported,
                       "input of anonymous composite types is not implemented");
    }
    builder_.Reset(type);
    return ListFields(call, type, fields_);
  }

  bool Add(Call& call, const Field& field, OptionalBytes external) {
    Callee* read = readers_.For(call, field.type, field.typmod);
    if (read == nullptr || !(external ? read->Apply(call, *external) : read->ApplyToNull(call))) {
      return false;
    }
    while (builder_.size() < field.place) builder_.AddNull();
    external ? builder_.Add(read->result()) : builder_.AddNull();
    return CheckSize(call, builder_.StoredSize());
  }

  TypeCalls readers_{kOperation};
  std::vector<Field> fields_;
  RecordBuilder builder_;
};

void AppendFieldText(std::string& out, std::string_view text) {
  const bool quoted =
      text.empty() || text.find_first_of("\"\\(), \t\n\v\f\r") != std::string_view::npos;
  if (quoted) out += '"';
  for (const char c : text) out.append(c == '"' || c == '\\' ? 2 : 1, c);
  if (quoted) out += '"';
}

// Keys compare only if their records have fields of the same types. So in each statement, the first
// value that a call site sees in a field sets that field's type.
class CommonShape {
 public:
  bool Admits(Call& call, const RecordView& record) {
    if (!ListFields(call, record.type(), fields_)) return false;
    const int64_t statement = host->session->time(call.session(), TENON_TIME_STATEMENT);
    if (std::exchange(statement_, statement) != statement) types_.assign(fields_.size(), 0);
    bool is_similar = fields_.size() == types_.size();
    for (size_t i = 0; is_similar && i < fields_.size(); ++i) {
      if (record.IsNull(fields_[i].place)) continue;
      if (types_[i] == 0) types_[i] = fields_[i].type;
      is_similar = types_[i] == fields_[i].type;
    }
    if (is_similar) return true;
    return call.Abort(sqlstate::kDatatypeMismatch,
                      "cannot compare records whose fields differ in number or type");
  }

 private:
  std::optional<int64_t> statement_;
  std::vector<Oid> types_;
  std::vector<Field> fields_;
};

template <int32_t kOperation>
class Writer {
 public:
  Bytes Output(Call& call, std::string_view stored) {
    out_ = "(";
    ForEachField(call, RecordView(stored), [&](const Field& field, OptionalBytes text) {
      if (&field != fields_.data()) out_ += ',';
      if (text) AppendFieldText(out_, *text);
    });
    return call.Copy(out_ += ')');
  }

  Bytes Send(Call& call, std::string_view stored) {
    out_.assign(sizeof(uint32_t), '\0');
    ForEachField(call, RecordView(stored), [&](const Field& field, OptionalBytes bytes) {
      AppendBigEndian(out_, ClientOid(call, field.type));
      AppendField(out_, bytes);
    });
    Store(out_.data(), ByteSwapped(static_cast<uint32_t>(fields_.size())));
    return call.Copy(out_);
  }

  Bytes Key(Call& call, std::string_view stored) {
    const bool shapes_vary = call.site().arg_types[0] == TENON_OID_RECORD;
    if (shapes_vary && !shape_.Admits(call, RecordView(stored))) return {};
    out_.clear();
    ForEachField(call, RecordView(stored), [&](const Field& /*field*/, OptionalBytes key) {
      Append(out_, key ? kKeyValue : kKeyNull, key.value_or(""));
    });
    return call.Copy(out_ += kKeyEnd);
  }

 private:
  template <typename Visitor>
  void ForEachField(Call& call, const RecordView& record, Visitor visit) {
    if (!ListFields(call, record.type(), fields_)) return;
    for (const Field& field : fields_) {
      visit(field, record.IsNull(field.place)
                       ? std::nullopt
                       : writers_.Apply(call, field.type, record.Raw(field.place)));
      if (call.failed() || !CheckSize(call, out_.size())) return;
    }
  }

  TypeCalls writers_{kOperation};
  CommonShape shape_;
  std::vector<Field> fields_;
  std::string out_;
};

class Hasher {
 public:
  uint64_t Hash(Call& call, std::string_view stored, uint64_t seed) {
    const RecordView record(stored);
    uint64_t result = 0;
    if (!ListFields(call, record.type(), fields_)) return result;
    for (const Field& field : fields_) {
      const bool is_null = record.IsNull(field.place);
      result = hash::WithMember(
          result, is_null ? 0 : hashes_.Hash(call, field.type, record.Raw(field.place), seed));
      if (call.failed()) break;
    }
    return result;
  }

 private:
  TypeCalls hashes_{TENON_OP_HASH};
  std::vector<Field> fields_;
};

// For IS NULL and IS NOT NULL on a record whose shape only its value knows.
bool AllFieldsAre(Call& call, std::string_view stored, bool null) {
  const RecordView record(stored);
  std::vector<Field> fields;
  if (!ListFields(call, record.type(), fields)) return false;
  for (const Field& field : fields) {
    if (record.IsNull(field.place) != null) return false;
  }
  return true;
}

}  // namespace

void RegisterRecordType(Registrar& registrar) {
  registrar.Add(
      ScalarRow{"record_fields_null", "(record, bool) -> bool", kImmutable, Kernel<AllFieldsAre>});
  registrar.Add(tenon_type{.name = "record",
                           .oid = TENON_OID_RECORD,
                           .array_oid = 2287,
                           .width = kVariableWidth,
                           .category = 'P',
                           .input = Kernel<&Reader<TENON_OP_INPUT>::Input>,
                           .output = Kernel<&Writer<TENON_OP_OUTPUT>::Output>,
                           .receive = Kernel<&Reader<TENON_OP_RECEIVE>::Receive>,
                           .send = Kernel<&Writer<TENON_OP_SEND>::Send>,
                           .key = Kernel<&Writer<TENON_OP_KEY>::Key>,
                           .hash = Kernel<&Hasher::Hash>,
                           .io_flags = kStable});
}

}  // namespace tenon::builtins
