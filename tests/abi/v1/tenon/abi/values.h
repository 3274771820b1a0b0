/* Values, vectors and row sets: how data passes between the host and a plugin. */
#ifndef TENON_ABI_VALUES_H_
#define TENON_ABI_VALUES_H_

#include <stddef.h>
#include <stdint.h>

/* Whether the struct at `pointer`, which starts with its size, is new enough to have `field`. */
#define TENON_HAS_FIELD(pointer, field) \
  ((const char*)(&(pointer)->field + 1) <= (const char*)(pointer) + (pointer)->size)

/* What a fallible call returns. TENON_FAILED always comes with an error raised on the session. */
typedef int32_t tenon_status;
enum { TENON_OK = 0, TENON_FAILED = 1 };

/* Names a type or a catalog object. 0 names nothing. */
typedef uint32_t tenon_oid;

/* One client's state, or a background worker's. One thread owns it at a time; a parallel worker
 * has a session of its own that reads its leader's settings and catalog. */
typedef struct tenon_session tenon_session;

/* A plugin that is being loaded. Valid only inside its `init`. */
typedef struct tenon_registrar tenon_registrar;

/* Text or bytes that somebody else owns. Not terminated. */
typedef struct tenon_slice {
  const char* data;
  size_t size;
} tenon_slice;

enum {
  TENON_BATCH_ROWS = 1024,  /* No vector has more rows. */
  TENON_VARIABLE_WIDTH = 0, /* The width of a type whose values are tenon_bytes. */
  TENON_INLINE_BYTES = 12,
  TENON_MAX_VALUE_BYTES = 256 * 1024 * 1024
};

/* A variable-length value. Up to TENON_INLINE_BYTES lie in `small.data`, padded with zeros, so
 * that two short values are equal exactly when their 16 bytes are. Longer ones lie elsewhere, at
 * any alignment, and `large.prefix` repeats their first four bytes. */
typedef union tenon_bytes {
  struct {
    uint32_t size;
    char data[TENON_INLINE_BYTES];
  } small;
  struct {
    uint32_t size;
    char prefix[4];
    const char* data;
  } large;
} tenon_bytes;

/* A column of values of one type.
 *
 * Row r is element `r & row_mask` of `values` and of `nulls`. The mask is all ones, or 0 for a
 * constant, whose one element stands for every row. The value of a NULL row is arbitrary.
 * `nulls` is never a null pointer; whoever sets an element to 1 sets `has_nulls` too, and while
 * `has_nulls` is 0 every element is 0. */
typedef struct tenon_vector {
  void* values;
  uint8_t* nulls;
  uint32_t row_mask;
  uint8_t width; /* 1, 2, 4, 8 or 16 bytes an element, or TENON_VARIABLE_WIDTH. */
  uint8_t has_nulls;
  uint16_t reserved;
} tenon_vector;

/* The rows of a batch to work on, in ascending order. A result goes to the row that its arguments
 * came from; other rows are neither read nor written. */
typedef struct tenon_rows {
  const uint16_t* ids;
  uint32_t count;
  uint32_t reserved;
} tenon_rows;

/* The types that the core knows before any plugin is loaded, under PostgreSQL's OIDs. The core
 * fixes their layout and a plugin supplies their behaviour. */
enum {
  TENON_OID_BOOL = 16,  /* One byte, 0 or 1. */
  TENON_OID_BYTEA = 17, /* Any bytes. */
  TENON_OID_CHAR = 18,  /* One byte. */
  TENON_OID_NAME = 19,  /* As text, of at most 63 bytes. */
  TENON_OID_INT8 = 20,
  TENON_OID_INT2 = 21,
  TENON_OID_INT4 = 23,
  TENON_OID_TEXT = 25, /* Valid UTF-8 without NUL. */
  TENON_OID_OID = 26,  /* uint32_t. */
  TENON_OID_TID = 27,  /* A row id: uint64_t, page << 16 | slot. */
  TENON_OID_FLOAT4 = 700,
  TENON_OID_FLOAT8 = 701,
  TENON_OID_UNKNOWN = 705,      /* A literal whose type is not yet known; as text. */
  TENON_OID_TIMESTAMPTZ = 1184, /* int64_t microseconds since 2000-01-01 00:00 UTC. */
  TENON_OID_RECORD = 2249,
  TENON_OID_ANY = 2276,
  TENON_OID_ANYARRAY = 2277,
  TENON_OID_VOID = 2278, /* One byte, 0. */
  TENON_OID_ANYELEMENT = 2283,
  TENON_OID_ANYNONARRAY = 2776,
  TENON_OID_ANYENUM = 3500,
  TENON_OID_ANYCOMPATIBLE = 5077,
  TENON_OID_ANYCOMPATIBLEARRAY = 5078,
  TENON_OID_ANYCOMPATIBLENONARRAY = 5079
};

#endif /* TENON_ABI_VALUES_H_ */
