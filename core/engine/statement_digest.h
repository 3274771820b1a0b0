// What statistics and monitoring may know of a statement's text. Any bytes are accepted.
#ifndef TENON_CORE_ENGINE_STATEMENT_DIGEST_H_
#define TENON_CORE_ENGINE_STATEMENT_DIGEST_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace tenon {

inline constexpr size_t kMaxNormalizedBytes = 4096;

// See tenon_statement.
struct StatementDigest {
  uint64_t fingerprint = 0;
  std::string normalized_text;
  bool needs_masking = false;  // MaskPasswords would change the text.
};

StatementDigest DigestOf(std::string_view sql);

// `sql` as valid text, without the value of any PASSWORD clause. Where a mistake or a cut leaves
// it unclear how far a password goes, all the rest is hidden.
std::string MaskPasswords(std::string_view sql);

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_STATEMENT_DIGEST_H_
