// tenon: the shell, a gRPC client.
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>

#include "absl/flags/flag.h"
#include "services/common/address.h"
#include "services/common/command_line.h"
#include "services/shell/dump.h"
#include "services/shell/import/command.h"
#include "services/shell/interrupts.h"
#include "services/shell/plugin/command.h"
#include "services/shell/shell.h"
#include "services/shell/stats.h"
#include "services/shell/top.h"

ABSL_FLAG(std::string, c, "", "Run this SQL in one transaction, or this backslash command.");
ABSL_FLAG(std::string, f, "", "Run this file, or with - the standard input.");
ABSL_FLAG(std::string, format, "table",
          "How results are printed: table, csv or json (an object a line).");
ABSL_FLAG(std::string, address, "",
          "The server's gRPC address; by default $TENON_ADDRESS or 127.0.0.1:7432.");
ABSL_FLAG(std::string, database, "postgres", "The database.");
ABSL_FLAG(std::string, user, "postgres", "The role.");
ABSL_FLAG(std::string, password_file, "",
          "A file with the password. Without it: $TENON_PASSWORD, then for a local server the file "
          "\"password\" in "
          "$TENON_DATA_DIR or ~/.local/share/tenon, then a prompt.");
ABSL_FLAG(bool, tls, false, "Use TLS, and trust the system's certificate authorities.");
ABSL_FLAG(std::string, tls_ca, "", "Use TLS, and trust the certificates in this PEM file.");
ABSL_FLAG(bool, roles, false, "dump: create the roles too, without their passwords.");
ABSL_FLAG(bool, privileges, true, "dump: keep owners and privileges; on unless =false.");

namespace tenon::shell {
namespace {

constexpr char kUsage[] = R"(The shell of the Tenon database.
Usage: tenon [flags]                 an interactive session, or a script on standard input
       tenon -c SQL | -f FILE ...    run each in order, in one session, up to the first error
       tenon import FILE [flags]     load CSV, TSV, JSON Lines or a JSON array into a table
       tenon dump [flags]            write a database as SQL
       tenon stats [PREFIX]          print the server's metrics
       tenon top [PREFIX]            watch the server, or the busiest metrics of PREFIX
       tenon plugin new NAME         write a plugin's project, in the new folder NAME
       tenon plugin build            compile the plugin in this folder
       tenon plugin test [FILE...]   build it, and run its tests on throwaway servers
       tenon plugin install          build it, and put it in the plugin folder
       tenon plugin list             list the server's plugins
       tenon plugin load NAME        load one from its plugin folder
Exit codes: 0 success, 1 a statement failed, 2 bad usage, 3 no connection.)";

std::string Environment(const char* name, const std::string& fallback = "") {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

std::string InHome(const std::string& path) { return Environment("HOME", ".") + "/" + path; }

StatusOr<std::string> ReadWholeFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return SqlError(sqlstate::kUndefinedFile, "cannot read ", Quoted(path));
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

std::string FirstLine(const std::string& text) {
  return text.substr(0, text.find_first_of("\r\n"));
}

StatusOr<std::string> FindPassword(const RemoteOptions& options) {
  if (const std::string file = absl::GetFlag(FLAGS_password_file); !file.empty()) {
    ASSIGN_OR_RETURN(const std::string content, ReadWholeFile(file));
    return FirstLine(content);
  }
  if (std::string password = Environment("TENON_PASSWORD"); !password.empty()) return password;
  // The generated password must not leave this machine.
  const StatusOr<Address> address = Address::Parse(options.address);
  if (!address.ok() || !address->is_loopback() || options.role != "postgres") return "";
  const std::string data_dir = Environment(
      "TENON_DATA_DIR", Environment("XDG_DATA_HOME", InHome(".local/share")) + "/tenon");
  return FirstLine(ReadWholeFile(data_dir + "/password").value_or(""));
}

StatusOr<RemoteOptions> ReadRemoteOptions() {
  RemoteOptions options{absl::GetFlag(FLAGS_address), absl::GetFlag(FLAGS_database),
                        absl::GetFlag(FLAGS_user)};
  if (options.address.empty()) options.address = Environment("TENON_ADDRESS", "127.0.0.1:7432");
  ASSIGN_OR_RETURN(options.password, FindPassword(options));
  const std::string roots_file = absl::GetFlag(FLAGS_tls_ca);
  options.tls = absl::GetFlag(FLAGS_tls) || !roots_file.empty();
  if (!roots_file.empty()) {
    ASSIGN_OR_RETURN(options.tls_roots, ReadWholeFile(roots_file));
  }
  return options;
}

StatusOr<std::unique_ptr<Remote>> ConnectOrAsk(RemoteOptions& options) {
  StatusOr<std::unique_ptr<Remote>> remote = Remote::Connect(options);
  if (!HasSqlState(remote.status(), sqlstate::kInvalidPassword) || isatty(STDIN_FILENO) == 0)
    return remote;
  const char* typed = getpass(Cat("Password for ", options.role, ": ").c_str());
  options.password = typed != nullptr ? typed : "";
  return Remote::Connect(options);
}

ExitCode UsageError(std::string_view message) {
  std::cerr << "tenon: " << Printable(message) << "\nTry tenon --help.\n";
  return kExitUsage;
}

// A -c or a -f.
struct Script {
  bool is_file;
  std::string text;  // Or the file's path.
};

std::vector<Script> ScriptsOf(const CommandLine& line) {
  std::vector<Script> scripts;
  for (const auto& [name, value] : line.flags) {
    if (name == "c" || name == "f") scripts.push_back({name == "f", value});
  }
  return scripts;
}

ExitCode RunScript(Shell& shell, const Script& script) {
  if (!script.is_file) return shell.RunOne(script.text, *StreamInput(std::cin));
  if (script.text == "-") return shell.Run(*StreamInput(std::cin));
  std::ifstream file(script.text, std::ios::binary);
  file.peek();  // Fails on a directory.
  if (file.fail()) return UsageError(Cat("cannot read ", Quoted(script.text)));
  return shell.Run(*StreamInput(file));
}

ExitCode RunShell(Shell& shell, const std::vector<Script>& scripts) {
  const InterruptHandler handler([&] { shell.Cancel(); });
  for (const Script& script : scripts) {
    const ExitCode code = RunScript(shell, script);
    if (code != kExitSuccess || shell.quits() || &script == &scripts.back()) return code;
  }
  if (isatty(STDIN_FILENO) == 0) return shell.Run(*StreamInput(std::cin));
  std::cout << "Tenon. Type \\? for help and \\q to quit.\n";
  return shell.Run(*TerminalInput(InHome(".tenon_history"), [&] { return shell.Words(); }));
}

ExitCode ExitCodeOf(const Status& status) {
  return status.ok() ? kExitSuccess : ReportError(status);
}

// Empty for the shell itself.
StatusOr<Subcommand> ReadSubcommand(const std::vector<std::string>& arguments,
                                    OutputFormat format) {
  if (arguments.empty()) return Subcommand();
  const std::string& name = arguments[0];
  const std::string operand = arguments.size() > 1 ? arguments[1] : "";
  if (name == "import" && arguments.size() == 2) {
    ASSIGN_OR_RETURN(const ImportOptions options, ReadImportOptions(operand));
    return Subcommand{[=](Remote& remote) { return RunImport(remote, options); }};
  }
  if (name == "dump" && arguments.size() == 1) {
    const DumpOptions options{absl::GetFlag(FLAGS_roles), absl::GetFlag(FLAGS_privileges)};
    return Subcommand{[=](Remote& remote) { return ExitCodeOf(Dump(remote, options, std::cout)); }};
  }
  if (name == "stats" && arguments.size() <= 2) {
    return Subcommand{
        [=](Remote& remote) { return ExitCodeOf(PrintStats(remote, operand, format, std::cout)); }};
  }
  if (name == "top" && arguments.size() <= 2)
    return Subcommand{[=](Remote& remote) { return ExitCodeOf(RunTop(remote, operand)); }};
  if (name == "plugin") return ReadPluginCommand({arguments.begin() + 1, arguments.end()}, format);
  return SqlError(sqlstate::kSyntaxError,
                  "unknown command, or the wrong arguments for it: ", Quoted(name));
}

ExitCode Main(int argc, char** argv) {
  const StatusOr<CommandLine> line = ParseCommandLine(argc, argv);
  if (!line.ok()) return UsageError(ReportOf(line.status()).message);
  if (line->wants_help) {
    std::cout << HelpText(kUsage);
    return kExitSuccess;
  }
  const std::optional<OutputFormat> format = ParseOutputFormat(absl::GetFlag(FLAGS_format));
  if (!format) return UsageError("--format is table, csv or json");
  const std::vector<Script> scripts = ScriptsOf(*line);
  if (!scripts.empty() && !line->operands.empty()) return UsageError("-c and -f take no command");
  const StatusOr<Subcommand> subcommand = ReadSubcommand(line->operands, *format);
  if (!subcommand.ok()) return UsageError(ReportOf(subcommand.status()).message);
  if (subcommand->local) return subcommand->local();
  StatusOr<RemoteOptions> options = ReadRemoteOptions();
  if (!options.ok()) return UsageError(ReportOf(options.status()).message);
  StatusOr<std::unique_ptr<Remote>> remote = ConnectOrAsk(*options);
  if (!remote.ok()) {
    ReportError(remote.status());
    return kExitNoConnection;
  }
  if (subcommand->remote) return subcommand->remote(**remote);
  Shell shell(*options, *std::move(remote), *format);
  return RunShell(shell, scripts);
}

}  // namespace
}  // namespace tenon::shell

int main(int argc, char** argv) { return tenon::shell::Main(argc, argv); }
