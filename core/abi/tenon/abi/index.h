/* Index methods and operator classes.
 *
 * A method maps keys to row ids, in the pages of tenon/abi/storage.h. It knows nothing of
 * transactions: the host checks each row's visibility, waits for other writers, and decides which
 * entries are dead. Many sessions call a method at once, each through a tenon_index of its own.
 * Unless stated otherwise, what a call is handed is valid only during it. */
#ifndef TENON_ABI_INDEX_H_
#define TENON_ABI_INDEX_H_

#include "tenon/abi/storage.h"
#include "tenon/abi/values.h"

/* A row's place in its table: page << 16 | slot. Below 2^48, and bit 15 is always 0. */
typedef uint64_t tenon_row_id;

enum { TENON_MAX_INDEX_COLUMNS = 32 };

/* ---- Operator classes ------------------------------------------------------------------------ */

/* The strategy of a comparison in a column that has no operator class. */
enum {
  TENON_STRATEGY_LESS = 1,
  TENON_STRATEGY_LESS_EQUAL = 2,
  TENON_STRATEGY_EQUAL = 3,
  TENON_STRATEGY_GREATER_EQUAL = 4,
  TENON_STRATEGY_GREATER = 5
};

typedef struct tenon_class_operator {
  const char* name;       /* Such as "@>". The indexed column is its left operand. */
  const char* right_type; /* A type's name. */
  uint16_t strategy;      /* What the method calls it. */
  uint16_t is_distance;   /* It serves ORDER BY, not WHERE. */
} tenon_class_operator;

/* Tells a method how to index a type. Any plugin may add a class to any method, whichever of the
 * two is loaded first. The descriptor and all it points at must never be freed. */
typedef struct tenon_operator_class {
  uint32_t size;
  uint32_t is_default; /* For this method and type. */
  const char* name;
  const char* method;
  const char* type;                      /* A type's name, or "anyarray". */
  const tenon_class_operator* operators; /* None for a method with TENON_INDEX_KEY_BYTES. */
  uint32_t operator_count;
  const void* support; /* A table of functions that the method defines and documents. */
} tenon_operator_class;

/* ---- An open index --------------------------------------------------------------------------- */

typedef struct tenon_index_column {
  tenon_oid type;
  int32_t typmod;
  const tenon_operator_class* operator_class; /* May be null with TENON_INDEX_KEY_BYTES. */
} tenon_index_column;

/* One session's handle on one index. */
typedef struct tenon_index {
  uint32_t size;
  uint32_t column_count; /* Without INCLUDE columns. */
  const tenon_index_column* columns;
  const double* options; /* One for each of the method's options, in their order. */
  const char* name;
  tenon_session* session;
  tenon_file* file;
} tenon_index;

/* Rows to index. Element i of each array belongs to row `positions.ids[i]` of the vectors.
 *
 * With TENON_INDEX_KEY_BYTES a row comes as a key and a payload. A key holds all key columns,
 * NULLs and directions included. Keys compare as SQL does by memcmp, and none is a prefix of
 * another. The payload, often empty, holds what else an index-only scan needs. Other methods get
 * the columns' values instead, and may make any number of entries for a row. */
typedef struct tenon_index_entries {
  uint32_t size;
  uint32_t count; /* At most TENON_BATCH_ROWS. */
  const tenon_row_id* rows;
  const tenon_slice* keys;
  const tenon_slice* payloads;
  const tenon_vector* const* columns;
  tenon_rows positions;
} tenon_index_entries;

/* ---- Scans ----------------------------------------------------------------------------------- */

/* `column OPERATOR argument`. */
typedef struct tenon_scan_key {
  uint16_t column;
  uint16_t strategy;
  tenon_oid argument_type;
  tenon_slice argument; /* Its stored form. Never NULL. */
} tenon_scan_key;

/* What to find. It stays valid and unchanged until the scan is started again or closed. */
typedef struct tenon_scan_request {
  uint32_t size;
  uint8_t backward;
  uint8_t wants_keys; /* Fill in the matches' keys and payloads. */
  /* If not 0, about this many matches may be all that is read: the first call need not give more.
   */
  uint16_t enough;
  /* With TENON_INDEX_KEY_BYTES: the keys from `low` up to but without `high`. An empty `high` is
   * no limit. The host turns lists, IS NULL and conditions on later columns into such ranges.
   * Without TENON_INDEX_ORDERED, `low` is a whole key and the only one in the range. */
  tenon_slice low;
  tenon_slice high;
  /* Otherwise: conditions that must all hold, and the distance to order by, or null. */
  const tenon_scan_key* keys;
  uint32_t key_count;
  const tenon_scan_key* distance;
} tenon_scan_request;

/* Any number of matches, none too, in the method's memory until its next call on the scan. The
 * host zeroes this first. A scan returns each row once. It must find every entry that was there
 * when it started, unless vacuum removed it; those added since are optional. */
typedef struct tenon_matches {
  uint32_t count;
  uint8_t is_last;
  uint8_t recheck; /* Some may not match: the host tests the conditions on the rows. */
  const tenon_row_id* rows;
  const tenon_slice* keys;
  const tenon_slice* payloads;
  /* A method with leaves returns one leaf's matches a call and names the leaf here, with the
   * view it validated after copying them. It holds no latch between calls. From this the host
   * decides if index-only answers are safe and when `mark_dead` may be called. */
  tenon_page_view leaf;
  tenon_page_id leaf_page;
  const uint16_t* places; /* Where each match is on the leaf, for `mark_dead`. */
  tenon_slice position;   /* Where the scan goes on, for `resume_scan`. */
} tenon_matches;

/* What `probe` found for one key: `count` rows from `first` on, all on `leaf`. */
typedef struct tenon_probe_result {
  uint32_t first;
  uint32_t count; /* Or TENON_PROBE_NEEDS_SCAN, always a legal answer. */
  tenon_page_view leaf;
} tenon_probe_result;
#define TENON_PROBE_NEEDS_SCAN UINT32_MAX

/* ---- Methods --------------------------------------------------------------------------------- */

enum {
  /* Indexes any type that has key bytes, by those; needs no operator class. */
  TENON_INDEX_KEY_BYTES = 1 << 0,
  TENON_INDEX_ORDERED = 1 << 1,      /* Scans ranges of key bytes in order, in both directions. */
  TENON_INDEX_UNIQUE = 1 << 2,       /* Takes a tenon_unique_check. */
  TENON_INDEX_MULTI_COLUMN = 1 << 3, /* Takes several key columns. */
  TENON_INDEX_RETURNS_KEYS = 1 << 4, /* Keeps keys and payloads: INCLUDE, index-only scans. */
  TENON_INDEX_DISTANCE = 1 << 5,     /* Returns rows nearest first. */
  TENON_INDEX_BITMAP_ONLY = 1 << 6,  /* Its scans may repeat rows; use them for bitmaps only. */
  TENON_INDEX_SORTED_BUILD = 1 << 7  /* `build` gets its entries sorted by key, then row. */
};

enum { TENON_OPTION_INTEGER = 0, TENON_OPTION_REAL = 1, TENON_OPTION_BOOLEAN = 2 };

/* An option of CREATE INDEX ... WITH. The host refuses unknown names and values out of range. */
typedef struct tenon_index_option {
  const char* name;
  uint32_t kind;
  double minimum;
  double maximum;
  double default_value;
} tenon_index_option;

/* The planner's question and the method's answer. The host fills in every field, the last three
 * with what a B-tree would need. */
typedef struct tenon_index_estimate {
  uint32_t size;
  uint32_t key_count;
  uint32_t by_distance;
  const double* options;
  double index_pages;
  double table_rows;
  double selectivity;     /* The share of the rows that the scan returns. */
  double pages_read;      /* Over the whole scan. */
  double entries_visited; /* Over the whole scan, each at the cost of one comparison. */
  double startup_share;   /* How much of that work precedes the first match, from 0 to 1. */
} tenon_index_estimate;

typedef struct tenon_build tenon_build;
typedef struct tenon_unique_check tenon_unique_check;
typedef struct tenon_vacuum tenon_vacuum;
typedef struct tenon_audit tenon_audit;

/* The descriptor and all it points at must never be freed. */
typedef struct tenon_index_method {
  uint32_t size;
  uint32_t capabilities;
  const char* name;
  uint32_t format_version; /* Of its pages. An index of another version must be rebuilt. */
  uint32_t option_count;
  const tenon_index_option* options;

  /* Fills an empty file with what `next_entries` gives. Nobody else sees the file yet. */
  tenon_status (*build)(const tenon_index* index, tenon_build* build);

  /* Adds the entries in order and sets `*inserted` to how many it added. With `unique`, it first
   * passes each row that it has under the entry's key to `check_unique`, keeping others from
   * adding that key meanwhile; at the first TENON_ROW_CONFLICTS it stops, and succeeds. */
  tenon_status (*insert)(const tenon_index* index, const tenon_index_entries* entries,
                         tenon_unique_check* unique, uint32_t* inserted);

  /* Removes every entry whose row `find_dead_rows` names; afterwards those row ids are reused.
   * Runs beside scans and inserts, but not beside another vacuum. */
  tenon_status (*vacuum)(const tenon_index* index, tenon_vacuum* vacuum);

  /* A scan is opened once and started many times. `index` outlives it. */
  tenon_status (*open_scan)(const tenon_index* index, void** scan);
  tenon_status (*start_scan)(void* scan, const tenon_scan_request* request);
  tenon_status (*next_matches)(void* scan, tenon_matches* matches);
  void (*close_scan)(void* scan);

  /* Each of the rest may be null. */

  /* Goes back to the `position` of earlier matches of the same request. */
  tenon_status (*resume_scan)(void* scan, tenon_slice position);

  /* Notes that nobody will need these matches again, so that scans skip them and their room can
   * be reused. The host has latched the leaf exclusively and found it unchanged. It must move
   * no entry. */
  tenon_status (*mark_dead)(const tenon_index* index, tenon_latch* leaf, const uint16_t* places,
                            uint32_t count);

  /* Finds, for each of `count` prefixes of whole columns, the rows whose keys start with it,
   * overlapping the lookups' cache misses. `rows` has room for `capacity`. */
  tenon_status (*probe)(const tenon_index* index, const tenon_slice* prefixes, uint32_t count,
                        tenon_probe_result* results, tenon_row_id* rows, uint32_t capacity);

  void (*estimate)(tenon_index_estimate* estimate);

  /* Verifies the structure, with `report_damage` for the first fault, and passes every entry to
   * `audit_entries`. Nobody writes to the table meanwhile. */
  tenon_status (*check)(const tenon_index* index, tenon_audit* audit);
} tenon_index_method;

/* ---- The host's side ------------------------------------------------------------------------- */

enum {
  TENON_ROW_IS_GONE = 0,   /* It is no obstacle, though somebody may still see it. */
  TENON_ROW_IS_DEAD = 1,   /* Nobody can see it: its entry may be removed. */
  TENON_ROW_CONFLICTS = 2, /* The host will report the duplicate, or wait and call again. */
};

/* Sorts records by the memcmp order of their keys, on disk once they pass a memory budget. */
typedef struct tenon_sorter tenon_sorter;

/* Since version 1, all. */
typedef struct tenon_index_api {
  uint32_t size;

  /* Fail on a name that is taken or a descriptor that contradicts itself. */
  tenon_status (*register_method)(tenon_registrar* registrar, const tenon_index_method* method);
  tenon_status (*register_operator_class)(tenon_registrar* registrar,
                                          const tenon_operator_class* operator_class);

  /* The next rows of the table, valid until the next call. A count of 0 is the end. The host
   * checks uniqueness, and for interrupts. */
  tenon_status (*next_entries)(tenon_build* build, const tenon_index_entries** entries);
  /* The bytes of memory that the build may use: maintenance_work_mem. */
  uint64_t (*build_memory)(const tenon_build* build);

  /* Judges `row`, which has the same key as entry number `entry`. May be called under a latch:
   * it waits for no transaction. */
  tenon_status (*check_unique)(tenon_unique_check* unique, uint32_t entry, tenon_row_id row,
                               uint32_t* verdict);

  /* Sets `dead[i]` to 1 if `rows[i]` is being removed, else to 0, and returns how many are. */
  uint32_t (*find_dead_rows)(tenon_vacuum* vacuum, const tenon_row_id* rows, uint32_t count,
                             uint8_t* dead);

  /* Takes entries to compare with the table: their rows, and their keys and payloads if the
   * method keeps them. */
  tenon_status (*audit_entries)(tenon_audit* audit, const tenon_index_entries* entries);

  /* A sorter belongs to the call that opened it; the host closes one that is left open. Add
   * records, then read them: each is valid until the next is read, and `*found` is 0 at the end. */
  tenon_status (*open_sorter)(const tenon_index* index, uint64_t memory_bytes,
                              tenon_sorter** sorter);
  tenon_status (*add_to_sorter)(tenon_sorter* sorter, tenon_slice key, tenon_slice payload);
  tenon_status (*next_sorted)(tenon_sorter* sorter, tenon_slice* key, tenon_slice* payload,
                              uint32_t* found);
  void (*close_sorter)(tenon_sorter* sorter);
} tenon_index_api;

#endif /* TENON_ABI_INDEX_H_ */
