#ifndef TENON_TESTS_SDK_INSTALLED_TEST_H_
#define TENON_TESTS_SDK_INSTALLED_TEST_H_

#include <filesystem>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/test_server.h"

namespace tenon::test {

// A new installation, and an empty folder in which to use it as a plugin's author would.
class InstalledTest : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_directory(folder());
    std::filesystem::create_directory(temporary_folder());
    const ProgramResult installed = RunProgram({BuiltFile("sdk/install"), prefix()});
    ASSERT_EQ(installed.exit_code, 0) << installed.err;
  }
  void TearDown() override { EXPECT_TRUE(std::filesystem::is_empty(temporary_folder())); }

  std::filesystem::path prefix() const { return server_.home() / "a prefix"; }
  std::filesystem::path folder() const { return server_.home() / "work"; }
  std::filesystem::path temporary_folder() const { return server_.home() / "tmp"; }

  // What a script prints to either stream, and then "exit" with its code.
  std::string Sh(const std::string& script) const {
    const ProgramResult result = RunProgram(
        {"env", "-C", folder(), "TMPDIR=" + temporary_folder().string(), "CPPFLAGS=-O0 -g0 -Werror",
         "PKG_CONFIG_PATH=" + (prefix() / "lib/pkgconfig").string(),
         Cat("PATH=", (prefix() / "bin").string(), ":/usr/bin:/bin"),
         "TENON_ADDRESS=" + server_.grpc_address(), "sh", "-ec",
         "exec 2>&1; ulimit -c 0; " + script});
    return Cat(result.out, "exit ", result.exit_code);
  }

  TestServer server_;  // Not started.
};

}  // namespace tenon::test

#endif  // TENON_TESTS_SDK_INSTALLED_TEST_H_
