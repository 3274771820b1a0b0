/* Adding types, and using those of others. */
#ifndef TENON_ABI_TYPES_H_
#define TENON_ABI_TYPES_H_

#include "tenon/abi/functions.h"

enum {
  TENON_TYPE_PREFERRED = 1 << 0,     /* Wins ties within its category. */
  TENON_TYPE_BITWISE_EQUAL = 1 << 1, /* Two values are equal only if their stored forms are. */
  TENON_TYPE_COLLATABLE = 1 << 2
};

/* A base type; its array type comes with it.
 *
 * Registering TENON_OID_ANYARRAY, TENON_OID_RECORD or TENON_OID_ANYENUM supplies the kernels of
 * every array, composite or enum type, and the call site tells which type is meant. The stored
 * forms of the first two are in tenon/array.h and tenon/record.h; an enum is its int64_t rank. */
typedef struct tenon_type {
  uint32_t size;
  uint32_t flags;
  const char* name;     /* As in pg_type: "int4". */
  const char* sql_name; /* As messages show it: "integer". NULL for the same. */
  tenon_oid oid;        /* For a type of PostgreSQL's. With 0 the host makes one from the name. */
  tenon_oid array_oid;  /* The same. Pseudo-types have no array type. */
  uint8_t width;
  char category;         /* pg_type.typcategory; 0 for 'U'. */
  int16_t client_length; /* pg_type.typlen, if it differs from the width. */
  const void* data;      /* For the call sites of all its kernels. */

  /* `input` and `output` are required. The site of `input` and `receive` has the typmod too, which
   * they may use; the host runs `apply_typmod` after them in any case. */
  tenon_kernel input;   /* (text) -> T */
  tenon_kernel output;  /* (T) -> text */
  tenon_kernel receive; /* (bytea) -> T, from PostgreSQL's binary format. */
  tenon_kernel send;    /* (T) -> bytea */

  /* (T) -> bytea: the value's key bytes, by which the host sorts, groups, joins and indexes. Keys
   * compare with memcmp as the values do, are equal exactly when the values are, and none is a
   * prefix of another. They reach the disk, so they never change. Without it T has no order. */
  tenon_kernel key;
  /* (bytea) -> T: the inverse, for a type whose key loses nothing. */
  tenon_kernel from_key;
  /* Optional, with `from_key`: the length of the key that `bytes` starts with; 0 if there is none.
   */
  size_t (*key_length)(const char* bytes, size_t available);
  /* Types that name the same family have keys that compare with each other. NULL for its own. */
  const char* key_family;

  /* Optional. Turns the numbers of `T(5, 2)` into a typmod, which is never negative. */
  tenon_status (*parse_typmod)(tenon_session* session, const int32_t* numbers, uint32_t count,
                               int32_t* typmod);
  /* Writes the whole name of T with a typmod, as snprintf would: "numeric(5,2)". */
  void (*format_typmod)(int32_t typmod, char* out, size_t capacity);
  /* (T) -> T: fits a value to the site's `result_typmod`. */
  tenon_kernel apply_typmod;

  /* TENON_FN_STABLE if `input` or `output` depends on settings or the time. */
  uint32_t io_flags;
} tenon_type;

enum {
  TENON_KIND_BASE = 0,
  TENON_KIND_ARRAY = 1,
  TENON_KIND_RECORD = 2,
  TENON_KIND_DOMAIN = 3,
  TENON_KIND_ENUM = 4,
  TENON_KIND_PSEUDO = 5
};

/* A field of a record type, or a label of an enum. */
typedef struct tenon_member {
  const char* name;
  int64_t rank;   /* Of a label. */
  tenon_oid type; /* Of a field. 0 if it was dropped; stored records keep its place. */
  int32_t typmod;
  uint8_t width;
} tenon_member;

typedef struct tenon_type_info {
  uint32_t size;
  uint32_t flags;
  tenon_oid oid;
  tenon_oid client_oid; /* What a client is told: `record` for an anonymous row. */
  tenon_oid inner;      /* An array's element type, or a domain's base type, never a domain. */
  int32_t inner_typmod; /* Of a domain. */
  tenon_oid array;      /* The type of arrays of this type, or 0. */
  uint8_t kind;
  uint8_t width;
  char category;
  const char* name; /* As messages show it. */
  uint32_t member_count;
  const tenon_member* members; /* Fields by position, labels by rank. */
} tenon_type_info;

enum {
  TENON_OP_INPUT = 0, /* This and TENON_OP_RECEIVE apply the typmod and a domain's checks. */
  TENON_OP_OUTPUT = 1,
  TENON_OP_RECEIVE = 2,
  TENON_OP_SEND = 3,
  TENON_OP_KEY = 4,
  TENON_OP_FROM_KEY = 5
};

typedef struct tenon_type_api {
  uint32_t size;

  /* Fails if the name or the OID is taken. */
  tenon_status (*add_type)(tenon_registrar* registrar, const tenon_type* type);

  /* The result is valid until the session's next `describe`. Fails for an unknown OID. */
  tenon_status (*describe)(tenon_session* session, tenon_oid type, const tenon_type_info** info);

  /* Resolves a name as SQL writes it, such as "numeric(5,2)[]". */
  tenon_status (*parse_name)(tenon_session* session, tenon_slice name, tenon_oid* type,
                             int32_t* typmod);

  /* Opens a TENON_OP_ of any type, for `invoke`. Fails with 42883 if the type lacks it. */
  tenon_status (*open)(tenon_session* session, int32_t operation, tenon_oid type, int32_t typmod,
                       tenon_call** call);
} tenon_type_api;

#endif /* TENON_ABI_TYPES_H_ */
