// SCRAM-SHA-256 (RFC 5802, RFC 7677): what a server stores for a password, and its checks.
#ifndef TENON_CORE_BASE_SCRAM_H_
#define TENON_CORE_BASE_SCRAM_H_

#include <optional>
#include <string>
#include <string_view>

namespace tenon {

struct ScramVerifier {
  static constexpr int kDefaultIterations = 4096;

  // Slow on purpose. A password that is not ASCII is first normalised to NFKC.
  static ScramVerifier ForPassword(std::string_view password, std::string_view salt,
                                   int iterations);
  // With a random salt.
  static ScramVerifier ForPassword(std::string_view password);
  // Reads PostgreSQL's "SCRAM-SHA-256$iterations:salt$stored_key:server_key".
  static std::optional<ScramVerifier> Parse(std::string_view text);

  std::string ToString() const;
  bool MatchesPassword(std::string_view password) const;
  bool MatchesProof(std::string_view auth_message, std::string_view client_proof) const;
  std::string ServerSignature(std::string_view auth_message) const;

  int iterations = kDefaultIterations;
  std::string salt;
  std::string stored_key;
  std::string server_key;
};

// From the system's cryptographic generator.
std::string RandomBytes(size_t count);

std::string HmacSha256(std::string_view key, std::string_view message);

// Takes the same time wherever two secrets of one length differ.
bool SameSecret(std::string_view a, std::string_view b);

std::string EncodeBase64(std::string_view bytes);
std::optional<std::string> DecodeBase64(std::string_view text);

}  // namespace tenon

#endif  // TENON_CORE_BASE_SCRAM_H_
