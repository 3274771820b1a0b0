// Connects COPY to the client or to a file of the server.
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/commands/copy/copy_from.h"
#include "core/commands/copy/copy_writer.h"
#include "core/engine/silent_client.h"
#include "core/engine/statements.h"
#include "core/sql/parse/keywords.h"

namespace tenon {
namespace {

// Stands where the client would.
class ServerFile final : public SilentClient {
 public:
  explicit ServerFile(const std::string& path) : path_(path) {}

  Status StartCopyIn(bool /*binary*/, size_t /*column_count*/) override { return Open("rbe"); }
  StatusOr<std::optional<std::string_view>> ReadCopyData() override {
    buffer_.resize(kReadBytes);
    const size_t size = std::fread(buffer_.data(), 1, buffer_.size(), file_.get());
    if (std::ferror(file_.get()) != 0) return Failure("read");
    if (size == 0) return std::nullopt;
    return std::string_view(buffer_.data(), size);
  }

  Status StartCopyOut(bool /*binary*/, size_t /*column_count*/) override {
    if (!path_.starts_with('/'))
      return SqlError(sqlstate::kInvalidName, "relative path not allowed for COPY to file");
    return Open("wbe");
  }
  Status SendCopyData(std::string_view data) override {
    return std::fwrite(data.data(), 1, data.size(), file_.get()) == data.size() ? OkStatus()
                                                                                : Failure("write");
  }
  Status EndCopyOut() override {
    return std::fclose(file_.release()) == 0 ? OkStatus() : Failure("write");
  }

 private:
  static constexpr size_t kReadBytes = 256 << 10;

  Status Open(const char* mode) {
    file_.reset(std::fopen(path_.c_str(), mode));
    return file_ != nullptr ? OkStatus() : Failure("open");
  }

  Status Failure(std::string_view action) const {
    const int cause = errno;
    const char* state = sqlstate::kIoError;
    if (cause == ENOENT) state = sqlstate::kUndefinedFile;
    if (cause == EACCES) state = sqlstate::kInsufficientPrivilege;
    if (cause == EISDIR) state = sqlstate::kWrongObjectType;
    if (cause == ENOSPC) state = sqlstate::kDiskFull;
    return SqlError(state, "could not ", action, " file ", Quoted(path_), ": ",
                    std::generic_category().message(cause));
  }

  const std::string& path_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, std::fclose};
  std::string buffer_;
};

// Takes a query's result as a client would, and passes it on as COPY data.
class CopyFormatter final : public SilentClient {
 public:
  CopyFormatter(const CopyOptions& options, Client& destination)
      : options_(options), destination_(destination) {}

  Status StartRows(std::span<const ResultField> fields, std::span<Format> formats) override {
    std::vector<std::string> names;
    for (const ResultField& field : fields) names.push_back(field.name);
    ASSIGN_OR_RETURN(std::vector<bool> quoted,
                     ChooseCopyColumns(options_.force_quote, "FORCE_QUOTE", names));
    std::fill(formats.begin(), formats.end(),
              options_.is_binary() ? Format::kBinary : Format::kText);
    writer_.emplace(options_, std::move(quoted));
    RETURN_IF_ERROR(destination_.StartCopyOut(options_.is_binary(), fields.size()));
    const std::string_view header = writer_->Header(names);
    if (!options_.is_binary()) return Send(header);
    unsent_header_ = header;  // Drivers expect it in one message with the first row.
    return OkStatus();
  }

  Status SendRows(const Batch& batch) override {
    for (const uint32_t row : batch.rows) RETURN_IF_ERROR(Send(writer_->Row(batch.columns, row)));
    return OkStatus();
  }

  Status Finish() {
    RETURN_IF_ERROR(Send(writer_->Trailer()));
    return destination_.EndCopyOut();
  }

 private:
  Status Send(std::string_view data) {
    if (!unsent_header_.empty())
      return destination_.SendCopyData(std::exchange(unsent_header_, {}).append(data));
    return data.empty() ? OkStatus() : destination_.SendCopyData(data);
  }

  const CopyOptions& options_;
  Client& destination_;
  std::optional<CopyWriter> writer_;
  std::string unsent_header_;
};

// The query that `COPY table TO` stands for.
StatusOr<std::shared_ptr<const Script>> QueryOfTable(SessionContext& session, const ast::Copy& copy,
                                                     const CopyOptions& options) {
  ASSIGN_OR_RETURN(const Ref<Table> table, LockCopyTable(session, copy));
  if (table->is_partitioned()) {
    return SqlError(sqlstate::kWrongObjectType, "cannot copy from partitioned table ",
                    Quoted(table->name))
        .Hint("Try the COPY (SELECT ...) TO variant.");
  }
  ASSIGN_OR_RETURN(const std::vector<int> columns, ResolveCopyColumns(*table, copy.columns));
  RETURN_IF_ERROR(ResolveCopyColumns(*table, options.force_quote.names).status());
  std::string list;
  for (const int column : columns)
    Append(list, list.empty() ? "" : ", ", QuoteName(table->columns[column].name));
  return ParseScript(session, Cat("SELECT ", list, " FROM ONLY ",
                                  QuoteName(session.catalog().SchemaName(table->schema)), '.',
                                  QuoteName(table->name)));
}

StatusOr<uint64_t> CopyTo(SessionState& session, const StatementCall& call,
                          const CopyOptions& options, Client& destination) {
  const auto& copy = call.statement.As<ast::Copy>();
  std::shared_ptr<const Script> generated;
  if (copy.query == nullptr) {
    ASSIGN_OR_RETURN(generated, QueryOfTable(session.context, copy, options));
  } else if (!IsQuery(*copy.query)) {
    return NotSupported("COPY of a statement that is not a query");
  }
  const ast::Statement& query =
      generated != nullptr ? *generated->parsed.statements.front() : *copy.query;
  ASSIGN_OR_RETURN(const std::shared_ptr<QueryRunner> runner, ReadyQuery(session, call, query));
  if (!runner->query().returns_rows)
    return SqlError(sqlstate::kFeatureNotSupported, "COPY query must have a RETURNING clause");
  CopyFormatter formatter(options, destination);
  ClientSink sink(formatter);
  ASSIGN_OR_RETURN(const uint64_t rows, runner->Run(sink));
  RETURN_IF_ERROR(formatter.Finish());
  return rows;
}

}  // namespace

StatusOr<uint64_t> RunCopy(SessionState& session, const StatementCall& call) {
  const auto& copy = call.statement.As<ast::Copy>();
  std::optional<ServerFile> file;
  if (copy.file) {
    RETURN_IF_ERROR(RequireSuperuser(session.context, "COPY to or from a file"));
    file.emplace(*copy.file);
  }
  Client& peer = file ? *file : session.client;
  ASSIGN_OR_RETURN(const CopyOptions options, CopyOptions::Read(copy.options, copy.is_from));
  if (!copy.is_from) return CopyTo(session, call, options, peer);
  return CopyFrom(
      session.context, copy, options,
      [&](size_t columns) { return peer.StartCopyIn(options.is_binary(), columns); },
      [&] { return peer.ReadCopyData(); });
}

}  // namespace tenon
