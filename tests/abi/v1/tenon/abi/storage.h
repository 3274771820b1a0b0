/* Pages: reading them without a lock, latching them, and changing them through the log.
 *
 * The host caches, checksums, logs and recovers pages, so a plugin has no recovery code. It need
 * only keep its structure consistent after every single `change`: a crash keeps some first part
 * of the changes made, each whole. Changes are not undone when a transaction aborts. */
#ifndef TENON_ABI_STORAGE_H_
#define TENON_ABI_STORAGE_H_

#include "tenon/abi/values.h"

enum {
  TENON_PAGE_BYTES = 8192,
  TENON_PAGE_HEADER_BYTES = 32, /* The start of every page is the host's. */
  TENON_MAX_LATCHES = 8,        /* Held at once through one tenon_file. */
  TENON_MAX_CHANGE_PAGES = 4
};

/* Pages are numbered from 0. */
typedef uint32_t tenon_page_id;
#define TENON_NO_PAGE UINT32_MAX

/* A file of pages, as one session has it open. Errors are raised on that session, and only the
 * thread that owns the session may use the handle. */
typedef struct tenon_file tenon_file;

/* A page that is read with no pin and no latch. At any moment its bytes may change or become
 * another page's, though they stay readable. So check every offset taken from them against
 * TENON_PAGE_BYTES, and act on nothing until tenon_view_is_valid has confirmed it. Fixed for ever.
 */
typedef struct tenon_page_view {
  const uint8_t* bytes; /* Aligned to 64. */
  const uint64_t* version;
  uint64_t seen;
} tenon_page_view;

/* True if the page has not changed since the view was taken. Writes no memory.
 * Thread: any.
 * Ownership: borrowed. A view needs no release, and may be tested while the server runs.
 * Errors: none.
 * Since: 1. */
static inline int tenon_view_is_valid(const tenon_page_view* view) {
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  return __atomic_load_n(view->version, __ATOMIC_RELAXED) == view->seen;
}

/* A page that nobody else can change. Every latch must be let go before the plugin returns to the
 * host, which otherwise releases it and fails the call. The host detects no deadlock between
 * latches: wait for them in one fixed order, or use `try_upgrade`. */
typedef struct tenon_latch tenon_latch;

enum { TENON_LATCH_SHARED = 0, TENON_LATCH_EXCLUSIVE = 1 };

enum {
  TENON_PAGE_WRITE = 0, /* Copies `size` bytes from `data` to `offset`. */
  TENON_PAGE_MOVE = 1,  /* Copies `size` bytes from `from` to `offset`; they may overlap. */
  TENON_PAGE_CLEAR = 2, /* Zeroes the page. The first step on a newly allocated one. */
  TENON_PAGE_FREE = 3,  /* Zeroes the page and lets `allocate_page` have it at once. */
  /* Like FREE, for a page that readers may still be on their way to: its bytes stay until every
   * snapshot now in use has ended. */
  TENON_PAGE_RETIRE = 4
};

/* One step of a change. Offsets count from the start of the page and lie past its header. Fixed for
 * ever. */
typedef struct tenon_page_step {
  tenon_latch* page; /* Exclusive. */
  const void* data;  /* Not within a page of the same change. */
  uint16_t kind;
  uint16_t offset;
  uint16_t size;
  uint16_t from;
} tenon_page_step;

/* "Read errors" below are XX001 for a page that does not exist or fails its checksum, 58030 if the
 * disk fails, and 53000 if the buffer pool has no frame to spare. */
typedef struct tenon_storage_api {
  uint32_t size;
  uint32_t reserved;

  /* The number of pages, free ones included.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  tenon_page_id (*page_count)(tenon_file* file);

  /* Takes a view. Waits for the disk if the page is not cached, and while a change is being
   * applied to it. Of a cached page, takes no lock and writes no shared memory.
   * Thread: session.
   * Ownership: a view holds nothing, and needs no release.
   * Errors: read errors.
   * Since: 1. */
  tenon_status (*view_page)(tenon_file* file, tenon_page_id page, tenon_page_view* view);

  /* Starts moving the first `size` bytes of a cached page into the processor's cache. Does nothing
   * for any other page number.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  void (*prefetch_page)(tenon_file* file, tenon_page_id page, uint32_t size);

  /* Waits for a latch of a TENON_LATCH_ mode.
   * Thread: session.
   * Ownership: the caller passes `*latch` to `unlatch`.
   * Errors: read errors; 0A000 for an unknown mode; XX000 past TENON_MAX_LATCHES; XX002 for a
   * page that the caller has latched already.
   * Since: 1. */
  tenon_status (*latch_page)(tenon_file* file, tenon_page_id page, uint32_t mode,
                             tenon_latch** latch);

  /* The exclusive latch of a viewed page, or NULL if the page has changed or somebody holds it.
   * Waits for the holder only if the caller has no latch, so it cannot deadlock.
   * Thread: session.
   * Ownership: the caller passes the result to `unlatch`.
   * Errors: none.
   * Since: 1. */
  tenon_latch* (*try_upgrade)(tenon_file* file, const tenon_page_view* view);

  /* Latches an unused page exclusively: a freed one, or a new one at the end. A new file gives
   * 0, 1, 2 and so on. The page stays unused unless a change clears it before it is let go. Waits
   * for no latch.
   * Thread: session.
   * Ownership: the caller passes `*latch` to `unlatch`.
   * Errors: read errors; 53100 on a full disk; XX000 past TENON_MAX_LATCHES.
   * Since: 1. */
  tenon_status (*allocate_page)(tenon_file* file, tenon_latch** latch);

  /* The number of a latched page.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: none.
   * Since: 1. */
  tenon_page_id (*latched_page)(const tenon_latch* latch);

  /* The bytes of a latched page, header included. Never write through the result.
   * Thread: session.
   * Ownership: the result is the host's, valid until `unlatch`.
   * Errors: none.
   * Since: 1. */
  const uint8_t* (*latched_bytes)(const tenon_latch* latch);

  /* A view of the page as it is now, to be validated after a shared latch is let go.
   * Thread: session.
   * Ownership: as view_page.
   * Errors: none.
   * Since: 1. */
  void (*latched_view)(const tenon_latch* latch, tenon_page_view* view);

  /* Lets go of a latch.
   * Thread: session.
   * Ownership: takes `latch`.
   * Errors: none.
   * Since: 1. */
  void (*unlatch)(tenon_latch* latch);

  /* Logs the steps as one record and applies them in order, to at most TENON_MAX_CHANGE_PAGES
   * pages. Durable once a later commit is.
   * Thread: session.
   * Ownership: borrowed. The latches stay held.
   * Errors: 53100 on a full disk; 58030 if the disk fails; 0A000 for an unknown kind of step; XX000
   * for too many pages, or a step outside its page or without an exclusive latch. No page has then
   * changed.
   * Since: 1. */
  tenon_status (*change)(tenon_file* file, const tenon_page_step* steps, uint32_t count);

  /* Writes a whole page, header ignored, past the cache and the log; the host makes it durable.
   * Pages may come in any order but each once, and in the end there must be no gap.
   * Thread: session, inside an index method's `build`, and before any other call on the file.
   * Ownership: TENON_PAGE_BYTES at `bytes` are copied.
   * Errors: 53100 on a full disk; 58030 if the disk fails; XX000 at any other time.
   * Since: 1. */
  tenon_status (*write_new_page)(tenon_file* file, tenon_page_id page, const void* bytes);

  /* Raises an error that names the file, the page and `problem`.
   * Thread: session.
   * Ownership: copied.
   * Errors: always XX002.
   * Since: 1. */
  tenon_status (*report_damage)(tenon_file* file, tenon_page_id page, const char* problem);

  /* Fails if the statement is to end. Call it in every loop that bytes from a page control.
   * Thread: session.
   * Ownership: borrowed.
   * Errors: 57014 once the statement is cancelled or out of time; whatever else ends the session.
   * Since: 1. */
  tenon_status (*check_interrupt)(tenon_file* file);
} tenon_storage_api;

#endif /* TENON_ABI_STORAGE_H_ */
