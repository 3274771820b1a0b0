#ifndef TENON_SERVICES_SHELL_SPLITTER_H_
#define TENON_SERVICES_SHELL_SPLITTER_H_

#include <optional>
#include <string>
#include <string_view>

namespace tenon::shell {

// Finds where statements end in SQL that arrives a line at a time: at a semicolon outside quotes,
// comments and parentheses.
class Splitter {
 public:
  void AddLine(std::string_view line);

  // The next whole statement, from its first token to its semicolon.
  std::optional<std::string> Next();

  // Whether a statement or a comment has begun and not ended.
  bool in_progress() const { return start_.has_value() || comment_depth_ > 0; }
  // Gives up what has begun, and returns it.
  std::string TakeRest();

 private:
  void ScanQuoted(std::string_view rest);
  void ScanComment(std::string_view rest);
  void ScanToken(std::string_view rest);

  std::string text_;
  size_t position_ = 0;
  std::optional<size_t> start_;
  std::string closer_;  // Of the open quote.
  bool has_backslashes_ = false;
  int comment_depth_ = 0;
  int parenthesis_depth_ = 0;
};

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_SPLITTER_H_
