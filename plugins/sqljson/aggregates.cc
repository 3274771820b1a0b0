// json_agg, json_object_agg and their kin.
#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

#include "plugins/sqljson/encoder.h"

namespace tenon::sqljson {
namespace {

// A row's `data` points at its options.
struct Options {
  bool absent_on_null;
  bool unique_keys;
};
constexpr Options kPlain = {false, false};
constexpr Options kStrict = {true, false};
constexpr Options kUnique = {false, true};
constexpr Options kUniqueStrict = {true, true};

const Options& OptionsOf(const Call& call) {
  return *static_cast<const Options*>(call.site().data);
}

// A group is a list of encoded values, each after its key if it has one. A value that is absent
// is empty.
template <typename Document, Kind kContainer>
struct Collection {
  struct Site {
    Encoder encoder;
    typename Flavor<Document>::Writer writer;
    std::string text;
  };

  void Add(Call& call) {
    Site& site = SiteState<Site>(call);
    const Oid* types = call.site().arg_types;
    const uint32_t last = kContainer == Kind::kObject ? 1 : 0;
    if (kContainer == Kind::kObject) {
      std::string_view key;
      if (call.IsNullArg(0)) {
        call.Abort(
            kIsBinary<Document> ? sqlstate::kInvalidParameterValue : sqlstate::kNullValueNotAllowed,
            "null value not allowed for object key");
      } else if (site.encoder.KeyOf(call, types[0], call.RawArg(0), key)) {
        Push(call, key);
      }
    }
    if (call.failed()) return;
    if (call.IsNullArg(last) && OptionsOf(call).absent_on_null) return Push(call, "");
    if (!site.encoder.Write(call, types[last], OptionalArg(call, last), site.writer.Reset()))
      return;
    if (site.writer.fault()) {
      Report(call, site.writer.fault());
    } else if constexpr (kIsBinary<Document>) {
      Push(call, site.writer.json().bytes());
    } else {
      Push(call, site.writer.text());
    }
  }

  Bytes Result(Call& call) const {
    if (size == 0) return call.Null();
    Site& site = SiteState<Site>(call);
    if constexpr (kIsBinary<Document>) {
      // To a jsonb object, JSON's own null is absent too.
      const bool drops_nulls = kContainer == Kind::kObject && OptionsOf(call).absent_on_null;
      site.writer.Reset().Begin(kContainer);
      ForEach(call, [&](std::string_view key, std::string_view value) {
        if (drops_nulls && Json(value).is(Kind::kNull)) return;
        kContainer == Kind::kObject ? site.writer.Member(key, Json(value))
                                    : site.writer.Value(Json(value));
      });
      site.writer.End();
      return Finish(call, site.writer);
    } else {
      const bool in_lines =
          kContainer == Kind::kArray && site.encoder.IsCompound(call, call.site().arg_types[0]);
      site.text = kContainer == Kind::kObject ? "{ " : "[";
      bool first = true;
      ForEach(call, [&](std::string_view key, std::string_view value) {
        if (!std::exchange(first, false)) site.text += in_lines && value != "null" ? ", \n " : ", ";
        if (kContainer == Kind::kObject) PrintString(site.text, key);
        site.text.append(kContainer == Kind::kObject ? " : " : "").append(value);
      });
      return call.Copy(site.text += kContainer == Kind::kObject ? " }" : "]");
    }
  }

  void Push(Call& call, std::string_view piece) {
    const size_t needed = size + sizeof(uint32_t) + piece.size();
    if (needed > capacity) {
      capacity = std::max(needed, std::min(2 * needed, kMaxValueBytes));
      char* larger = call.AllocateForGroup(capacity);
      if (larger == nullptr) return;
      std::copy(pieces, pieces + size, larger);
      pieces = larger;
    }
    Store(pieces + size, static_cast<uint32_t>(piece.size()));
    piece.copy(pieces + size + sizeof(uint32_t), piece.size());
    size = needed;
  }

  template <typename Visit>
  void ForEach(Call& call, Visit visit) const {
    const char* next = pieces;
    const auto take = [&] {
      const std::string_view piece(next + sizeof(uint32_t), Load<uint32_t>(next));
      next = piece.data() + piece.size();
      return piece;
    };
    const bool unique = OptionsOf(call).unique_keys;
    std::unordered_set<std::string_view> seen;
    while (next != pieces + size && !call.failed()) {
      const std::string_view key = kContainer == Kind::kObject ? take() : "";
      if (unique && !seen.insert(key).second) Report(call, kDuplicateKey);
      if (const std::string_view value = take(); !value.empty()) visit(key, value);
    }
  }

  char* pieces;
  size_t size;
  size_t capacity;
};

template <typename Document>
void AddAggregates(Registrar& registrar) {
  constexpr tenon_aggregate kArray = Aggregate<&Collection<Document, Kind::kArray>::Result>;
  constexpr tenon_aggregate kObject = Aggregate<&Collection<Document, Kind::kObject>::Result>;
  constexpr uint32_t kFlags = kStable | kTakesNulls;
  static constexpr AggregateRow kRows[] = {
      {"%_agg", "(anyelement) -> %", kFlags, kArray, &kPlain},
      {"%_agg_strict", "(anyelement) -> %", kFlags, kArray, &kStrict},
      {"%_object_agg", "(key any, value any) -> %", kFlags, kObject, &kPlain},
      {"%_object_agg_strict", "(key any, value any) -> %", kFlags, kObject, &kStrict},
      {"%_object_agg_unique", "(key any, value any) -> %", kFlags, kObject, &kUnique},
      {"%_object_agg_unique_strict", "(key any, value any) -> %", kFlags, kObject, &kUniqueStrict},
  };
  AddFlavored<Document>(registrar, kRows);
}

}  // namespace

void RegisterAggregates(Registrar& registrar) {
  AddAggregates<Json>(registrar);
  AddAggregates<TextJson>(registrar);
}

}  // namespace tenon::sqljson
