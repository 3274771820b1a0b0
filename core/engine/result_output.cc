#include "core/engine/result_output.h"

#include <deque>

#include "core/catalog/catalog_view.h"
#include "core/runtime/session_context.h"
#include "core/runtime/type_operations.h"

namespace tenon {

Status ResultEncoder::Start(Client& client, std::span<const Format> formats) {
  const size_t count = shape_.fields.size();
  if (formats.size() == count) {
    formats_.assign(formats.begin(), formats.end());
  } else {
    formats_.assign(count, formats.empty() ? Format::kText : formats[0]);
  }
  RETURN_IF_ERROR(client.StartRows(shape_.fields, formats_));
  converters_.resize(count);
  columns_.resize(count);
  for (size_t i = 0; i < count; ++i) {
    Converter& converter = converters_[i];
    const Format format = shape_.types[i].oid == TENON_OID_TEXT ? Format::kStored : formats_[i];
    if (converter.format == format) [[likely]]
      continue;
    converter = {};
    if (format == Format::kStored) continue;
    const TypeOperation operation =
        format == Format::kText ? TypeOperation::kOutput : TypeOperation::kSend;
    ASSIGN_OR_RETURN(converter.call, OpenTypeOperation(session_, operation, shape_.types[i]));
    converter.format = format;
  }
  return OkStatus();
}

Status ResultEncoder::Send(Client& client, const Batch& batch) {
  for (size_t i = 0; i < columns_.size(); ++i) {
    std::optional<VectorCall>& call = converters_[i].call;
    columns_[i] = call ? &call->result() : batch.columns[i];
    if (!call) continue;
    Status status = call->Run(*batch.columns[i], batch.rows);
    if (status.ok()) [[likely]]
      continue;
    if (batch.rows.count == 1 || !IsOversizeBatch(status)) return status;
    const uint32_t half = batch.rows.count / 2;
    RETURN_IF_ERROR(Send(client, {batch.columns, batch.rows.Slice(0, half)}));
    return Send(client, {batch.columns, batch.rows.Slice(half, batch.rows.count - half)});
  }
  return client.SendRows({columns_, batch.rows});
}

void ClientSink::PreferBinary() {
  static constexpr Format kAllBinary[] = {Format::kBinary};
  if (!formats_) formats_ = kAllBinary;
}

void AddField(SessionContext& session, ResultField field, ResultShape& shape) {
  constexpr Oid kRecordArray = 2287;
  shape.types.push_back(field.type);
  if (const Ref<Type> type = session.catalog().FindType(field.type.oid)) {
    if (type->kind == TypeKind::kDomain) field.type = type->base;
    if (type->is_anonymous_record())
      field.type = type->kind == TypeKind::kArray ? TypeRef{kRecordArray} : kRecordType;
  }
  shape.fields.push_back(std::move(field));
}

ResultShape TextShape(std::span<const std::string> names) {
  ResultShape shape;
  for (const std::string& name : names) shape.fields.push_back({name, kTextType});
  shape.types.assign(names.size(), kTextType);
  return shape;
}

Status SendTextRows(SessionContext& session, const ResultShape& shape,
                    std::span<const std::string> cells, RowSink& sink) {
  ResultEncoder encoder(session, shape);
  RETURN_IF_ERROR(sink.Start(encoder));
  std::deque<Constant> row;
  std::vector<const Vector*> columns;
  while (row.size() < shape.fields.size()) columns.push_back(&row.emplace_back(kVariableWidth));
  for (size_t start = 0; start < cells.size(); start += row.size()) {
    for (size_t i = 0; i < row.size(); ++i) row[i].SetToRaw(cells[start + i]);
    RETURN_IF_ERROR(sink.Add({columns, Rows::First(1)}));
  }
  return OkStatus();
}

}  // namespace tenon
