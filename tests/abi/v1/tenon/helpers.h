/* Conveniences for plugins in C. They are inline code over tenon/abi.h, and no part of the ABI. */
#ifndef TENON_HELPERS_H_
#define TENON_HELPERS_H_

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "tenon/abi.h"

/* Returns TENON_FAILED from the function at hand if `call` does. C++ has it in pages.h. */
#ifdef __cplusplus
#include "tenon/pages.h"
#else
#define TENON_TRY(call)                          \
  do {                                           \
    if ((call) != TENON_OK) return TENON_FAILED; \
  } while (0)
#endif

/* A row of a vector whose elements are of `type`, to read or to assign. */
#define TENON_AT(type, vector, row) (((type*)(vector)->values)[(row) & (vector)->row_mask])

/* True if the row is NULL. */
static inline int tenon_is_null(const tenon_vector* vector, uint32_t row) {
  return vector->nulls[row & vector->row_mask] != 0;
}

/* Makes a row of a result NULL. */
static inline void tenon_set_null(tenon_vector* result, uint32_t row) {
  result->nulls[row] = 1;
  result->has_nulls = 1;
}

/* A terminated string as a slice. */
static inline tenon_slice tenon_slice_of(const char* text) {
  const tenon_slice slice = {text, strlen(text)};
  return slice;
}

/* The stored form of a row that is not NULL, whatever its width. It lasts as long as the vector. */
static inline tenon_slice tenon_slice_at(const tenon_vector* vector, uint32_t row) {
  tenon_slice slice;
  if (vector->width == TENON_VARIABLE_WIDTH) {
    const tenon_bytes* value = &TENON_AT(const tenon_bytes, vector, row);
    slice.size = value->small.size;
    slice.data = slice.size <= TENON_INLINE_BYTES ? value->small.data : value->large.data;
  } else {
    slice.size = vector->width;
    slice.data = (const char*)vector->values + (row & vector->row_mask) * slice.size;
  }
  return slice;
}

/* Sets a row of a variable-length result. A long value is pointed at, so it must lie in an argument
 * or in memory from `allocate`. */
static inline void tenon_set_bytes(tenon_vector* result, uint32_t row, const char* data,
                                   size_t size) {
  tenon_bytes value;
  memset(&value, 0, sizeof value);
  value.small.size = (uint32_t)size;
  if (size > TENON_INLINE_BYTES) {
    memcpy(value.large.prefix, data, sizeof value.large.prefix);
    value.large.data = data;
  } else if (size > 0) {
    memcpy(value.small.data, data, size);
  }
  TENON_AT(tenon_bytes, result, row) = value;
}

/* Sets a row of a variable-length result to a copy of any bytes. Fails as `allocate` does. */
static inline tenon_status tenon_copy_bytes(const tenon_host* host, tenon_call* call,
                                            tenon_vector* result, uint32_t row, const char* data,
                                            size_t size) {
  if (size > TENON_INLINE_BYTES) {
    char* copy = host->functions->allocate(call, size);
    if (copy == NULL) return TENON_FAILED;
    data = (const char*)memcpy(copy, data, size);
  }
  tenon_set_bytes(result, row, data, size);
  return TENON_OK;
}

/* As tenon_raise, with a va_list. */
__attribute__((format(printf, 4, 0))) static inline tenon_status tenon_raise_list(
    const tenon_host* host, tenon_session* session, const char* sqlstate, const char* format,
    va_list arguments) {
  char message[512];
  if (vsnprintf(message, sizeof message, format, arguments) >= (int)sizeof message) {
    /* Drops the last character, which may have been cut in two. */
    size_t end = sizeof message - 2;
    while (end > 0 && (message[end] & 0xc0) == 0x80) --end;
    message[end] = '\0';
  }
  tenon_report error;
  memset(&error, 0, sizeof error);
  error.size = sizeof error;
  error.sqlstate = sqlstate;
  error.message = tenon_slice_of(message);
  return host->session->raise(session, &error);
}

/* Raises an error whose message is made as by printf, and cut to 510 bytes. Returns TENON_FAILED.
 */
__attribute__((format(printf, 4, 5))) static inline tenon_status tenon_raise(
    const tenon_host* host, tenon_session* session, const char* sqlstate, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const tenon_status status = tenon_raise_list(host, session, sqlstate, format, arguments);
  va_end(arguments);
  return status;
}

/* Reports an error in one row's values, from a kernel. Returns TENON_OK if the caller catches it,
 * as ON ERROR does: go on with the next row. Otherwise it raises the error. */
__attribute__((format(printf, 6, 7))) static inline tenon_status tenon_fail_row(
    const tenon_host* host, tenon_call* call, tenon_vector* result, uint32_t row,
    const char* sqlstate, const char* format, ...) {
  if (host->functions->catch_row(call, row)) {
    tenon_set_null(result, row);
    return TENON_OK;
  }
  va_list arguments;
  va_start(arguments, format);
  const tenon_status status =
      tenon_raise_list(host, host->functions->session(call), sqlstate, format, arguments);
  va_end(arguments);
  return status;
}

#endif /* TENON_HELPERS_H_ */
