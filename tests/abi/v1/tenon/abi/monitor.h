/* Looking at the server: its sessions, locks, relations, memory, timers and plugins; and metrics.
 *
 * The host hides nothing from a plugin here. Whoever shows these facts to a client decides what
 * that client's role may see, with `identify` and `has_privileges_of`.
 *
 * A function that lists things takes a copy first, and holds no lock while it calls the visitor. So
 * a visitor may call the host, and a slow one delays no other session. What a visitor is given,
 * strings too, lasts only for its call. If it fails, the listing stops and fails with its error. */
#ifndef TENON_ABI_MONITOR_H_
#define TENON_ABI_MONITOR_H_

#include "tenon/abi/values.h"

/* Who a session is. A session without a catalog has zeros and empty names. */
typedef struct tenon_identity {
  uint32_t size;
  int32_t process_id; /* As pg_backend_pid() gives it; 0 for the server's own work. */
  tenon_oid database;
  tenon_oid login_role;
  tenon_oid current_role; /* Differs from `login_role` after SET ROLE. */
  int32_t is_superuser;   /* Of `current_role`. */
  const char* database_name;
  const char* role_name; /* Of `current_role`. */
} tenon_identity;

enum {
  TENON_ACTIVITY_IDLE = 0,
  TENON_ACTIVITY_ACTIVE = 1,
  TENON_ACTIVITY_IN_TRANSACTION = 2,       /* Idle. */
  TENON_ACTIVITY_IN_FAILED_TRANSACTION = 3 /* Idle. */
};

/* A client's session. Times are timestamptz values, and 0 where there is none. */
typedef struct tenon_session_info {
  uint32_t size;
  int32_t process_id;
  tenon_oid database;
  tenon_oid login_role;
  int32_t activity;           /* A TENON_ACTIVITY_ value. */
  int32_t client_port;        /* 0 if it is unknown. */
  const char* client_address; /* An IP address, or empty if it is unknown. */
  const char* protocol;       /* "postgresql" or "grpc"; empty inside the server. */
  const char* application_name;
  tenon_slice query; /* The start of the present or last statement, with passwords masked. */
  int64_t session_start;
  int64_t transaction_start;
  int64_t query_start;
  int64_t activity_start; /* Exact to a few milliseconds. */
} tenon_session_info;

enum {
  TENON_LOCK_ON_RELATION = 0,      /* `key` is its OID. */
  TENON_LOCK_ON_OBJECT = 1,        /* `key` is the OID of a database, schema, role or type. */
  TENON_LOCK_ON_NAME = 2,          /* `key` stands for a name or a catalog entry being written. */
  TENON_LOCK_ON_ADVISORY_KEY = 3,  /* `key` is the bigint. */
  TENON_LOCK_ON_ADVISORY_PAIR = 4, /* `key` has the first integer in its high half. */
  TENON_LOCK_ON_TRANSACTION = 5    /* A wait for the transaction whose id is `key` to end. */
};

/* A lock that is held or awaited. Row locks show only as waits for transactions. */
typedef struct tenon_lock_info {
  uint32_t size;
  int32_t target; /* A TENON_LOCK_ON_ value. */
  uint64_t key;
  const char* mode;   /* Such as "AccessShareLock". */
  tenon_oid database; /* 0 if the target is in none, or is not yet committed. */
  int32_t process_id; /* 0 for the server's own work. */
  int32_t granted;
  int32_t fast_path; /* 1 if only the holder's own memory records it. */
} tenon_lock_info;

enum { TENON_RELATION_PARTITIONED = 1, TENON_RELATION_TEMPORARY = 2 };

/* A table or an index. */
typedef struct tenon_relation_info {
  uint32_t size;
  uint32_t flags; /* TENON_RELATION_ bits. */
  tenon_oid oid;
  tenon_oid table; /* Of an index; a table's own OID. */
  tenon_oid database_oid;
  tenon_oid owner;
  const char* database;
  const char* schema;
  const char* name;
  const char* table_name;
} tenon_relation_info;

/* What the server believes of a table's rows. */
typedef struct tenon_table_estimates {
  uint32_t size;
  uint32_t reserved;
  uint64_t pages;
  uint64_t live_rows;
  uint64_t dead_rows;
  uint64_t changes_since_analyze;
  uint64_t inserts_since_vacuum;
} tenon_table_estimates;

/* A database or a role. */
typedef struct tenon_object_info {
  uint32_t size;
  tenon_oid oid;
  const char* name;
} tenon_object_info;

/* A segment of shared memory. The name of a plugin's starts with "plugin ". */
typedef struct tenon_segment_info {
  uint32_t size;
  uint32_t reserved;
  const char* name;
  uint64_t bytes;
  uint64_t resident_bytes;
} tenon_segment_info;

/* A timer that is armed. */
typedef struct tenon_timer_info {
  uint32_t size;
  int32_t process_id; /* 0 for the server's own work. */
  const char* name;
  int64_t remaining_microseconds;
} tenon_timer_info;

typedef struct tenon_plugin_info {
  uint32_t size;
  uint32_t abi_version; /* The lowest that it needs. */
  const char* name;
  const char* version;
  const char* description;
  const char* file; /* In the plugin folder. */
} tenon_plugin_info;

/* Figures of the whole server. Counts of events start at 0 when it does. */
typedef struct tenon_server_figures {
  uint32_t size;
  uint32_t page_bytes;
  int64_t start_time; /* A timestamptz. */
  uint64_t pool_pages;
  uint64_t cached_pages;
  uint64_t dirty_pages;
  uint64_t page_reads;
  uint64_t page_writes;
  uint64_t evictions;
  uint64_t wal_records;
  uint64_t wal_page_images;
  uint64_t wal_bytes;
  uint64_t wal_syncs;
  uint64_t checkpoints;
  uint64_t deadlocks;
} tenon_server_figures;

enum {
  TENON_METRIC_GAUGE = 0,  /* It goes up and down. */
  TENON_METRIC_COUNTER = 1 /* It only rises, until it is reset. End its name with "_total". */
};

/* What the samples of one name have in common. */
typedef struct tenon_metric {
  uint32_t size;
  int32_t kind;     /* A TENON_METRIC_ value. */
  const char* name; /* Letters, digits and _, not starting with a digit; at most 128 bytes. */
  const char* help; /* One sentence. */
} tenon_metric;

/* Fixed for ever. */
typedef struct tenon_label {
  const char* name;  /* As a metric's. */
  const char* value; /* Any text. The host cuts it at 1,024 bytes. */
} tenon_label;

/* Where a collector reports. Valid during its call. */
typedef struct tenon_metric_sink tenon_metric_sink;

/* Reports a plugin's metrics, each set of labels once. It runs for GetStats, WatchStats and the
 * Prometheus endpoint, in a transaction of the role that asks.
 * Thread: session.
 * Ownership: borrowed.
 * Errors: any; the request then fails with it.
 * Since: 1. */
typedef tenon_status (*tenon_metric_collector)(tenon_session* session, void* context,
                                               tenon_metric_sink* sink);

typedef struct tenon_monitor_api {
  uint32_t size;
  uint32_t reserved;

  /* Fills in as much of `identity` as its `size`, which the caller sets, has room for.
   * Thread: session.
   * Ownership: the names are the host's, and last until the session's next call of this function.
   * Errors: none.
   * Since: 1. */
  void (*identify)(tenon_session* session, tenon_identity* identity);

  /* 1 if the session's current role is a superuser, is `role`, or inherits its privileges.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  int32_t (*has_privileges_of)(tenon_session* session, tenon_oid role);

  /* Visits each database. A session without a catalog sees none.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: the visitor's.
   * Since: 1. */
  tenon_status (*list_databases)(tenon_session* session,
                                 tenon_status (*visit)(void* argument,
                                                       const tenon_object_info* database),
                                 void* argument);

  /* Visits each role. A session without a catalog sees none.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: the visitor's.
   * Since: 1. */
  tenon_status (*list_roles)(tenon_session* session,
                             tenon_status (*visit)(void* argument, const tenon_object_info* role),
                             void* argument);

  /* Visits each table of the session's database, then each index.
   * A session without a catalog sees none.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: the visitor's.
   * Since: 1. */
  tenon_status (*list_relations)(tenon_session* session,
                                 tenon_status (*visit)(void* argument,
                                                       const tenon_relation_info* relation),
                                 void* argument);

  /* Visits one table or index of any database, if it exists. Outside a
   * transaction it goes by all that has been committed.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: the visitor's.
   * Since: 1. */
  tenon_status (*find_relation)(tenon_session* session, tenon_oid oid,
                                tenon_status (*visit)(void* argument,
                                                      const tenon_relation_info* relation),
                                void* argument);

  /* Fills in `estimates` up to its `size`, which the caller sets: with zeros for what is no table
   * or has no pages of its own. It waits for no lock and reads no page.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  void (*estimate_table)(tenon_session* session, tenon_oid table, tenon_table_estimates* estimates);

  /* Visits each client's session, by process id.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: the visitor's.
   * Since: 1. */
  tenon_status (*list_sessions)(tenon_session* session,
                                tenon_status (*visit)(void* argument,
                                                      const tenon_session_info* client),
                                void* argument);

  /* Visits each lock of each session.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: the visitor's.
   * Since: 1. */
  tenon_status (*list_locks)(tenon_session* session,
                             tenon_status (*visit)(void* argument, const tenon_lock_info* lock),
                             void* argument);

  /* Visits each segment, by name.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: the visitor's.
   * Since: 1. */
  tenon_status (*list_segments)(tenon_session* session,
                                tenon_status (*visit)(void* argument,
                                                      const tenon_segment_info* segment),
                                void* argument);

  /* Visits each armed timer of each session.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: the visitor's.
   * Since: 1. */
  tenon_status (*list_timers)(tenon_session* session,
                              tenon_status (*visit)(void* argument, const tenon_timer_info* timer),
                              void* argument);

  /* Visits each plugin that was loaded from a file, in that order.
   * Thread: session, but not inside a plugin's init.
   * Ownership: borrowed.
   * Errors: the visitor's; 55000 in a session without a catalog.
   * Since: 1. */
  tenon_status (*list_plugins)(tenon_session* session,
                               tenon_status (*visit)(void* argument,
                                                     const tenon_plugin_info* plugin),
                               void* argument);

  /* Fills in `figures` up to its `size`, which the caller sets. Its cost grows with the buffer
   * pool.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  void (*read_figures)(tenon_session* session, tenon_server_figures* figures);

  /* Adds a collector of metrics.
   * Thread: init.
   * Ownership: `context` is the plugin's, and must last as long as the process.
   * Errors: 42P17 without a collector.
   * Since: 1. */
  tenon_status (*add_metrics)(tenon_registrar* registrar, tenon_metric_collector collector,
                              void* context);

  /* 0 if the request has no use for samples of this name, so that the collector can spare the
   * work. Ask just before each name: a page that has filled up wants fewer.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  int32_t (*wants_metric)(tenon_metric_sink* sink, const char* name);

  /* Reports one sample.
   * Thread: session.
   * Ownership: copied.
   * Errors: 22023 for a bad name or kind, a repeated label or over 16 labels; as check_interrupt.
   * Since: 1. */
  tenon_status (*report_metric)(tenon_metric_sink* sink, const tenon_metric* metric,
                                const tenon_label* labels, uint32_t label_count, double value);
} tenon_monitor_api;

#endif /* TENON_ABI_MONITOR_H_ */
