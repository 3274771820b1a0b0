/* A background worker in C, with a timer, a setting, shared memory and metrics: it samples how busy
 * the server is, and keeps the recent past. */
#include <pthread.h>
#include <stdlib.h>
#include <tenon/helpers.h>

enum { KEPT_SAMPLES = 3600 };

static const tenon_host* host;

typedef struct sample {
  int64_t time;
  int32_t sessions;
  int32_t active;
  int32_t idle_in_transaction;
  int32_t waiting;
} sample;

typedef struct history {
  uint64_t taken; /* Sample n lies at n % KEPT_SAMPLES. */
  sample samples[KEPT_SAMPLES];
} history;

static history* shared; /* In a segment, so that the server accounts for it. */
static pthread_mutex_t shared_mutex = PTHREAD_MUTEX_INITIALIZER;

static uint64_t oldest_of(const history* past) {
  return past->taken < KEPT_SAMPLES ? 0 : past->taken - KEPT_SAMPLES;
}

/* ---- The worker ------------------------------------------------------------------------------ */

static tenon_status count_session(void* argument, const tenon_session_info* client) {
  sample* now = argument;
  ++now->sessions;
  now->active += client->activity == TENON_ACTIVITY_ACTIVE;
  now->idle_in_transaction += client->activity == TENON_ACTIVITY_IN_TRANSACTION ||
                              client->activity == TENON_ACTIVITY_IN_FAILED_TRANSACTION;
  return TENON_OK;
}

static tenon_status count_lock(void* argument, const tenon_lock_info* lock) {
  ((sample*)argument)->waiting += !lock->granted;
  return TENON_OK;
}

/* The timer's callback. A timer fires once, so this arms it again. */
static tenon_status take_sample(tenon_session* session, void* timer) {
  double milliseconds;
  TENON_TRY(host->runtime->setting_number(session, "pulse.interval", &milliseconds));
  host->runtime->arm_timer(*(tenon_timer**)timer, (int64_t)milliseconds * 1000);

  sample now = {.time = host->session->time(session, TENON_TIME_CLOCK)};
  TENON_TRY(host->monitor->list_sessions(session, count_session, &now));
  TENON_TRY(host->monitor->list_locks(session, count_lock, &now));
  pthread_mutex_lock(&shared_mutex);
  shared->samples[shared->taken++ % KEPT_SAMPLES] = now;
  pthread_mutex_unlock(&shared_mutex);
  return TENON_OK;
}

/* Timers fire while it sleeps, and the sleep fails when the server stops. */
static tenon_status run_worker(tenon_session* session, void* context) {
  (void)context;
  tenon_timer* timer;
  TENON_TRY(host->runtime->open_timer(session, "pulse", take_sample, &timer, &timer));
  tenon_status status = take_sample(session, &timer);
  while (status == TENON_OK) status = host->session->sleep(session, INT64_C(3600000000));
  host->runtime->close_timer(timer);
  return status;
}

/* ---- The table ------------------------------------------------------------------------------- */

typedef struct reader {
  history copy;
  uint64_t next;
} reader;

static tenon_status open_reader(tenon_call* call, void** state) {
  *state = malloc(sizeof(reader));
  if (*state != NULL) return TENON_OK;
  return tenon_raise(host, host->functions->session(call), "53200", "out of memory");
}

static tenon_status start_reading(tenon_call* call, void* state, const tenon_vector* const* args,
                                  uint32_t row) {
  (void)call, (void)args, (void)row;
  reader* from = state;
  pthread_mutex_lock(&shared_mutex);
  from->copy = *shared;
  pthread_mutex_unlock(&shared_mutex);
  from->next = oldest_of(&from->copy);
  return TENON_OK;
}

static tenon_status read_rows(tenon_call* call, void* state, tenon_table_output* output) {
  (void)call;
  reader* from = state;
  for (; output->count < output->capacity && from->next < from->copy.taken; ++output->count) {
    const sample* one = &from->copy.samples[from->next++ % KEPT_SAMPLES];
    TENON_AT(int64_t, output->columns[0], output->count) = one->time;
    TENON_AT(int32_t, output->columns[1], output->count) = one->sessions;
    TENON_AT(int32_t, output->columns[2], output->count) = one->active;
    TENON_AT(int32_t, output->columns[3], output->count) = one->idle_in_transaction;
    TENON_AT(int32_t, output->columns[4], output->count) = one->waiting;
  }
  output->done = from->next == from->copy.taken;
  return TENON_OK;
}

/* ---- The metrics ----------------------------------------------------------------------------- */

static tenon_status report_metrics(tenon_session* session, void* context, tenon_metric_sink* sink) {
  (void)session, (void)context;
  static const tenon_metric samples = {sizeof samples, TENON_METRIC_COUNTER, "pulse_samples_total",
                                       "Samples taken since the server started."};
  static const tenon_metric peak = {sizeof peak, TENON_METRIC_GAUGE, "pulse_peak_active_sessions",
                                    "The most active sessions in any sample that is kept."};
  int32_t most = 0;
  pthread_mutex_lock(&shared_mutex);
  const uint64_t taken = shared->taken;
  for (uint64_t n = oldest_of(shared); n < taken; ++n) {
    const int32_t active = shared->samples[n % KEPT_SAMPLES].active;
    if (active > most) most = active;
  }
  pthread_mutex_unlock(&shared_mutex);
  TENON_TRY(host->monitor->report_metric(sink, &samples, NULL, 0, (double)taken));
  return host->monitor->report_metric(sink, &peak, NULL, 0, most);
}

/* ---- The plugin ------------------------------------------------------------------------------ */

static tenon_status init(tenon_registrar* registrar, tenon_session* session) {
  const tenon_setting interval = {
      .size = sizeof interval,
      .name = "pulse.interval",
      .description = "The time between two samples of the server's activity.",
      .default_value = "1s",
      .type = TENON_SETTING_INTEGER,
      .scope = TENON_SCOPE_SERVER,
      .minimum = 10,
      .maximum = 3600000,
      .unit = TENON_UNIT_MILLISECONDS,
  };
  const tenon_table_function table = {
      .size = sizeof table,
      .flags = TENON_FN_VIRTUAL_TABLE | TENON_FN_VOLATILE,
      .name = "pulse",
      .signature =
          "() -> table(taken timestamptz, sessions int4, active int4, idle_in_transaction int4, "
          "waiting int4)",
      .state = {.prepare = open_reader, .release = free},
      .start = start_reading,
      .next = read_rows,
  };
  const tenon_worker worker = {.size = sizeof worker, .name = "pulse", .run = run_worker};
  void* segment;
  TENON_TRY(host->runtime->attach_segment(session, "pulse", sizeof(history), &segment));
  shared = segment;
  TENON_TRY(host->runtime->add_setting(registrar, &interval));
  TENON_TRY(host->functions->add_table_function(registrar, &table));
  TENON_TRY(host->monitor->add_metrics(registrar, report_metrics, NULL));
  return host->runtime->add_worker(registrar, &worker);
}

const tenon_plugin* tenon_plugin_entry(const tenon_host* host_functions) {
  static const tenon_plugin plugin = {
      .size = sizeof plugin,
      .abi_version = TENON_ABI_VERSION,
      .name = "pulse",
      .version = "1.0",
      .description = "An example: a background worker that samples the server's activity",
      .init = init,
  };
  host = host_functions;
  return &plugin;
}
