/* The stored forms of arrays and records, with readers. Both are variable-length values, are
 * little-endian, and may lie at any alignment. The C++ wrapper has builders too.
 *
 * An array is:
 *     a tenon_array_header
 *     a tenon_array_dimension for each dimension
 *     if any element is NULL: a bit an element, lowest bit first, set for NULL
 *     fixed width:    the elements in row-major order, zeros for a NULL
 *     variable width: for each element the uint32_t offset of its end in the data, then the data
 *
 * A record is:
 *     a tenon_record_header
 *     for each field the uint32_t offset of its end in the data, plus TENON_NULL_FIELD if NULL
 *     the data: the stored form of each field that is not NULL
 *
 * A record's fields are the members that `describe` gives for its type, dropped ones included. */
#ifndef TENON_ABI_CONTAINERS_H_
#define TENON_ABI_CONTAINERS_H_

#include <string.h>

#include "tenon/abi/values.h"

enum { TENON_MAX_ARRAY_DIMENSIONS = 6, TENON_MAX_ARRAY_ELEMENTS = (1 << 27) - 1 };

typedef struct tenon_array_header {
  tenon_oid element_type;
  uint32_t count;    /* Of elements, in all dimensions. */
  uint8_t width;     /* Of an element, or TENON_VARIABLE_WIDTH. */
  uint8_t rank;      /* The number of dimensions: 0 exactly when there are no elements. */
  uint8_t has_nulls; /* 1 exactly when an element is NULL. */
  uint8_t reserved;
} tenon_array_header;

typedef struct tenon_array_dimension {
  int32_t length;
  int32_t lower; /* The first subscript. */
} tenon_array_dimension;

typedef struct tenon_record_header {
  tenon_oid type;
  uint32_t count; /* Of fields. Those that the type has gained since are NULL. */
} tenon_record_header;

#define TENON_NULL_FIELD 0x80000000u

/* The stored form of element `position` of `array`, counting from 0 in row-major order. Its `data`
 * is NULL for a NULL, and past the last element.
 * Thread: any.
 * Ownership: the result points into `array`.
 * Errors: none.
 * Since: 1. */
static inline tenon_slice tenon_array_element(tenon_slice array, uint32_t position) {
  tenon_slice element = {NULL, 0};
  tenon_array_header header;
  memcpy(&header, array.data, sizeof header);
  if (position >= header.count) return element;
  const char* at = array.data + sizeof header + header.rank * sizeof(tenon_array_dimension);
  if (header.has_nulls != 0) {
    if (((uint8_t)at[position / 8] >> position % 8 & 1) != 0) return element;
    at += (header.count + 7) / 8;
  }
  if (header.width != TENON_VARIABLE_WIDTH) {
    element.data = at + (size_t)position * header.width;
    element.size = header.width;
    return element;
  }
  uint32_t start = 0;
  uint32_t end = 0;
  if (position > 0) memcpy(&start, at + (position - 1) * sizeof start, sizeof start);
  memcpy(&end, at + position * sizeof end, sizeof end);
  element.data = at + header.count * sizeof end + start;
  element.size = end - start;
  return element;
}

/* The stored form of field `position` of `record`, counting from 0. Its `data` is NULL for a NULL.
 * Thread: any.
 * Ownership: the result points into `record`.
 * Errors: none.
 * Since: 1. */
static inline tenon_slice tenon_record_field(tenon_slice record, uint32_t position) {
  tenon_slice field = {NULL, 0};
  tenon_record_header header;
  memcpy(&header, record.data, sizeof header);
  if (position >= header.count) return field;
  const char* ends = record.data + sizeof header;
  uint32_t start = 0;
  uint32_t end = 0;
  if (position > 0) memcpy(&start, ends + (position - 1) * sizeof start, sizeof start);
  memcpy(&end, ends + position * sizeof end, sizeof end);
  if ((end & TENON_NULL_FIELD) != 0) return field;
  start &= ~TENON_NULL_FIELD;
  field.data = ends + header.count * sizeof end + start;
  field.size = end - start;
  return field;
}

#endif /* TENON_ABI_CONTAINERS_H_ */
