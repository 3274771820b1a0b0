/* Taking part in the server's life: observers, timers, workers, settings, shared memory, metrics
 * and resources. */
#ifndef TENON_ABI_RUNTIME_H_
#define TENON_ABI_RUNTIME_H_

#include "tenon/abi/values.h"

/* A statement that has ended. Valid during the callback. */
typedef struct tenon_statement {
  uint32_t size;
  tenon_slice text;     /* As the client sent it. */
  const char* sqlstate; /* NULL if it succeeded. */
  uint64_t rows;
  int64_t start_time; /* A timestamptz. */
} tenon_statement;

/* The host calls every observer itself, as the session's owner, in the order of loading. Any
 * callback may be NULL, and none can fail. */
typedef struct tenon_observer {
  uint32_t size;
  /* Before any other callback for a session. Its result is their `state`. */
  void* (*session_start)(tenon_session* session);
  void (*statement_end)(tenon_session* session, void* state, const tenon_statement* statement);
  void (*transaction_end)(tenon_session* session, void* state, int32_t committed);
  void (*session_end)(tenon_session* session, void* state);
} tenon_observer;

/* A one-shot timer of one session. */
typedef struct tenon_timer tenon_timer;

/* Runs as the session's owner, with the timer disarmed: while the session is idle, or at any
 * interrupt check. If it fails, its error ends the statement that is running. */
typedef tenon_status (*tenon_timer_callback)(tenon_session* session, void* argument);

/* A thread of its own, from the end of the load until the server stops, when check_interrupt and
 * sleep fail. Its session has settings and timers, and neither a transaction nor a catalog. */
typedef struct tenon_worker {
  uint32_t size;
  const char* name;
  tenon_status (*run)(tenon_session* session, void* argument);
  void* argument;
} tenon_worker;

enum {
  TENON_SETTING_BOOL = 0,
  TENON_SETTING_INTEGER = 1,
  TENON_SETTING_REAL = 2,
  TENON_SETTING_TEXT = 3
};
enum { TENON_SCOPE_USER = 0, TENON_SCOPE_SUPERUSER = 1, TENON_SCOPE_SERVER = 2 };

typedef struct tenon_setting {
  uint32_t size;
  const char* name; /* With a dot: "hnsw.ef_search". */
  const char* description;
  const char* default_value;
  int32_t type;
  int32_t scope;  /* Who may change it: anybody, a superuser, or only the command line. */
  double minimum; /* Of a number. */
  double maximum;
} tenon_setting;

/* Writes the spelling to keep for a proposed value, as snprintf would, and returns 1; or returns 0
 * to refuse it. It runs on any thread. */
typedef int32_t (*tenon_setting_check)(tenon_slice proposed, char* spelling, size_t capacity);

/* Where metrics are reported, during a collector's call. */
typedef struct tenon_metric_sink tenon_metric_sink;
typedef tenon_status (*tenon_metric_collector)(tenon_session* session, tenon_metric_sink* sink);

typedef struct tenon_label {
  const char* name;
  const char* value;
} tenon_label;

/* A sort of thing that a transaction can hold. */
typedef struct tenon_resource_kind tenon_resource_kind;

/* What a session did to a table or an index. Aborted work counts too. */
typedef struct tenon_relation_counters {
  uint32_t size;
  tenon_oid relation;
  uint64_t scans;        /* Sequential scans of a table; scans and probes of an index. */
  uint64_t rows_read;    /* By those scans. */
  uint64_t rows_fetched; /* From the table, through this index. */
  uint64_t pages_visited;
  uint64_t rows_inserted;
  uint64_t rows_updated;
  uint64_t rows_updated_in_page; /* Those of rows_updated that needed no index entry. */
  uint64_t rows_deleted;
} tenon_relation_counters;

/* A table or an index. Valid during the callback. */
typedef struct tenon_relation_info {
  uint32_t size;
  tenon_oid oid;
  tenon_oid table; /* Of an index; a table's own OID. */
  const char* database;
  const char* schema;
  const char* name;
  const char* table_name;
} tenon_relation_info;

typedef void (*tenon_relation_visitor)(void* argument, const tenon_relation_info* relation);

typedef struct tenon_runtime_api {
  uint32_t size;

  tenon_status (*add_observer)(tenon_registrar* registrar, const tenon_observer* observer);
  tenon_status (*add_worker)(tenon_registrar* registrar, const tenon_worker* worker);
  tenon_status (*add_setting)(tenon_registrar* registrar, const tenon_setting* setting);
  /* For a setting of the server's, or one that this plugin has added. */
  tenon_status (*add_setting_check)(tenon_registrar* registrar, const char* name,
                                    tenon_setting_check check);
  /* GetStats calls it, inside a transaction. */
  tenon_status (*add_metrics)(tenon_registrar* registrar, tenon_metric_collector collector);
  /* `release` must not fail. The kind lasts as long as the process. */
  tenon_status (*add_resource_kind)(tenon_registrar* registrar, const char* name,
                                    void (*release)(void* context, uint64_t handle), void* context,
                                    const tenon_resource_kind** kind);

  /* A timer is closed by its opener, before the session ends, and not in its own callback. */
  tenon_status (*open_timer)(tenon_session* session, const char* name,
                             tenon_timer_callback callback, void* argument, tenon_timer** timer);
  /* Sets or moves the deadline, at the cost of reading the clock. */
  void (*arm_timer)(tenon_timer* timer, int64_t microseconds);
  void (*disarm_timer)(tenon_timer* timer);
  void (*close_timer)(tenon_timer* timer);

  /* 1 from a transaction's first statement to its end. */
  int32_t (*in_transaction)(tenon_session* session);

  /* The session's own bytes for `key`, which is any address of the plugin's. They start as zeros,
   * and last as long as the session. Always ask for the same size. */
  void* (*session_memory)(tenon_session* session, const void* key, size_t bytes);

  /* Memory that all sessions share, aligned to 4 KiB, made at the first call for its name. It
   * starts as zeros, takes room only where it is touched, and lasts until the server stops. */
  tenon_status (*attach_segment)(tenon_session* session, const char* name, size_t bytes,
                                 void** memory);

  void (*report_metric)(tenon_metric_sink* sink, const char* name, const tenon_label* labels,
                        uint32_t label_count, double value);

  /* Reserve, acquire, then remember, which cannot fail. Any handle is legal. What is not forgotten
   * by the end of the transaction is released, and reported as a leak if it commits. */
  tenon_status (*reserve_resource)(tenon_session* session);
  void (*remember_resource)(tenon_session* session, const tenon_resource_kind* kind,
                            uint64_t handle);
  void (*forget_resource)(tenon_session* session, const tenon_resource_kind* kind, uint64_t handle);

  /* Hands over and zeroes the counters of what the session has touched since the last call. It is
   * meant for one plugin: a second would see only a part. */
  void (*drain_counters)(tenon_session* session,
                         void (*take)(void* argument, const tenon_relation_counters* counters),
                         void* argument);

  /* Visits the tables and indexes of the session's database. */
  void (*list_relations)(tenon_session* session, tenon_relation_visitor visit, void* argument);
  /* Visits one of any database, if it exists. */
  void (*find_relation)(tenon_session* session, tenon_oid oid, tenon_relation_visitor visit,
                        void* argument);
} tenon_runtime_api;

#endif /* TENON_ABI_RUNTIME_H_ */
