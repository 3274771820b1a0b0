#include "services/pgwire/message.h"

#include <algorithm>
#include <utility>

namespace tenon::pgwire {

void ByteQueue::MakeRoom(size_t size) {
  constexpr size_t kFirstBytes = 8 << 10;
  const size_t queued = end_ - begin_;
  if (queued + size <= capacity_) {
    std::memmove(storage_.get(), storage_.get() + begin_, queued);
  } else {
    capacity_ = std::max({kFirstBytes, queued + size, capacity_ + capacity_ / 2});
    std::unique_ptr<char[]> larger(new char[capacity_]);
    if (queued != 0) std::memcpy(larger.get(), storage_.get() + begin_, queued);
    storage_ = std::move(larger);
  }
  begin_ = 0;
  end_ = queued;
}

void WriteReport(ByteQueue& queue, std::string_view severity, const Report& report, int position) {
  MessageWriter writer(queue, severity == "ERROR" || severity == "FATAL" ? 'E' : 'N');
  const auto field = [&](char code, std::string_view text) {
    if (!text.empty()) writer.Byte(code).String(text);
  };
  field('S', severity);
  field('V', severity);
  field('C', report.sqlstate.empty() ? sqlstate::kSuccessfulCompletion : report.sqlstate);
  writer.Byte('M').String(report.message);
  field('D', report.detail);
  field('H', report.hint);
  if (position > 0) field('P', Cat(position));
  field('W', report.context);
  field('s', report.schema);
  field('t', report.table);
  field('c', report.column);
  field('n', report.constraint);
  // Drivers know by this routine's name that they should prepare the statement again.
  if (report.message == "cached plan must not change result type")
    field('R', "RevalidateCachedQuery");
  writer.Byte(0);
}

Status ProtocolViolation(std::string_view what) {
  return SqlError(sqlstate::kProtocolViolation, what);
}

}  // namespace tenon::pgwire
