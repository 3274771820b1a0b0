// The jsonpath type, its operators, and jsonb_path_query and its kin.
#include <string>
#include <string_view>
#include <vector>

#include "plugins/sqljson/path/evaluator.h"
#include "plugins/sqljson/support.h"

namespace tenon::sqljson {
namespace {

constexpr std::string_view kBinaryVersion = "\1";

class Codec {
 public:
  Bytes Read(Call& call, std::string_view text) {
    if (!evaluator_.Load(call, text)) return {};
    std::string canonical;
    PrintPath(canonical, evaluator_.path());
    // It can be longer and deeper than the source, and so pass a limit.
    return evaluator_.Load(call, canonical) ? call.Copy(canonical) : Bytes{};
  }
  static Bytes Write(BytesRef stored) { return stored; }
  static std::string Send(std::string_view stored) { return Cat(kBinaryVersion, stored); }
  Bytes Receive(Call& call, std::string_view bytes) {
    if (!bytes.starts_with(kBinaryVersion))
      return call.Fail(sqlstate::kInvalidBinaryRepresentation,
                       "unsupported jsonpath version number");
    const bool is_text =
        (text_.is_open() || text_.OpenOperation(call, TENON_OP_RECEIVE, TENON_OID_TEXT)) &&
        text_.Apply(call, bytes.substr(1));
    return is_text ? Read(call, bytes.substr(1)) : Bytes{};
  }

 private:
  Evaluator evaluator_;
  Callee text_;
};

// The arguments are the document, the path and, but for the operators, `vars` and `silent`. A row
// that has `data` may use the session's time zone.
class Query {
 public:
  static constexpr double kEstimatedRows = 1000;

  explicit Query(Call& call) : is_operator_(call.site().arg_count == 2) {
    if (call.site().data != nullptr) evaluator_.AllowTimeZone();
  }

  bool Exists(Call& call, std::string_view document) {
    bool found = false;
    if (!Prepare(call)) return false;
    if (!evaluator_.Exists(call, Json(document), variables_, found) && Forgive(call))
      return call.Null();
    return found;
  }

  bool Match(Call& call, std::string_view document) {
    if (!Collect(call, document)) return false;
    const std::vector<Json>& items = evaluator_.items();
    const Kind kind = items.size() == 1 ? items[0].kind() : Kind::kNoItem;
    if (IsBoolean(kind)) return kind == Kind::kTrue;
    if (kind == Kind::kNull || silent_) return call.Null();
    return call.Fail(sqlstate::kSingletonSqlJsonItemRequired, "single boolean result is expected");
  }

  Bytes All(Call& call, std::string_view document) {
    if (!Collect(call, document)) return {};
    builder_.Reset().Begin(Kind::kArray);
    for (const Json item : evaluator_.items()) builder_.Value(item);
    builder_.End();
    return Finish(call, builder_);
  }

  Bytes First(Call& call, std::string_view document) {
    if (!Collect(call, document)) return {};
    return evaluator_.items().empty() ? static_cast<Bytes>(call.Null()) : Item(call, 0);
  }

  void Start(Call& call, std::string_view document) {
    next_ = 0;
    Collect(call, document);
  }
  bool Next(Call& call, OutputRow& row) {
    if (next_ == evaluator_.items().size()) return false;
    row.Set(0, Item(call, next_++));
    return true;
  }

 private:
  bool Prepare(Call& call) {
    if (!is_operator_) {
      variables_ = Json(call.RawArg(2));
      silent_ = ValueAt<bool>(call.arg(3), call.row());
      if (!variables_.is(Kind::kObject))
        return call.Fail(sqlstate::kInvalidParameterValue, "\"vars\" argument is not an object");
    }
    return evaluator_.Load(call, call.RawArg(1));
  }

  // After an error: true if it is to be passed over.
  bool Forgive(Call& call) {
    if (!call.stopped() && !silent_) Report(call, evaluator_.fault());
    return !call.failed();
  }

  bool Collect(Call& call, std::string_view document) {
    document_ = document;
    return Prepare(call) && (evaluator_.Collect(call, Json(document), variables_) || Forgive(call));
  }

  Bytes Item(Call& call, size_t i) {
    const Json item = evaluator_.items()[i];
    if (!IsDateTime(item.kind())) return Share(call, item.bytes(), document_);
    builder_.Reset().Value(item);
    return Finish(call, builder_);
  }

  const bool is_operator_;
  Evaluator evaluator_;
  Builder builder_;
  std::string_view document_;
  Json variables_;
  bool silent_ = true;
  size_t next_ = 0;
};

constexpr ScalarRow kOperators[] = {
    {"@?", "(jsonb, jsonpath) -> bool", kImmutable, Kernel<&Query::Exists>},
    {"@@", "(jsonb, jsonpath) -> bool", kImmutable, Kernel<&Query::Match>},
    {"jsonb_path_exists_opr", "(jsonb, jsonpath) -> bool", kImmutable, Kernel<&Query::Exists>},
    {"jsonb_path_match_opr", "(jsonb, jsonpath) -> bool", kImmutable, Kernel<&Query::Match>},
};

// Adds the function and its _tz twin.
template <typename Code>
void AddQuery(Registrar& registrar, std::string_view name, std::string_view result, Code code) {
  static constexpr bool kUsesZone = true;
  const std::string signature =
      Cat("(target jsonb, path jsonpath, vars jsonb = '{}', silent bool = 'false') -> ", result);
  registrar.Add(FunctionRow<Code>{Cat(name).c_str(), signature.c_str(), kImmutable, code});
  registrar.Add(
      FunctionRow<Code>{Cat(name, "_tz").c_str(), signature.c_str(), kStable, code, &kUsesZone});
}

}  // namespace

void RegisterPathFunctions(Registrar& registrar) {
  registrar.Add(tenon_type{.name = "jsonpath",
                           .oid = kJsonPathOid,
                           .array_oid = 4073,
                           .width = kVariableWidth,
                           .input = Kernel<&Codec::Read>,
                           .output = Kernel<&Codec::Write>,
                           .receive = Kernel<&Codec::Receive>,
                           .send = Kernel<&Codec::Send>});
  registrar.Add(kOperators);
  AddQuery(registrar, "jsonb_path_exists", "bool", Kernel<&Query::Exists>);
  AddQuery(registrar, "jsonb_path_match", "bool", Kernel<&Query::Match>);
  AddQuery(registrar, "jsonb_path_query_array", "jsonb", Kernel<&Query::All>);
  AddQuery(registrar, "jsonb_path_query_first", "jsonb", Kernel<&Query::First>);
  AddQuery(registrar, "jsonb_path_query", "setof jsonb", TableFunction<Query>);
}

}  // namespace tenon::sqljson
