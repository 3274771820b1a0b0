#include "plugins/gin/key_sink.h"

#include <algorithm>
#include <utility>

#include "tenon/pages.h"

namespace tenon::gin {
namespace {

constexpr size_t kGroupOverheadBytes = 128;
// A larger size is taken for garbage.
constexpr uint32_t kMaxSupportBytes = 4096;

}  // namespace

tenon_status FindSupport(const tenon_index& index, uint32_t column,
                         const tenon_gin_support*& support) {
  const tenon_operator_class& operator_class = *index.columns[column].operator_class;
  support = static_cast<const tenon_gin_support*>(operator_class.support);
  if (support == nullptr || !TENON_HAS_FIELD(support, extract_query) ||
      support->size > kMaxSupportBytes || support->extract_keys == nullptr ||
      support->extract_query == nullptr) {
    return Raise(index.session, sqlstate::kInvalidObjectDefinition,
                 Cat("operator class ", Quoted(operator_class.name),
                     " of access method gin is missing a support function"));
  }
  const std::string_view table(reinterpret_cast<const char*>(support), support->size);
  if (support->reserved != 0 || table.find_first_not_of('\0', sizeof *support) != table.npos) {
    return Raise(index.session, sqlstate::kFeatureNotSupported,
                 Cat("operator class ", Quoted(operator_class.name),
                     " uses a field that access method gin does not know"));
  }
  return TENON_OK;
}

KeySink::KeySink(tenon_session* owner)
    : tenon_gin_keys{sizeof(tenon_gin_keys), 0, owner, AddKey, AddValue} {}

KeySink::~KeySink() {
  for (const auto& [type, encoder] : encoders_) {
    if (encoder.call != nullptr) host->functions->close(encoder.call);
  }
}

tenon_status KeySink::AddKey(tenon_gin_keys* keys, tenon_slice key) {
  auto& sink = *static_cast<KeySink*>(keys);
  TENON_TRY(host->session->check_interrupt(sink.session));
  return pages::Guarded(
      sink.session, [&] { return sink.Take(MakeKey(sink.column_, KeyKind::kWhole, View(key))); });
}

tenon_status KeySink::AddValue(tenon_gin_keys* keys, tenon_oid type, tenon_slice stored) {
  return pages::Guarded(keys->session,
                        [&] { return static_cast<KeySink*>(keys)->Encode(type, stored); });
}

tenon_status KeySink::Encode(tenon_oid type, tenon_slice stored) {
  Encoder& encoder = encoders_[type];
  if (encoder.call == nullptr) {
    const tenon_type_info* info = nullptr;
    TENON_TRY(host->types->describe(session, type, &info));
    encoder.width = info->width;
    TENON_TRY(host->types->open(session, TENON_OP_KEY, type, -1, &encoder.call));
  }
  Bytes value{};
  Bytes key{};
  uint8_t value_is_null = 0;
  uint8_t key_is_null = 0;
  Vector argument{&value, &value_is_null, 0, encoder.width, 0, 0};
  Vector result{&key, &key_is_null, kEveryRow, kVariableWidth, 0, 0};
  SetRaw(argument, 0, View(stored));
  const Vector* arguments[] = {&argument};
  tenon_row_errors errors = RowErrors();
  TENON_TRY(host->functions->invoke(encoder.call, arguments, Rows::First(1), &result, &errors));
  return AddKey(this, Slice(View(key)));
}

Inverter::Inverter(const tenon_index& index, size_t budget_bytes, Consumer consumer)
    : KeySink(index.session),
      index_(index),
      budget_bytes_(budget_bytes),
      consumer_(std::move(consumer)) {}

tenon_status Inverter::Add(const tenon_index_entries& entries) {
  for (column_ = 0; column_ < index_.column_count; ++column_) {
    const tenon_gin_support* support = nullptr;
    TENON_TRY(FindSupport(index_, column_, support));
    const Vector& values = *entries.columns[column_];
    for (uint32_t i = 0; i < entries.count; ++i) {
      const uint32_t position = entries.positions.ids[i];
      const bool is_null = IsNull(values, position);
      row_ = entries.rows[i];
      has_key_ = false;
      if (!is_null) TENON_TRY(support->extract_keys(Slice(RawAt(values, position)), this));
      if (!has_key_)
        TENON_TRY(Take(MakeKey(column_, is_null ? KeyKind::kNull : KeyKind::kKeyless)));
    }
  }
  return TENON_OK;
}

tenon_status Inverter::Take(std::string key) {
  has_key_ = true;
  const size_t key_bytes = key.size();
  std::vector<RowId>& rows = groups_[std::move(key)];
  if (rows.empty()) {
    held_bytes_ += kGroupOverheadBytes + key_bytes;
  } else if (rows.back() == row_) {
    return TENON_OK;
  }
  rows.push_back(row_);
  held_bytes_ += 2 * sizeof(RowId);  // A vector may be half empty.
  return held_bytes_ > budget_bytes_ ? Flush() : TENON_OK;
}

tenon_status Inverter::Flush() {
  std::vector<decltype(groups_)::value_type*> ordered;
  ordered.reserve(groups_.size());
  for (auto& group : groups_) ordered.push_back(&group);
  std::sort(ordered.begin(), ordered.end(), [](auto* a, auto* b) { return a->first < b->first; });
  for (auto* group : ordered) {
    std::vector<RowId>& rows = group->second;
    if (!std::is_sorted(rows.begin(), rows.end())) std::sort(rows.begin(), rows.end());
    TENON_TRY(host->session->check_interrupt(session));
    TENON_TRY(consumer_(group->first, rows));
  }
  groups_.clear();
  held_bytes_ = 0;
  return TENON_OK;
}

}  // namespace tenon::gin
