/* A plugin that does what the name of its file says. Each first registers a function and a setting
 * of that name, which must not stay if the load fails. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

#include "tenon/helpers.h"

static const tenon_host* host;
static char name[64];

static int is(const char* wanted) { return strcmp(name, wanted) == 0; }

static tenon_status answer(tenon_call* call, void* state, const tenon_vector* const* args,
                           tenon_rows rows, tenon_vector* result) {
  for (uint32_t i = 0; i < rows.count; ++i) TENON_AT(int32_t, result, rows.ids[i]) = 42;
  return is("mute_call") ? TENON_FAILED : TENON_OK;
}

static tenon_status count_rows(tenon_call* call, void* state, const tenon_vector* const* args,
                               tenon_rows rows, const tenon_vector* groups) {
  for (uint32_t i = 0; i < rows.count; ++i) ++*TENON_AT(int32_t*, groups, rows.ids[i]);
  return TENON_OK;
}

static tenon_status give_counts(tenon_call* call, void* state, void* const* groups, uint32_t count,
                                tenon_vector* result) {
  for (uint32_t i = 0; i < count; ++i) TENON_AT(int32_t, result, i) = *(int32_t*)groups[i];
  return TENON_OK;
}

static tenon_status past_the_end(tenon_call* call, void* state, const tenon_vector* const* args,
                                 tenon_rows rows, void* group, uint32_t* gave_up) {
  return tenon_raise(host, host->functions->session(call), "P0001", "read past the size");
}

static tenon_status add_function(tenon_registrar* registrar) {
  struct {
    tenon_function known;
    uint64_t later;
  } function = {{.size = sizeof function.known,
                 .name = "extra",
                 .signature = "() -> int4",
                 .kernel = {.run = answer}}};
  if (is("clash")) {
    function.known.name = "md5";
    function.known.signature = "(text) -> text";
  }
  if (is("clash_with_core")) function.known.name = "pg_backend_pid";
  if (is("clash_with_later")) function.known.name = "pg_stat_reset";
  if (is("bad_signature")) function.known.signature = "(no_such_type) -> int4";
  if (is("overlooks")) function.known.signature = NULL;
  if (is("no_size")) function.known.size = 0;
  if (is("later_field") || is("longer")) function.known.size = sizeof function;
  if (is("later_field")) function.later = 1;
  if (is("later_flag")) function.known.flags = 1U << 30;
  if (is("later_kernel")) function.known.kernel.reserved[1] = name;
  if (is("wrong_flag")) function.known.flags = TENON_FN_ORDERED_SET;
  return host->functions->add_function(registrar, &function.known);
}

static tenon_status add_type(tenon_registrar* registrar) {
  const tenon_type type = {.size = sizeof type,
                           .flags = is("type_flag") ? 1U << 30 : 0,
                           .name = is("type_clash") ? "int4" : "extra",
                           .oid = is("type_oid") ? TENON_OID_TEXT : 0,
                           .width = is("type_width") ? 3 : 4,
                           .input = {.run = answer},
                           .output = {.run = answer}};
  return host->types->add_type(registrar, &type);
}

/* As an older header would have it, with something else right behind. */
static tenon_status add_shorter_aggregate(tenon_registrar* registrar) {
  const tenon_aggregate aggregate = {.size = offsetof(tenon_aggregate, remove),
                                     .name = "tally",
                                     .signature = "(int4) -> int4",
                                     .group_bytes = sizeof(int32_t),
                                     .update = count_rows,
                                     .finish = give_counts,
                                     .remove = past_the_end};
  return host->functions->add_aggregate(registrar, &aggregate);
}

static tenon_status init(tenon_registrar* registrar, tenon_session* session) {
  char setting_name[80];
  snprintf(setting_name, sizeof setting_name, "%s.mood", name);
  const tenon_setting setting = {.size = sizeof setting,
                                 .name = setting_name,
                                 .description = "Anything.",
                                 .default_value = "",
                                 .type = TENON_SETTING_TEXT};
  const tenon_function own = {
      .size = sizeof own, .name = name, .signature = "() -> int4", .kernel = {.run = answer}};
  TENON_TRY(host->runtime->add_setting(registrar, &setting));
  TENON_TRY(host->functions->add_function(registrar, &own));
  if (is("refuses") || is("levenshtein")) return tenon_raise(host, session, "P0001", "not today");
  if (is("mute")) return TENON_FAILED;
  if (is("shorter")) return add_shorter_aggregate(registrar);
  if (strncmp(name, "type_", 5) == 0) return add_type(registrar);
  if (strncmp(name, "needs_", 6) == 0 || is("zebra")) return TENON_OK;
  const tenon_status status = add_function(registrar);
  return is("overlooks") ? TENON_OK : status;
}

const tenon_plugin* tenon_plugin_entry(const tenon_host* host_functions) {
  static tenon_plugin plugin = {
      .size = sizeof plugin, .abi_version = 1, .name = name, .init = init};
  Dl_info library;
  host = host_functions;
  dladdr(name, &library);
  const char* file = strrchr(library.dli_fname, '/') + 1;
  memcpy(name, file, strcspn(file, "."));
  if (is("newer")) plugin.abi_version = TENON_ABI_VERSION + 1;
  if (is("no_init")) plugin.init = NULL;
  if (is("misnamed")) plugin.name = "other";
  if (strncmp(name, "needs_", 6) == 0) plugin.needs = name + 6;
  if (is("needs_two")) plugin.needs = "zebra, needs_zebra";
  if (is("hen") || is("egg")) plugin.needs = is("hen") ? "egg" : "hen";
  return is("nothing") ? NULL : &plugin;
}
