/* Adding types, and using those of others. */
#ifndef TENON_ABI_TYPES_H_
#define TENON_ABI_TYPES_H_

#include "tenon/abi/functions.h"

enum {
  TENON_TYPE_PREFERRED = 1 << 0,     /* Wins ties within its category. */
  TENON_TYPE_BITWISE_EQUAL = 1 << 1, /* Two values are equal only if their stored forms are. */
  TENON_TYPE_COLLATABLE = 1 << 2,
  /* As TENON_TYPE_BITWISE_EQUAL, for values that have been fitted to one and the same typmod. */
  TENON_TYPE_BITWISE_EQUAL_IN_TYPMOD = 1 << 3
};

/* A base type; its array type comes with it.
 *
 * Registering TENON_OID_ANYARRAY, TENON_OID_RECORD or TENON_OID_ANYENUM supplies the kernels of
 * every array, composite or enum type, and the call site tells which type is meant. The stored
 * forms of the first two are in tenon/abi/containers.h; an enum is its int64_t rank. Parallel
 * workers may run any kernel of a type. */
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
  uint32_t reserved;
  const void* data; /* For the call sites of all its kernels. */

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
   * Thread: any.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  size_t (*key_length)(const char* bytes, size_t available);
  /* Types that name the same family have keys that compare with each other. NULL for its own. */
  const char* key_family;

  /* Optional. Turns the numbers of `T(5, 2)` into a typmod, which is never negative.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: any, usually 22023.
   * Since: 1. */
  tenon_status (*parse_typmod)(tenon_session* session, const int32_t* numbers, uint32_t count,
                               int32_t* typmod);
  /* Writes the whole name of T with a typmod, as snprintf would: "numeric(5,2)".
   * Thread: any.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  void (*format_typmod)(int32_t typmod, char* out, size_t capacity);
  /* (T) -> T: fits a value to the site's `result_typmod`. */
  tenon_kernel apply_typmod;

  /* Optional. (T, seed int8) -> int8: the same for equal values, and in all types of a key family
   * that have no `from_key`. Hash partitioning places rows by it, or without it by a hash of the
   * key bytes. So once rows are stored it never changes, and the type neither gains nor loses it.
   */
  tenon_kernel hash;

  /* TENON_FN_STABLE if `input` or `output` depends on settings or the time. */
  uint32_t io_flags;

  /* The version of the stored form that this build writes, and how many of the versions just before
   * it this build also reads, giving the keys and hashes that they gave. The host remembers which
   * versions a data directory may hold. While the type is in use, it refuses a build that cannot
   * read them all, or that has another width. */
  uint16_t format_version;
  uint16_t older_formats;
} tenon_type;

enum {
  TENON_KIND_BASE = 0,
  TENON_KIND_ARRAY = 1,
  TENON_KIND_RECORD = 2,
  TENON_KIND_DOMAIN = 3,
  TENON_KIND_ENUM = 4,
  TENON_KIND_PSEUDO = 5
};

enum {
  /* A label that this transaction added to an older enum. No value of it may be made yet: an index
   * would keep that value after a rollback. */
  TENON_MEMBER_UNCOMMITTED = 1 << 0
};

/* A field of a record type, or a label of an enum. */
typedef struct tenon_member {
  uint32_t size;
  tenon_oid type; /* Of a field. 0 if it was dropped; stored records keep its place. */
  int32_t typmod;
  uint8_t width;
  uint8_t flags; /* TENON_MEMBER_*. */
  uint8_t reserved[2];
  const char* name;
  int64_t rank; /* Of a label. */
} tenon_member;

typedef struct tenon_type_info {
  uint32_t size;
  uint32_t flags;
  tenon_oid oid;
  tenon_oid client_oid; /* What a client is told: `record` for an anonymous row. */
  tenon_oid inner;      /* An array's element type, or a domain's base type, never a domain. */
  int32_t inner_typmod; /* Of a domain. */
  tenon_oid array;      /* The type of arrays of this type, or 0. */
  uint8_t kind;         /* A TENON_KIND_. Treat one of a later version as a base type. */
  uint8_t width;
  char category;
  uint8_t reserved;
  const char* name;        /* As messages show it. */
  uint32_t format_version; /* Of a base type: that of the stored form which its plugin writes. */
  uint32_t member_count;
  const tenon_member* const* members; /* Fields by position, labels by rank. */
} tenon_type_info;

enum {
  TENON_OP_INPUT = 0, /* This and TENON_OP_RECEIVE apply the typmod and a domain's checks. */
  TENON_OP_OUTPUT = 1,
  TENON_OP_RECEIVE = 2,
  TENON_OP_SEND = 3,
  TENON_OP_KEY = 4,
  TENON_OP_FROM_KEY = 5,
  TENON_OP_HASH = 6 /* Of two arguments: the value and the seed. */
};

typedef struct tenon_type_api {
  uint32_t size;
  uint32_t reserved;

  /* Adds a base type and its array type.
   * Thread: init.
   * Ownership: copied.
   * Errors: 42P17 for an incomplete descriptor. After `init`, the load fails with 42710 if the name
   * or an OID is taken, and with 55000 if the type cannot read what is stored.
   * Since: 1. */
  tenon_status (*add_type)(tenon_registrar* registrar, const tenon_type* type);

  /* Tells what a type is now. DDL can change a record or an enum between a call's batches. Asking
   * again is cheap.
   * Thread: session.
   * Ownership: `*info` is the host's. It is valid, whatever else is described meanwhile, until the
   * plugin's callback that asked returns.
   * Errors: 42704 for an unknown OID.
   * Since: 1. */
  tenon_status (*describe)(tenon_session* session, tenon_oid type, const tenon_type_info** info);

  /* Resolves a name as SQL writes it, such as "numeric(5,2)[]".
   * Thread: session.
   * Ownership: borrowed.
   * Errors: 42601 if it is malformed; 42704 if it is unknown; 55000 in a session without a catalog.
   * Since: 1. */
  tenon_status (*parse_name)(tenon_session* session, tenon_slice name, tenon_oid* type,
                             int32_t* typmod);

  /* Opens a TENON_OP_ of any type, for `invoke`.
   * Thread: session.
   * Ownership: the caller closes `*call`, at the latest when its own state is released.
   * Errors: 42883 if the type lacks it; 42704 for an unknown type; 0A000 for an unknown operation,
   * and for the text form of a pseudo-type.
   * Since: 1. */
  tenon_status (*open)(tenon_session* session, int32_t operation, tenon_oid type, int32_t typmod,
                       tenon_call** call);
} tenon_type_api;

#endif /* TENON_ABI_TYPES_H_ */
