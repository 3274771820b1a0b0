#include "services/pgwire/startup.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "services/common/authenticator.h"

namespace tenon::pgwire {
namespace {

constexpr int32_t kCancelRequest = 80877102;
constexpr int32_t kTlsRequest = 80877103;
constexpr int32_t kGssRequest = 80877104;
constexpr int32_t kVersion3 = 3 << 16;
constexpr std::string_view kMechanism = "SCRAM-SHA-256";

enum AuthenticationStep {
  kAuthenticated = 0,
  kSaslStart = 10,
  kSaslContinue = 11,
  kSaslFinal = 12
};

// Splits at spaces that no backslash precedes.
std::vector<std::string> SplitWords(std::string_view text) {
  std::vector<std::string> words(1);
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == ' ' || text[i] == '\t' || text[i] == '\n') {
      words.emplace_back();
      continue;
    }
    if (text[i] == '\\' && i + 1 < text.size()) ++i;
    words.back().push_back(text[i]);
  }
  std::erase(words, "");
  return words;
}

// Reads "-c name=value" and "--name=value".
Status AddCommandLineOptions(std::string_view options, SettingList& settings) {
  const std::vector<std::string> words = SplitWords(options);
  for (size_t i = 0; i < words.size(); ++i) {
    std::string assignment;
    if (words[i] == "-c" && i + 1 < words.size()) {
      assignment = words[++i];
    } else if (words[i].starts_with("-c") || words[i].starts_with("--")) {
      assignment = words[i].substr(2);
    }
    const size_t equals = assignment.find('=');
    if (equals == std::string::npos) {
      return SqlError(sqlstate::kSyntaxError,
                      "invalid command-line argument for server process: ", words[i]);
    }
    std::string name = assignment.substr(0, equals);
    std::replace(name.begin(), name.end(), '-', '_');
    settings.emplace_back(std::move(name), assignment.substr(equals + 1));
  }
  return OkStatus();
}

StatusOr<Login> ReadLogin(FieldReader& fields, int32_t version, ByteQueue& output) {
  if (version >> 16 != 3) {
    return SqlError(sqlstate::kFeatureNotSupported, "unsupported frontend protocol ", version >> 16,
                    '.', version & 0xffff, ": server supports 3.0");
  }
  Login login;
  SettingList named;  // These win over `options`.
  std::vector<std::string_view> extensions;
  for (std::string_view name = fields.String(); !name.empty(); name = fields.String()) {
    const std::string_view value = fields.String();
    if (name == "user") {
      login.role = value;
    } else if (name == "database") {
      login.database = value;
    } else if (name == "options") {
      RETURN_IF_ERROR(AddCommandLineOptions(value, login.settings));
    } else if (name == "replication") {
      if (ParseBoolOption(value) != false) return NotSupported("replication");
    } else if (name.starts_with("_pq_.")) {
      extensions.push_back(name);
    } else {
      named.emplace_back(name, value);
    }
  }
  if (!fields.exhausted()) return ProtocolViolation("invalid startup packet layout");
  if (login.role.empty()) {
    return SqlError(sqlstate::kInvalidAuthorizationSpecification,
                    "no user name specified in startup packet");
  }
  if (login.database.empty()) login.database = login.role;
  login.settings.insert(login.settings.end(), named.begin(), named.end());
  if (version != kVersion3 || !extensions.empty()) {
    MessageWriter negotiation(output, 'v');
    negotiation.Int32(kVersion3).Int32(std::ssize(extensions));
    for (const std::string_view name : extensions) negotiation.String(name);
  }
  return login;
}

StatusOr<std::string_view> AwaitSaslResponse(Channel& channel, const Channel::Patience& patience) {
  RETURN_IF_ERROR(channel.Flush(patience));
  ASSIGN_OR_RETURN(const Message message, channel.Await(patience));
  if (message.type != 'p') return ProtocolViolation("expected a SASL response");
  return message.body;
}

Status ExchangeScram(Channel& channel, std::string_view role, const ScramVerifier& verifier,
                     const Channel::Patience& patience) {
  const Status malformed = ProtocolViolation("malformed SCRAM message");
  MessageWriter(channel.output(), 'R').Int32(kSaslStart).String(kMechanism).Byte(0);
  ASSIGN_OR_RETURN(const std::string_view initial, AwaitSaslResponse(channel, patience));
  FieldReader fields(initial);
  if (fields.String() != kMechanism)
    return ProtocolViolation("client selected an invalid SASL mechanism");
  const std::string first(fields.Bytes(fields.Int32()));

  // The header says that there is no channel binding and no second identity.
  if (!fields.exhausted() || (!first.starts_with("n,,n=") && !first.starts_with("y,,n=")))
    return malformed;
  const std::string bare = first.substr(3);
  const size_t nonce_at = bare.find(",r=");
  if (nonce_at == std::string::npos) return malformed;
  const std::string nonce = bare.substr(nonce_at + 1, bare.find(',', nonce_at + 1) - nonce_at - 1) +
                            EncodeBase64(RandomBytes(18));
  const std::string challenge =
      Cat(nonce, ",s=", EncodeBase64(verifier.salt), ",i=", verifier.iterations);
  MessageWriter(channel.output(), 'R').Int32(kSaslContinue).Bytes(challenge);

  ASSIGN_OR_RETURN(const std::string_view last, AwaitSaslResponse(channel, patience));
  const size_t proof_at = last.rfind(",p=");
  if (proof_at == std::string_view::npos ||
      !last.starts_with(Cat("c=", EncodeBase64(first.substr(0, 3)), ',', nonce, ','))) {
    return malformed;
  }
  const std::string signed_text = Cat(bare, ',', challenge, ',', last.substr(0, proof_at));
  if (!verifier.MatchesProof(signed_text, DecodeBase64(last.substr(proof_at + 3)).value_or(""))) {
    return Authenticator::Refusal(role);
  }
  MessageWriter(channel.output(), 'R')
      .Int32(kSaslFinal)
      .Bytes("v=")
      .Bytes(EncodeBase64(verifier.ServerSignature(signed_text)));
  return OkStatus();
}

Status AnswerEncryptionRequest(Channel& channel, bool accept, const TlsContext& tls,
                               const Channel::Patience& patience) {
  *channel.output().Reserve(1) = accept ? 'S' : 'N';
  channel.output().Extend(1);
  RETURN_IF_ERROR(channel.Flush(patience));
  return accept ? channel.StartTls(tls, patience) : OkStatus();
}

}  // namespace

StatusOr<std::variant<Login, CancelKey>> Greet(Channel& channel, const TlsContext& tls,
                                               const VerifierSource& verifier_for,
                                               const Channel::Patience& patience) {
  // A client may ask for each of the two kinds of encryption before it logs in.
  for (int packets = 0; packets < 3; ++packets) {
    ASSIGN_OR_RETURN(const std::string_view packet, channel.AwaitStartupPacket(patience));
    FieldReader fields(packet);
    const int32_t code = fields.Int32();
    if (code == kTlsRequest || code == kGssRequest) {
      const bool accept = code == kTlsRequest && tls != nullptr && !channel.uses_tls();
      RETURN_IF_ERROR(AnswerEncryptionRequest(channel, accept, tls, patience));
      continue;
    }
    if (code == kCancelRequest) {
      const int32_t session_id = fields.Int32();
      return CancelKey{session_id, std::string(fields.Bytes(4))};
    }
    ASSIGN_OR_RETURN(Login login, ReadLogin(fields, code, channel.output()));
    if (tls != nullptr && !channel.uses_tls()) {
      return SqlError(sqlstate::kInvalidAuthorizationSpecification, "this server requires TLS");
    }
    if (const std::optional<ScramVerifier> verifier = verifier_for(login.role)) {
      RETURN_IF_ERROR(ExchangeScram(channel, login.role, *verifier, patience));
    }
    MessageWriter(channel.output(), 'R').Int32(kAuthenticated);
    return login;
  }
  return ProtocolViolation("too many encryption requests");
}

}  // namespace tenon::pgwire
