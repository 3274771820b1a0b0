#include "core/runtime/run_merger.h"

#include <algorithm>

namespace tenon {

Status RunWriter::Add(SortRecord record) {
  block_.append(record.whole());
  return block_.size() < 2 * kRunBlockBytes ? OkStatus() : Flush();
}

Status RunWriter::Flush() {
  RETURN_IF_ERROR(file_.Append(block_));
  block_.clear();
  return OkStatus();
}

StatusOr<SortedRun> RunWriter::Finish() {
  RETURN_IF_ERROR(Flush());
  return SortedRun{&file_, std::exchange(start_, file_.size()), file_.size()};
}

RunMerger::RunMerger(std::span<const SortedRun> runs) {
  for (const SortedRun& run : runs) runs_.push_back({run});
}

bool RunMerger::ComesLater(const Run* a, const Run* b) {
  if (a->head != b->head) return a->head > b->head;
  const int order = a->record().key().compare(b->record().key());
  return order != 0 ? order > 0 : a > b;
}

Status RunMerger::Buffer(Run& run, size_t bytes) {
  if (run.block.size() - run.position >= bytes) return OkStatus();
  run.block.erase(0, std::exchange(run.position, 0));
  const size_t kept = run.block.size();
  const size_t more =
      std::min<uint64_t>(std::max(bytes, kRunBlockBytes) - kept, run.unread.end - run.unread.start);
  run.block.resize(kept + more);
  RETURN_IF_ERROR(run.unread.file->Read(run.unread.start, {run.block.data() + kept, more}));
  run.unread.start += more;
  if (run.block.size() >= bytes) return OkStatus();
  return SqlError(sqlstate::kDataCorrupted, "a sort's temporary file is damaged");
}

StatusOr<bool> RunMerger::Load(Run& run) {
  if (run.position == run.block.size() && run.unread.start == run.unread.end) return false;
  RETURN_IF_ERROR(Buffer(run, SortRecord::kHeaderBytes));
  RETURN_IF_ERROR(Buffer(run, run.record().whole().size()));
  run.head = KeyHead(run.record().key(), 0);
  return true;
}

StatusOr<const char*> RunMerger::Next() {
  if (!std::exchange(started_, true)) {
    for (Run& run : runs_) {
      ASSIGN_OR_RETURN(const bool has_record, Load(run));
      if (has_record) heap_.push_back(&run);
    }
    std::make_heap(heap_.begin(), heap_.end(), ComesLater);
  } else if (!heap_.empty()) {
    std::pop_heap(heap_.begin(), heap_.end(), ComesLater);
    Run& run = *heap_.back();
    run.position += run.record().whole().size();
    ASSIGN_OR_RETURN(const bool has_record, Load(run));
    if (has_record) {
      std::push_heap(heap_.begin(), heap_.end(), ComesLater);
    } else {
      heap_.pop_back();
    }
  }
  return heap_.empty() ? nullptr : heap_.front()->record().whole().data();
}

}  // namespace tenon
