/* A table function in C: each run of `size` characters of a text, with its position. */
#include <stdlib.h>
#include <tenon/helpers.h>

static const tenon_host* host;

/* A window that slides over the text. */
typedef struct window {
  tenon_slice text;
  size_t start;
  size_t end; /* Past the text's end once there are no more rows. */
  int32_t position;
} window;

/* The offset of the character after the one at `offset`. */
static size_t step(tenon_slice text, size_t offset) {
  do {
    ++offset;
  } while (offset < text.size && (text.data[offset] & 0xc0) == 0x80);
  return offset;
}

static tenon_status prepare(tenon_call* call, void** state) {
  *state = malloc(sizeof(window));
  if (*state != NULL) return TENON_OK;
  return tenon_raise(host, host->functions->session(call), "53200", "out of memory");
}

static tenon_status start(tenon_call* call, void* state, const tenon_vector* const* args,
                          uint32_t row) {
  const int32_t size = TENON_AT(int32_t, args[1], row);
  if (size < 1) {
    return tenon_raise(host, host->functions->session(call), "22023",
                       "an n-gram has at least 1 character, not %d", size);
  }
  window* at = state;
  *at = (window){.text = tenon_slice_at(args[0], row), .position = 1};
  for (int32_t i = 0; i < size && at->end <= at->text.size; ++i) at->end = step(at->text, at->end);
  return TENON_OK;
}

static tenon_status next(tenon_call* call, void* state, tenon_table_output* output) {
  (void)call;
  window* at = state;
  for (; output->count < output->capacity && at->end <= at->text.size; ++output->count) {
    TENON_AT(int32_t, output->columns[0], output->count) = at->position++;
    /* A row may point into the arguments, so nothing is copied. */
    tenon_set_bytes(output->columns[1], output->count, at->text.data + at->start,
                    at->end - at->start);
    at->start = step(at->text, at->start);
    at->end = step(at->text, at->end);
  }
  output->done = at->end > at->text.size;
  return TENON_OK;
}

static tenon_status init(tenon_registrar* registrar, tenon_session* session) {
  (void)session;
  const tenon_table_function function = {
      .size = sizeof function,
      .name = "ngrams",
      .signature = "(string text, size int4 = '3') -> table(start int4, gram text)",
      .state = {.prepare = prepare, .release = free},
      .estimated_rows = 30,
      .start = start,
      .next = next,
  };
  return host->functions->add_table_function(registrar, &function);
}

const tenon_plugin* tenon_plugin_entry(const tenon_host* host_functions) {
  static const tenon_plugin plugin = {
      .size = sizeof plugin,
      .abi_version = TENON_ABI_VERSION,
      .name = "ngrams",
      .version = "1.0",
      .description = "An example: a table function that splits text into n-grams",
      .init = init,
  };
  host = host_functions;
  return &plugin;
}
