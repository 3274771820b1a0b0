#include "core/base/scram.h"

#include "gtest/gtest.h"

namespace tenon {
namespace {

TEST(Scram, AgreesWithTheExampleOfRfc7677) {
  const ScramVerifier verifier =
      ScramVerifier::ForPassword("pencil", *DecodeBase64("W22ZaJ0SNY7soEsUEjb6gQ=="), 4096);
  const std::string nonce = "r=rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
  const std::string message = "n=user,r=rOprNGfwEbeRWgbNEkqO," + nonce +
                              ",s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096,c=biws," + nonce;
  const std::string proof = *DecodeBase64("dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=");
  EXPECT_TRUE(verifier.MatchesProof(message, proof));
  EXPECT_FALSE(verifier.MatchesProof(message + "x", proof));
  EXPECT_EQ(EncodeBase64(verifier.ServerSignature(message)),
            "6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=");
}

TEST(Scram, VerifierSurvivesItsTextForm) {
  const auto parsed = ScramVerifier::Parse(ScramVerifier::ForPassword("secret").ToString());
  ASSERT_TRUE(parsed);
  EXPECT_TRUE(parsed->MatchesPassword("secret"));
  EXPECT_FALSE(parsed->MatchesPassword("Secret"));
  EXPECT_FALSE(ScramVerifier::Parse("SCRAM-SHA-256$4096:YQ==$YQ==:YQ=="));
}

}  // namespace
}  // namespace tenon
