#include "core/plan/key_maker.h"

#include "tenon/array.h"

namespace tenon {

StatusOr<KeyEncoder*> KeyMaker::EncoderFor(TypeRef type) {
  for (auto& [oid, encoder] : encoders_) {
    if (oid == type.oid) return &encoder;
  }
  const KeyColumn column{type};
  ASSIGN_OR_RETURN(KeyEncoder encoder, KeyEncoder::Open(session_, {&column, 1}, 1));
  return &encoders_.emplace_back(type.oid, std::move(encoder)).second;
}

Status KeyMaker::Append(TypeRef type, const Vector& value, bool elements,
                        std::vector<std::string>& keys) {
  if (IsNull(value, 0)) {
    keys.emplace_back();
    return OkStatus();
  }
  if (!elements) {
    ASSIGN_OR_RETURN(KeyEncoder * encoder, EncoderFor(type));
    const Vector* const column = &value;
    static constexpr uint16_t kFirstRow = 0;
    RETURN_IF_ERROR(encoder->Encode({&column, 1}, Rows(&kFirstRow, 1)));
    keys.emplace_back(encoder->key(0));
    return OkStatus();
  }
  const ArrayView array(RawAt(value, 0));
  const TypeRef element_type{array.element_type(), kNoTypmod, array.element_width()};
  Constant element(element_type.width);
  for (uint32_t i = 0; i < array.size(); ++i) {
    array.IsNull(i) ? element.SetToNull() : element.SetToRaw(array.Raw(i));
    RETURN_IF_ERROR(Append(element_type, element, false, keys));
  }
  return OkStatus();
}

}  // namespace tenon
