#include <tenon/helpers.h>

static const tenon_host* host;

/* Called with a batch of rows. The host has left out those whose argument is NULL. */
static tenon_status greet(tenon_call* call, void* state, const tenon_vector* const* args,
                          tenon_rows rows, tenon_vector* result) {
  (void)state;
  for (uint32_t i = 0; i < rows.count; ++i) {
    const uint32_t row = rows.ids[i];
    const tenon_slice name = tenon_slice_at(args[0], row);
    if (name.size == 0) {
      TENON_TRY(tenon_fail_row(host, call, result, row, "22023", "nobody to greet"));
      continue;
    }
    const size_t capacity = name.size + sizeof "Hello, !";
    char* text = host->functions->allocate(call, capacity); /* The host frees it. */
    if (text == NULL) return TENON_FAILED;
    snprintf(text, capacity, "Hello, %.*s!", (int)name.size, name.data);
    tenon_set_bytes(result, row, text, capacity - 1);
  }
  return TENON_OK;
}

static tenon_status init(tenon_registrar* registrar, tenon_session* session) {
  (void)session;
  const tenon_function function = {
      .size = sizeof function,
      .name = "myplugin_greet",
      .signature = "(text) -> text",
      .kernel = {.run = greet},
  };
  return host->functions->add_function(registrar, &function);
}

const tenon_plugin* tenon_plugin_entry(const tenon_host* host_functions) {
  static const tenon_plugin plugin = {
      .size = sizeof plugin,
      .abi_version = TENON_ABI_VERSION,
      .name = "myplugin",
      .version = "0.1",
      .description = "Greets people",
      .init = init,
  };
  host = host_functions;
  return &plugin;
}
