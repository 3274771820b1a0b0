/* Index methods, operator classes, and what the planner asks of them.
 *
 * A method maps keys to row ids, in the pages of tenon/abi/storage.h. It knows nothing of
 * transactions: the host checks each row's visibility, waits for other writers, and decides which
 * entries are dead. Many sessions call a method at once, each through a tenon_index of its own.
 *
 * Structs that come in arrays never grow. They have `reserved` room instead, which their writer
 * zeroes. The host asks nothing new of a method unless a capability says that it can answer. */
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

enum { TENON_OPERATOR_DISTANCE = 1 << 0 /* It serves ORDER BY, not WHERE. */ };

/* An operator that a class serves. Fixed for ever. */
typedef struct tenon_class_operator {
  const char* name;       /* Such as "@>". The indexed column is its left operand. */
  const char* right_type; /* A type's name, as in the operator's signature. */
  uint32_t strategy;      /* What the method calls it. */
  uint32_t flags;         /* TENON_OPERATOR_*. */
  /* The operator that means the same with the column on its right, such as "<@". May be NULL. */
  const char* commutator;
  uint64_t reserved[2];
} tenon_class_operator;

/* Tells a method how to index a type. Any plugin may add a class to any method, whichever of the
 * two is loaded first. */
typedef struct tenon_operator_class {
  uint32_t size;
  uint32_t is_default; /* 1 if it is the default for this method and type, else 0. */
  const char* name;
  const char* method;
  const char* type;                      /* A type's name, or "anyarray". */
  const tenon_class_operator* operators; /* None for a method with TENON_INDEX_KEY_BYTES. */
  uint32_t operator_count;
  uint32_t reserved;
  const void* support; /* A table of functions that the method defines and documents. */
} tenon_operator_class;

/* ---- An open index --------------------------------------------------------------------------- */

/* A key column. Fixed for ever. */
typedef struct tenon_index_column {
  tenon_oid type;
  int32_t typmod;
  /* The host's copy of the descriptor. May be NULL with TENON_INDEX_KEY_BYTES. */
  const tenon_operator_class* operator_class;
  uint64_t reserved[2];
} tenon_index_column;

/* One session's handle on one index. The host owns it and all that it points at. */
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

/* `column OPERATOR argument`. Fixed for ever. */
typedef struct tenon_scan_key {
  uint32_t column;
  uint32_t strategy;
  tenon_oid argument_type;
  /* Only in an estimate: 1 if the planner cannot tell the argument, which is then empty. */
  uint32_t is_unknown;
  tenon_slice argument; /* Its stored form. Never SQL's NULL. */
  uint64_t reserved[2];
} tenon_scan_key;

/* What to find. */
typedef struct tenon_scan_request {
  uint32_t size;
  uint8_t backward;
  uint8_t wants_keys; /* Fill in the matches' keys and payloads. */
  /* If not 0, about so many matches may be all that is read: the first call need give no more. */
  uint16_t enough;
  /* With TENON_INDEX_KEY_BYTES: the keys from `low` up to but without `high`. An empty `high` is
   * no limit. The host turns lists, IS NULL and conditions on later columns into such ranges.
   * Without TENON_INDEX_ORDERED, `low` is a whole key and the only one in the range. */
  tenon_slice low;
  tenon_slice high;
  /* Otherwise: conditions that must all hold, and the distance to order by, or NULL. */
  const tenon_scan_key* keys;
  uint32_t key_count;
  uint32_t reserved;
  const tenon_scan_key* distance;
} tenon_scan_request;

/* Any number of matches, none too. The host owns the struct, and zeroes all but `size` before each
 * call. A scan returns each row once. It must find every entry that was there when it started,
 * unless vacuum removed it; those added since are optional. */
typedef struct tenon_matches {
  uint32_t size;
  uint32_t count;
  const tenon_row_id* rows;
  const tenon_slice* keys;
  const tenon_slice* payloads;
  /* A method with leaves returns one leaf's matches a call and names the leaf here, with the
   * view it validated after copying them. It holds no latch between calls. From this the host
   * decides if index-only answers are safe and when `mark_dead` may be called. */
  tenon_page_view leaf;
  tenon_page_id leaf_page;
  uint8_t is_last;
  uint8_t recheck; /* Some may not match: the host tests the conditions on the rows. */
  uint16_t reserved;
  const uint16_t* places; /* Where each match is on the leaf, for `mark_dead`. */
  tenon_slice position;   /* Where the scan goes on, for `resume_scan`. */
} tenon_matches;

/* What `probe` found for one key: `count` rows from `first` on, all on `leaf`. Fixed for ever. */
typedef struct tenon_probe_result {
  uint32_t first;
  uint32_t count; /* Or TENON_PROBE_NEEDS_SCAN, always a legal answer. */
  tenon_page_view leaf;
  uint64_t reserved;
} tenon_probe_result;
#define TENON_PROBE_NEEDS_SCAN UINT32_MAX

/* ---- Estimates ------------------------------------------------------------------------------- */

/* The planner's question about one scan, and the method's answer. The host owns it and fills in
 * every field, the answers with what a B-tree would need. It clamps the answers to their ranges.
 * A plan is cached and may run with other arguments, so an answer must never affect a result. */
typedef struct tenon_index_estimate {
  uint32_t size;
  uint32_t key_count;
  /* As in the scan's request, with the arguments that it will probably have. A method with
   * TENON_INDEX_KEY_BYTES gets neither. */
  const tenon_scan_key* keys;
  const tenon_scan_key* distance;
  double index_pages;
  double table_rows;
  double matches_wanted; /* About how many a LIMIT lets the scan return; else `table_rows`. */

  /* The answers. */
  double selectivity;     /* The share of the table's rows that the scan returns, from 0 to 1. */
  double pages_read;      /* Over the whole scan. */
  double entries_visited; /* Over the whole scan, each at the cost of one comparison. */
  /* The share of that work, from 0 to 1, that is done however few of `matches_wanted` are read.
   * The rest is taken to be spread evenly over all matches. */
  double startup_share;
} tenon_index_estimate;

/* The planner's question about `subject OPERATOR argument`, where the subject depends on a table's
 * row and the argument does not. The host owns it and fills in every field. */
typedef struct tenon_selectivity {
  uint32_t size;
  uint32_t subject_is_right; /* 1 if the condition is `argument OPERATOR subject`. */
  tenon_session* session;
  const void* data; /* The estimator's. */
  tenon_oid subject_type;
  tenon_oid argument_type;
  const tenon_slice* argument; /* Its likely stored form, or NULL if that is not known. */

  /* What ANALYZE found, if the subject is a column; else all 0. Values are given as key bytes. */
  double table_rows;
  double null_share;
  double distinct_values;
  uint32_t common_count;
  uint32_t bound_count;
  const tenon_slice* common_keys;
  const double* common_shares; /* Of the table's rows, for each common key. */
  const tenon_slice* bounds;   /* Ascending, around equally full buckets of the other values. */

  /* The answer, at first the host's guess: the share of the rows that meet the condition. */
  double share;
} tenon_selectivity;

/* Tells the planner how many rows an operator, or a boolean function of two arguments, keeps. It
 * needs no index, and the operator may be another plugin's. */
typedef struct tenon_estimator {
  uint32_t size;
  uint32_t reserved;
  const char* name; /* The operator's or the function's. */
  /* The names of types, as in its signature. */
  const char* left_type;
  const char* right_type;
  const void* data;

  /* Sets `question->share`, or leaves the host's guess. The host clamps it to 0 to 1.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: any. Unless the statement is to end, the host drops it and keeps its guess.
   * Since: 1. */
  tenon_status (*estimate)(tenon_selectivity* question);
} tenon_estimator;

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

/* An option of CREATE INDEX ... WITH. The host refuses unknown names and values out of range.
 * Fixed for ever. */
typedef struct tenon_index_option {
  const char* name;
  uint64_t kind; /* TENON_OPTION_*. */
  double minimum;
  double maximum;
  double default_value;
  uint64_t reserved[2];
} tenon_index_option;

/* Each of these is valid only during the callback that is handed it. */
typedef struct tenon_build tenon_build;
typedef struct tenon_unique_check tenon_unique_check;
typedef struct tenon_vacuum tenon_vacuum;
typedef struct tenon_audit tenon_audit;

/* An index method. The callbacks from `resume_scan` on may be NULL. */
typedef struct tenon_index_method {
  uint32_t size;
  uint32_t capabilities; /* TENON_INDEX_*. */
  const char* name;
  uint32_t format_version; /* Of its pages. An index of another version must be rebuilt. */
  uint32_t option_count;
  const tenon_index_option* options;

  /* Fills an empty file with all that `next_entries` gives. Nobody else sees the file yet.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: any; the host then drops the file.
   * Since: 1. */
  tenon_status (*build)(const tenon_index* index, tenon_build* build);

  /* Adds the entries in order and sets `*inserted` to how many it added. With `unique`, it first
   * passes each row that it has under the entry's key to `check_unique`, keeping others from
   * adding that key meanwhile; at the first TENON_ROW_CONFLICTS it stops, and succeeds.
   * Thread: session, beside other inserts, scans and a vacuum.
   * Ownership: borrowed.
   * Errors: any. Entries already added stay, and vacuum removes them.
   * Since: 1. */
  tenon_status (*insert)(const tenon_index* index, const tenon_index_entries* entries,
                         tenon_unique_check* unique, uint32_t* inserted);

  /* Removes every entry whose row `find_dead_rows` names; afterwards those row ids are reused.
   * Thread: session, beside scans and inserts, but not beside another vacuum of the index.
   * Ownership: borrowed.
   * Errors: any. No row id is then reused, and a later vacuum names the rows again.
   * Since: 1. */
  tenon_status (*vacuum)(const tenon_index* index, tenon_vacuum* vacuum);

  /* Makes a scan, which is then started any number of times, in many statements.
   * Thread: session.
   * Ownership: `*scan` is the method's until `close_scan`. `index` outlives it.
   * Errors: any; `close_scan` is then not called.
   * Since: 1. */
  tenon_status (*open_scan)(const tenon_index* index, void** scan);

  /* Begins a search, abandoning any earlier one.
   * Thread: session.
   * Ownership: `request` and its arguments stay as they are while matches are asked for.
   * Errors: any.
   * Since: 1. */
  tenon_status (*start_scan)(void* scan, const tenon_scan_request* request);

  /* Gives the next matches. It is not called again after `is_last` or a failure, until the scan
   * is started anew.
   * Thread: session.
   * Ownership: the arrays and their bytes are the method's, and last until the scan's next call.
   * Errors: any.
   * Since: 1. */
  tenon_status (*next_matches)(void* scan, tenon_matches* matches);

  /* Frees a scan. It must not use the index's file.
   * Thread: session, maybe outside any transaction.
   * Ownership: takes `scan`.
   * Errors: none.
   * Since: 1. */
  void (*close_scan)(void* scan);

  /* Right after `start_scan`, goes to the `position` of earlier matches of an equal request.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: any.
   * Since: 1. */
  tenon_status (*resume_scan)(void* scan, tenon_slice position);

  /* Notes that nobody will need these matches again, so that scans skip them and their room can
   * be reused. The host has latched the leaf exclusively and found it unchanged. It must move
   * no entry.
   * Thread: session.
   * Ownership: borrowed; the host lets go of `leaf`.
   * Errors: any; the host drops them, as the marks are only hints.
   * Since: 1. */
  tenon_status (*mark_dead)(const tenon_index* index, tenon_latch* leaf, const uint16_t* places,
                            uint32_t count);

  /* Finds, for each of `count` prefixes of whole columns, the rows whose keys start with it,
   * overlapping the lookups' cache misses. `rows` has room for `capacity`.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: any.
   * Since: 1. */
  tenon_status (*probe)(const tenon_index* index, const tenon_slice* prefixes, uint32_t count,
                        tenon_probe_result* results, tenon_row_id* rows, uint32_t capacity);

  /* Corrects the answers of `estimate`. It may read settings and a few pages, and changes none.
   * Thread: session, while a statement is planned or a cached plan is checked.
   * Ownership: borrowed.
   * Errors: any. Unless the statement is to end, the host drops it and keeps its own answers.
   * Since: 1. */
  tenon_status (*estimate)(const tenon_index* index, tenon_index_estimate* estimate);

  /* Verifies the structure, with `report_damage` for the first fault, and passes every entry to
   * `audit_entries`.
   * Thread: session, beside scans. Nobody writes to the table meanwhile.
   * Ownership: borrowed.
   * Errors: any.
   * Since: 1. */
  tenon_status (*check)(const tenon_index* index, tenon_audit* audit);
} tenon_index_method;

/* ---- The host's side ------------------------------------------------------------------------- */

enum {
  TENON_ROW_IS_GONE = 0,  /* It is no obstacle, though somebody may still see it. */
  TENON_ROW_IS_DEAD = 1,  /* Nobody can see it: its entry may be removed. */
  TENON_ROW_CONFLICTS = 2 /* The host will report the duplicate, or wait and call again. */
};

/* Sorts records by the memcmp order of their keys, on disk once they pass a memory budget. Records
 * with equal keys keep their order. */
typedef struct tenon_sorter tenon_sorter;

typedef struct tenon_index_api {
  uint32_t size;
  uint32_t reserved;

  /* Adds an index method.
   * Thread: init.
   * Ownership: the descriptor is copied; all that it points at must live as long as the process.
   * Errors: 42P17 if it is incomplete or contradicts itself; 0A000 for a capability, an option's
   * kind or a field that the host does not know. After `init`, 42710 if the name is taken.
   * Since: 1. */
  tenon_status (*register_method)(tenon_registrar* registrar, const tenon_index_method* method);

  /* Adds an operator class.
   * Thread: init.
   * Ownership: as register_method.
   * Errors: as register_method. 42710 also for a second default of one method and type.
   * Since: 1. */
  tenon_status (*register_operator_class)(tenon_registrar* registrar,
                                          const tenon_operator_class* operator_class);

  /* Adds an estimator. One that fits no operator is never called.
   * Thread: init.
   * Ownership: as register_method.
   * Errors: as register_method. 42710 if there is one for the same name and types.
   * Since: 1. */
  tenon_status (*register_estimator)(tenon_registrar* registrar, const tenon_estimator* estimator);

  /* The next rows of the table. A count of 0 is the end.
   * Thread: session, inside `build`.
   * Ownership: `*entries` is the host's, valid until the next call.
   * Errors: 23505 for a duplicate in a unique index; 57014 on a cancel; those of reading the table
   * and of the index's expressions.
   * Since: 1. */
  tenon_status (*next_entries)(tenon_build* build, const tenon_index_entries** entries);

  /* The bytes of memory that the build may use: maintenance_work_mem.
   * Thread: session, inside `build`.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  uint64_t (*build_memory)(const tenon_build* build);

  /* Judges `row`, which has the same key as entry number `entry`, and sets `*verdict` to a
   * TENON_ROW_ constant. It waits for no transaction, so it may be called under a latch.
   * Thread: session, inside `insert`.
   * Ownership: borrowed.
   * Errors: those of reading the table.
   * Since: 1. */
  tenon_status (*check_unique)(tenon_unique_check* unique, uint32_t entry, tenon_row_id row,
                               uint32_t* verdict);

  /* Sets `dead[i]` to 1 if `rows[i]` is being removed, else to 0, and returns how many are.
   * Thread: session, inside `vacuum`. It may be called under a latch.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  uint32_t (*find_dead_rows)(tenon_vacuum* vacuum, const tenon_row_id* rows, uint32_t count,
                             uint8_t* dead);

  /* Takes entries to compare with the table: their rows, and their keys and payloads if the
   * method keeps them.
   * Thread: session, inside `check`.
   * Ownership: borrowed.
   * Errors: 42P17 or 0A000 if `entries` has a bad size; those of add_to_sorter.
   * Since: 1. */
  tenon_status (*audit_entries)(tenon_audit* audit, const tenon_index_entries* entries);

  /* Makes a sorter that keeps about `memory_bytes` in memory.
   * Thread: session, inside a callback of the method.
   * Ownership: the caller closes `*sorter`. The host does so when that callback returns.
   * Errors: none yet; a caller passes TENON_FAILED on.
   * Since: 1. */
  tenon_status (*open_sorter)(const tenon_index* index, uint64_t memory_bytes,
                              tenon_sorter** sorter);

  /* Adds a record. All come before the first `next_sorted`.
   * Thread: session.
   * Ownership: copied.
   * Errors: 53100 on a full disk; 58030 if the disk fails; 57014 on a cancel; 54000 for a key or a
   * payload of 4 GiB; XX000 once the sorter is being read.
   * Since: 1. */
  tenon_status (*add_to_sorter)(tenon_sorter* sorter, tenon_slice key, tenon_slice payload);

  /* Gives the next record and sets `*found` to 1, or to 0 at the end.
   * Thread: session.
   * Ownership: the bytes are the host's, valid until the sorter's next call.
   * Errors: 53100 on a full disk; 58030 if the disk fails; 57014 on a cancel.
   * Since: 1. */
  tenon_status (*next_sorted)(tenon_sorter* sorter, tenon_slice* key, tenon_slice* payload,
                              uint32_t* found);

  /* Frees a sorter and its files.
   * Thread: session.
   * Ownership: takes `sorter`.
   * Errors: none.
   * Since: 1. */
  void (*close_sorter)(tenon_sorter* sorter);
} tenon_index_api;

#endif /* TENON_ABI_INDEX_H_ */
