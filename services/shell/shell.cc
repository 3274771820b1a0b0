#include "services/shell/shell.h"

#include <chrono>
#include <iostream>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "core/base/utf8.h"
#include "services/shell/describe.h"
#include "services/shell/interrupts.h"
#include "services/shell/splitter.h"

namespace tenon::shell {
namespace {

constexpr size_t kCopyPieceBytes = 256 << 10;

constexpr char kHelp[] =
    R"(End a statement with a semicolon. Ctrl-C cancels it; Tab completes a name.
  \d [NAME]          list the relations, or describe one
  \dt \di \dv \ds    list the tables, indexes, views or sequences
  \dn \du \l         list the schemas, roles or databases
  \c DATABASE        connect to another database
  \format FORMAT     print results as table, csv or json
  \timing [on|off]   show how long each statement takes
  \?                 show this
  \q                 quit
)";

Status Interrupted() { return SqlError(sqlstate::kQueryCanceled, "interrupted"); }

// Prints, and feeds COPY from the shell's own input.
class StatementIo final : public Printer {
 public:
  StatementIo(OutputFormat format, Input& input)
      : Printer(format, std::cout, std::cerr), input_(input) {}

  StatusOr<std::string> NextCopyData() override {
    if (!std::exchange(copying_, true) && input_.is_interactive())
      std::cout << "Enter the rows, and then \\. on a line of its own.\n";
    std::string data;
    for (std::string line; !at_end_ && data.size() < kCopyPieceBytes;) {
      const Input::Event event = input_.Read(">> ", line);
      if (event == Input::Event::kInterrupt || InterruptHandler::TakeInterrupt())
        return Interrupted();
      at_end_ = event == Input::Event::kEnd || line == "\\." || line == "\\.\r";
      if (!at_end_) Append(data, line, '\n');
    }
    return data;
  }

 private:
  Input& input_;
  bool copying_ = false;
  bool at_end_ = false;
};

std::string Trimmed(const std::string& text) {
  return std::string(absl::StripAsciiWhitespace(text));
}

}  // namespace

ExitCode ReportError(const Status& error, std::string_view sql) {
  const Report report = ReportOf(error);
  std::cerr << FormatReport("ERROR", report, sql);
  return report.sqlstate == sqlstate::kConnectionFailure ? kExitNoConnection : kExitFailure;
}

ExitCode Shell::Run(Input& input) {
  Splitter splitter;
  const auto run = [&](const std::string& text) {
    input.Remember(text);
    const ExitCode code = RunOne(text, input);
    if (!input.is_interactive())
      return InterruptHandler::TakeInterrupt() && code == kExitSuccess ? ReportError(Interrupted())
                                                                       : code;
    if (remote_->connected()) return kExitSuccess;
    if (!Reconnect(options_.database).ok()) return kExitNoConnection;
    std::cerr << "The session had ended. This is a new one.\n";
    return kExitSuccess;
  };
  for (std::string line; !quits_;) {
    const std::string prompt = Cat(Printable(options_.database), splitter.in_progress() ? '-' : '=',
                                   remote_->transaction_mark(), "> ");
    const Input::Event event = input.Read(prompt, line);
    if (input.is_interactive()) InterruptHandler::TakeInterrupt();
    if (event == Input::Event::kEnd) break;
    if (event == Input::Event::kInterrupt) {
      splitter.TakeRest();
      continue;
    }
    if (!splitter.in_progress() && Trimmed(line).starts_with('\\')) {
      if (const ExitCode code = run(Trimmed(line)); code != kExitSuccess) return code;
      continue;
    }
    splitter.AddLine(line);
    while (const std::optional<std::string> statement = splitter.Next()) {
      if (const ExitCode code = run(*statement); code != kExitSuccess) return code;
    }
  }
  return splitter.in_progress() && !input.is_interactive() ? run(splitter.TakeRest())
                                                           : kExitSuccess;
}

ExitCode Shell::RunOne(const std::string& text, Input& copy_input) {
  if (const Status valid = CheckText(text); !valid.ok()) return ReportError(valid);
  if (!text.starts_with('\\')) return RunSql(text, copy_input);
  const Status status = RunCommand(text);
  return status.ok() ? kExitSuccess : ReportError(status);
}

ExitCode Shell::RunSql(const std::string& sql, Input& input) {
  StatementIo io(format_, input);
  const auto start = std::chrono::steady_clock::now();
  const Status status = remote_->Execute(sql, {}, io);
  const std::chrono::duration<double, std::milli> elapsed =
      std::chrono::steady_clock::now() - start;
  const ExitCode code = status.ok() ? kExitSuccess : ReportError(status, sql);
  if (shows_timing_) std::cerr << absl::StrFormat("Time: %.3f ms\n", elapsed.count());
  if (!std::cout.flush())
    return ReportError(SqlError(sqlstate::kIoError, "cannot write the output"));
  return code;
}

Status Shell::RunCommand(const std::string& line) {
  const size_t space = std::min(line.find_first_of(" \t"), line.size());
  const std::string command = line.substr(1, space - 1);
  std::string argument = Trimmed(line.substr(space));
  if (argument.ends_with(';')) argument.pop_back();
  if (command == "q") {
    quits_ = true;
  } else if (command == "?") {
    std::cout << kHelp;
  } else if (command == "c" || command == "connect") {
    return Reconnect(argument.empty() ? options_.database : argument);
  } else if (command == "timing") {
    if (!argument.empty() && argument != "on" && argument != "off")
      return SqlError(sqlstate::kSyntaxError, "\\timing takes on or off");
    shows_timing_ = argument.empty() ? !shows_timing_ : argument == "on";
    std::cerr << (shows_timing_ ? "Timing is on.\n" : "Timing is off.\n");
  } else if (command == "format") {
    const std::optional<OutputFormat> format = ParseOutputFormat(argument);
    if (!format) return SqlError(sqlstate::kSyntaxError, "\\format takes table, csv or json");
    format_ = *format;
  } else if (command != "restrict" &&
             command != "unrestrict") {  // pg_dump's guard against \! and the like.
    Printer printer(format_, std::cout, std::cerr);
    ASSIGN_OR_RETURN(const bool known, Describe(*remote_, command, argument, printer));
    if (!known)
      return SqlError(sqlstate::kSyntaxError, "unknown command \\", command)
          .Hint("\\? lists the commands.");
  }
  return OkStatus();
}

Status Shell::Reconnect(const std::string& database) {
  RemoteOptions options = options_;
  options.database = database;
  ASSIGN_OR_RETURN(std::unique_ptr<Remote> remote, Remote::Connect(options));
  options_ = std::move(options);
  const std::lock_guard lock(remote_mutex_);
  remote_ = std::move(remote);
  return OkStatus();
}

void Shell::Cancel() {
  const std::lock_guard lock(remote_mutex_);
  remote_->Cancel();
}

std::vector<std::string> Shell::Words() { return CompletionWords(*remote_); }

}  // namespace tenon::shell
