#include "core/catalog/encoding.h"

#include <bit>
#include <optional>
#include <type_traits>

#include "core/catalog/stored_fields.h"

namespace tenon {
namespace {

// A reader may skip a field with a tag from here on. Any other unknown field changes the meaning
// of the object, so that it must refuse.
constexpr uint64_t kFirstSkippableTag = 1000;

template <typename T>
concept Integer = std::is_integral_v<T> || std::is_enum_v<T>;

void PutVarint(std::string& out, uint64_t number) {
  for (; number >= 0x80; number >>= 7) out.push_back(static_cast<char>(number | 0x80));
  out.push_back(static_cast<char>(number));
}

bool TakeVarint(std::string_view& in, uint64_t& number) {
  number = 0;
  for (int shift = 0; shift < 64 && !in.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(in.front());
    in.remove_prefix(1);
    number |= static_cast<uint64_t>(byte & 0x7F) << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

class FieldWriter {
 public:
  explicit FieldWriter(std::string& out) : out_(out) {}

  void operator()(uint64_t tag, std::string_view payload) {
    PutVarint(out_, tag);
    PutVarint(out_, payload.size());
    out_.append(payload);
  }
  void operator()(uint64_t tag, std::string& text) { (*this)(tag, std::string_view(text)); }
  void operator()(uint64_t tag, Value& value) {
    if (!value.is_null()) (*this)(tag, value.raw());
  }
  void operator()(uint64_t tag, double& number) {
    auto bits = std::bit_cast<int64_t>(number);
    (*this)(tag, bits);
  }
  template <typename T>
  void operator()(uint64_t tag, std::vector<T>& items) {
    for (T& item : items) (*this)(tag, item);
  }
  template <typename T>
  void operator()(uint64_t tag, std::optional<T>& item) {
    if (item) (*this)(tag, *item);
  }
  template <typename T>
  void operator()(uint64_t tag, T& item) {
    std::string payload;
    if constexpr (Integer<T>) {
      const auto number = static_cast<int64_t>(item);
      PutVarint(payload, static_cast<uint64_t>(number) << 1 ^ static_cast<uint64_t>(number >> 63));
    } else {
      FieldWriter nested(payload);
      VisitFields(item, nested);
    }
    (*this)(tag, payload);
  }

 private:
  std::string& out_;
};

template <typename T>
bool ReadStruct(std::string_view in, T& item);

bool Read(std::string_view in, std::string& text) {
  text = in;
  return true;
}

bool Read(std::string_view in, Value& value) {
  value = Value::FromRaw(in);
  return true;
}

template <typename T>
bool Read(std::string_view in, T& item) {
  if constexpr (Integer<T> || std::is_same_v<T, double>) {
    uint64_t folded = 0;
    if (!TakeVarint(in, folded) || !in.empty()) return false;
    const auto number = static_cast<int64_t>(folded >> 1 ^ (0 - (folded & 1)));
    if constexpr (Integer<T>) {
      item = static_cast<T>(number);
      return static_cast<int64_t>(item) == number;
    } else {
      item = std::bit_cast<double>(number);
      return true;
    }
  } else {
    return ReadStruct(in, item);
  }
}

template <typename T>
bool Read(std::string_view in, std::vector<T>& items) {
  return Read(in, items.emplace_back());
}

template <typename T>
bool Read(std::string_view in, std::optional<T>& item) {
  return Read(in, item.emplace());
}

// Puts one stored field into the member that has its tag.
struct FieldReader {
  template <typename T>
  void operator()(uint64_t member_tag, T& member) {
    if (member_tag == tag) ok = Read(payload, member);
  }

  uint64_t tag;
  std::string_view payload;
  bool ok;
};

template <typename T>
bool ReadStruct(std::string_view in, T& item) {
  while (!in.empty()) {
    uint64_t tag = 0;
    uint64_t size = 0;
    if (!TakeVarint(in, tag) || !TakeVarint(in, size) || size > in.size()) return false;
    FieldReader reader{tag, in.substr(0, size), tag >= kFirstSkippableTag};
    VisitFields(item, reader);
    if (!reader.ok) return false;
    in.remove_prefix(size);
  }
  return true;
}

template <typename... T, typename Visitor>
void VisitAmong(ObjectKind kind, Visitor& visit) {
  ((T::Includes(kind) ? visit(static_cast<T*>(nullptr)) : void()), ...);
}

// Calls `visit` with a null pointer to the type of this kind, if there is such a kind.
template <typename Visitor>
void VisitKind(ObjectKind kind, Visitor visit) {
  VisitAmong<SqlDatabase, Role, Schema, Table, Index, SqlView, Sequence, CompositeType, Domain,
             Enum, Statistics, Extension, PluginRecord>(kind, visit);
}

}  // namespace

std::string EncodeObject(const CatalogObject& object) {
  std::string out(1, static_cast<char>(object.kind));
  FieldWriter writer(out);
  // The field lists serve reading too, so they take members that are not const.
  VisitKind(object.kind,
            [&]<typename T>(T*) { VisitFields(const_cast<T&>(*object.As<T>()), writer); });
  return out;
}

StatusOr<Ref<CatalogObject>> DecodeObject(std::string_view bytes) {
  Ref<CatalogObject> result;
  if (!bytes.empty()) {
    VisitKind(static_cast<ObjectKind>(bytes.front()), [&]<typename T>(T*) {
      auto object = std::make_shared<T>();
      if (ReadStruct(bytes.substr(1), *object) && object->oid != kNoOid) result = std::move(object);
    });
  }
  if (result) return result;
  return SqlError(sqlstate::kDataCorrupted,
                  "a catalog object is damaged, or was written by a newer version");
}

}  // namespace tenon
