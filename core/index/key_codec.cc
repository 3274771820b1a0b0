#include "core/index/key_codec.h"

#include <algorithm>

#include "core/runtime/type_operations.h"

namespace tenon {
namespace {

void AppendVarint(std::string& out, size_t number) {
  for (; number >= 0x80; number >>= 7) out.push_back(static_cast<char>(number | 0x80));
  out.push_back(static_cast<char>(number));
}

bool TakeVarint(std::string_view& bytes, size_t& number) {
  number = 0;
  for (int shift = 0; shift < 35 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= size_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

void AppendValue(std::string& out, const Vector& vector, uint32_t row) {
  if (IsNull(vector, row)) return AppendVarint(out, 0);
  const std::string_view raw = RawAt(vector, row);
  AppendVarint(out, raw.size() + 1);
  out.append(raw);
}

bool TakeValue(std::string_view& bytes, std::string_view& value) {
  size_t size = 0;
  if (!TakeVarint(bytes, size) || size > bytes.size() + 1) return false;
  if (size == 0) return true;
  value = bytes.substr(0, size - 1);
  bytes.remove_prefix(size - 1);
  return true;
}

void Invert(std::string_view bytes, char* out) {
  for (const char byte : bytes) *out++ = static_cast<char>(~byte);
}

}  // namespace

StatusOr<KeyLayout> KeyLayout::Of(SessionContext& session, const Index& index) {
  KeyLayout layout;
  for (const IndexKey& key : index.keys) {
    RETURN_IF_ERROR(RequireType(session, key.type.oid).status());
    const KeyTraits traits = KeyTraitsOf(session, key.type.oid);
    layout.keys_.push_back({key.type, key.descending, key.nulls_first});
    layout.types_.push_back(key.type);
    layout.key_lengths_.push_back(traits.lossless ? traits.key_length : nullptr);
    layout.has_payload_ |= !traits.lossless;
  }
  for (size_t column = index.keys.size(); column < index.columns.size(); ++column) {
    layout.types_.push_back(index.columns[column].type);
    layout.has_payload_ = true;
  }
  return layout;
}

size_t KeyLayout::KeyLength(size_t column, std::string_view bytes) const {
  if (!keys_[column].descending) return key_lengths_[column](bytes.data(), bytes.size());
  char plain[TENON_PAGE_BYTES];
  bytes = bytes.substr(0, sizeof plain);
  Invert(bytes, plain);
  return key_lengths_[column](plain, bytes.size());
}

bool KeyLayout::Split(std::string_view key, std::string_view payload,
                      std::span<StoredColumn> columns) const {
  for (size_t position = 0; position < columns.size(); ++position) {
    StoredColumn& column = columns[position] = {};
    if (position >= keys_.size()) {
      if (!TakeValue(payload, column.value)) return false;
      continue;
    }
    if (key.empty()) return false;
    size_t size = 0;
    if (key.front() == KeyEncoder::kNotNull) {
      if (!in_payload(position)) {
        size = position + 1 == keys_.size() ? key.size() - 1 : KeyLength(position, key.substr(1));
      } else if (!TakeVarint(payload, size) || !TakeValue(payload, column.value)) {
        return false;
      }
      if (size == 0 || size >= key.size()) return false;
    }
    column.key = key.substr(0, size + 1);
    key.remove_prefix(size + 1);
  }
  return true;
}

StatusOr<EntryEncoder> EntryEncoder::Open(SessionContext& session, const KeyLayout& layout,
                                          bool with_payloads) {
  ASSIGN_OR_RETURN(KeyEncoder whole_keys, KeyEncoder::Open(session, layout.keys()));
  EntryEncoder encoder(layout, std::move(whole_keys), with_payloads && layout.has_payload());
  encoder.lossy_keys_.resize(layout.keys().size());
  if (!encoder.with_payloads_ || layout.keys().size() == 1) return encoder;
  for (size_t column = 0; column < layout.keys().size(); ++column) {
    if (!layout.in_payload(column)) continue;
    ASSIGN_OR_RETURN(KeyEncoder part, KeyEncoder::Open(session, layout.keys().subspan(column, 1)));
    encoder.lossy_keys_[column].emplace(std::move(part));
  }
  return encoder;
}

Status EntryEncoder::Encode(const Batch& batch) {
  RETURN_IF_ERROR(whole_keys_.Encode(batch.columns, batch.rows));
  if (keys_.size() < batch.rows.count) {
    keys_.resize(batch.rows.count);
    payloads_.resize(batch.rows.count, Slice(""));
  }
  for (uint32_t i = 0; i < batch.rows.count; ++i) keys_[i] = Slice(whole_keys_.key(batch.rows[i]));
  return with_payloads_ ? EncodePayloads(batch) : OkStatus();
}

Status EntryEncoder::EncodePayloads(const Batch& batch) {
  for (size_t column = 0; column < lossy_keys_.size(); ++column) {
    if (!lossy_keys_[column]) continue;
    RETURN_IF_ERROR(lossy_keys_[column]->Encode(batch.columns.subspan(column), batch.rows));
  }
  payload_bytes_.clear();
  for (uint32_t i = 0; i < batch.rows.count; ++i) {
    const uint32_t row = batch.rows[i];
    const size_t start = payload_bytes_.size();
    for (size_t column = 0; column < layout_.column_count(); ++column) {
      if (!layout_.in_payload(column)) continue;
      const Vector& values = *batch.columns[column];
      if (column < lossy_keys_.size()) {
        if (IsNull(values, row)) continue;
        const KeyEncoder& key = lossy_keys_[column] ? *lossy_keys_[column] : whole_keys_;
        AppendVarint(payload_bytes_, key.key(row).size() - 1);
      }
      AppendValue(payload_bytes_, values, row);
    }
    payloads_[i].size = payload_bytes_.size() - start;
  }
  const char* next = payload_bytes_.data();
  for (uint32_t i = 0; i < batch.rows.count; next += payloads_[i++].size) payloads_[i].data = next;
  return OkStatus();
}

StatusOr<std::unique_ptr<EntryDecoder>> EntryDecoder::Open(SessionContext& session,
                                                           const KeyLayout& layout,
                                                           std::span<const int> columns,
                                                           uint32_t capacity) {
  std::unique_ptr<EntryDecoder> decoder(new EntryDecoder(layout));
  for (const int column : columns) {
    const TypeRef type = layout.type(column);
    const bool in_payload = layout.in_payload(column);
    Output output{column, VectorBuffer(in_payload ? type.width : kVariableWidth, capacity)};
    if (!in_payload) {
      ASSIGN_OR_RETURN(output.from_key,
                       OpenTypeOperation(session, TypeOperation::kFromKey, type, capacity));
    }
    decoder->outputs_.push_back(std::move(output));
    decoder->split_.resize(std::max<size_t>(decoder->split_.size(), column + 1));
  }
  return decoder;
}

bool EntryDecoder::Set(Output& output, uint32_t row, const StoredColumn& column) {
  if (column.is_null()) {
    SetNull(output.stored, row);
    return true;
  }
  std::string_view raw = output.from_key ? column.key.substr(1) : column.value;
  if (output.from_key && layout_.keys()[output.column].descending) {
    char* plain = inverted_.Allocate(raw.size());
    Invert(raw, plain);
    raw = {plain, raw.size()};
  }
  if (output.stored.width != kVariableWidth && raw.size() != output.stored.width) return false;
  SetRaw(output.stored, row, raw);
  return true;
}

StatusOr<bool> EntryDecoder::Decode(const tenon_slice* keys, const tenon_slice* payloads,
                                    Rows rows) {
  inverted_.Reset();
  for (Output& output : outputs_) output.stored.ClearNulls();
  for (const uint32_t row : rows) {
    if (!layout_.Split(View(keys[row]), View(payloads[row]), split_)) return false;
    for (Output& output : outputs_) {
      if (!Set(output, row, split_[output.column])) return false;
    }
  }
  for (Output& output : outputs_) {
    if (output.from_key) RETURN_IF_ERROR(output.from_key->Run(output.stored, rows));
  }
  return true;
}

}  // namespace tenon
