#include "services/shell/input.h"

#include <histedit.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <iostream>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "services/shell/printer.h"

namespace tenon::shell {
namespace {

constexpr int kHistoryEntries = 2000;
constexpr size_t kMaxListedCompletions = 100;

class Stream final : public Input {
 public:
  explicit Stream(std::istream& stream) : stream_(stream) {}

  Event Read(const std::string& /*prompt*/, std::string& line) override {
    if (!std::getline(stream_, line)) return Event::kEnd;
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (std::exchange(at_start_, false) && line.starts_with(kByteOrderMark))
      line.erase(0, kByteOrderMark.size());
    return Event::kLine;
  }

 private:
  std::istream& stream_;
  bool at_start_ = true;
};

class Terminal final : public Input {
 public:
  Terminal(std::string history_file, std::function<std::vector<std::string>()> words)
      : history_file_(std::move(history_file)), words_(std::move(words)) {
    history(history_.get(), &event_, H_SETSIZE, kHistoryEntries);
    history(history_.get(), &event_, H_SETUNIQUE, 1);
    history(history_.get(), &event_, H_LOAD, history_file_.c_str());
    EditLine* editor = editor_.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, history_.get());
    el_set(
        editor, EL_PROMPT, +[](EditLine* asking) { return Of(asking).prompt_.data(); });
    el_set(
        editor, EL_ADDFN, "complete", "Completes a name",
        +[](EditLine* asking, int) { return Of(asking).Complete(); });
    el_set(editor, EL_BIND, "^I", "complete", nullptr);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_source(editor, nullptr);
  }

  Event Read(const std::string& prompt, std::string& line) override {
    prompt_ = prompt;
    int length = 0;
    const char* text = el_gets(editor_.get(), &length);
    if (text == nullptr) {
      const bool interrupted = length < 0 && errno == EINTR;
      std::cout << '\n';
      return interrupted ? Event::kInterrupt : Event::kEnd;
    }
    line = text;
    if (line.ends_with('\n')) line.pop_back();
    return Event::kLine;
  }

  void Remember(const std::string& entry) override {
    if (absl::AsciiStrToLower(entry).find("password") != std::string::npos) return;
    history(history_.get(), &event_, H_ENTER, entry.c_str());
    history(history_.get(), &event_, H_SAVE, history_file_.c_str());
  }

  bool is_interactive() const override { return true; }

 private:
  static Terminal& Of(EditLine* editor) {
    void* terminal = nullptr;
    el_get(editor, EL_CLIENTDATA, &terminal);
    return *static_cast<Terminal*>(terminal);
  }

  // Adds what all candidates share; if that is nothing, lists them.
  unsigned char Complete() {
    const LineInfo& line = *el_line(editor_.get());
    const char* start = line.cursor;
    while (start != line.buffer && (absl::ascii_isalnum(start[-1]) || start[-1] == '_')) --start;
    const std::string typed(start, line.cursor);
    if (typed.empty()) return CC_ERROR;
    const bool shouts = absl::ascii_isupper(typed.back());
    std::set<std::string> candidates;
    for (const std::string& word : words_()) {
      if (word.starts_with(absl::AsciiStrToLower(typed)))
        candidates.insert(Printable(shouts ? absl::AsciiStrToUpper(word) : word));
    }
    if (candidates.empty()) return CC_ERROR;
    const std::string& first = *candidates.begin();
    const std::string& last = *candidates.rbegin();
    const auto shared_end =
        std::mismatch(first.begin(), first.end(), last.begin(), last.end()).first;
    const std::string addition = std::string(first.begin() + std::ssize(typed), shared_end) +
                                 (candidates.size() == 1 ? " " : "");
    if (!addition.empty())
      return el_insertstr(editor_.get(), addition.c_str()) == 0 ? CC_REFRESH : CC_ERROR;
    if (candidates.size() > kMaxListedCompletions) return CC_ERROR;
    std::cout << '\n';
    for (const std::string& candidate : candidates) std::cout << candidate << "  ";
    std::cout << '\n' << std::flush;
    return CC_REDISPLAY;
  }

  const std::string history_file_;
  const std::function<std::vector<std::string>()> words_;
  std::string prompt_;
  HistEvent event_{};
  const std::unique_ptr<History, decltype(&history_end)> history_{history_init(), history_end};
  const std::unique_ptr<EditLine, decltype(&el_end)> editor_{
      el_init("tenon", stdin, stdout, stderr), el_end};
};

}  // namespace

std::unique_ptr<Input> StreamInput(std::istream& stream) {
  return std::make_unique<Stream>(stream);
}

std::unique_ptr<Input> TerminalInput(std::string history_file,
                                     std::function<std::vector<std::string>()> words) {
  // The server speaks UTF-8 whatever the user's locale is, and libedit goes by the locale.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  return std::make_unique<Terminal>(std::move(history_file), std::move(words));
}

}  // namespace tenon::shell
