// `tenon plugin ...` and pkg-config, from an installation.
#include <csignal>

#include "core/base/test_util.h"
#include "tests/sdk/installed_test.h"

namespace tenon::test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

class PluginCommandTest : public InstalledTest {
 protected:
  // Of a new C project, with this as the body of its function's loop.
  std::string TestWithBody(const std::string& code) {
    return Sh(
        Cat("rm -rf p; tenon plugin new p --language=c; cd p;"
            "sed -i 's/const tenon_slice name/",
            code, " &/' p.c; tenon plugin test"));
  }
};

TEST_F(PluginCommandTest, NewProjectsPassTheirTests) {
  EXPECT_THAT(Sh("tenon plugin new hello && cd hello && tenon plugin test"),
              EndsWith("ok   tests/hello.test\n1 passed, 0 failed\nexit 0"));
  // The folder's name is not the plugin's, and the plugin's is a keyword.
  EXPECT_THAT(
      Sh("tenon plugin new user --language=c; mv user a-clone; cd a-clone; tenon plugin test"),
      EndsWith("1 passed, 0 failed\nexit 0"));
}

TEST_F(PluginCommandTest, NewRefusesBadNamesAndOverwritesNothing) {
  for (const char* name : {"''", "Upper", "../out", "9lives", "a-b", "unit_test"}) {
    EXPECT_THAT(Sh(Cat("tenon plugin new ", name)),
                AllOf(HasSubstr("cannot name a plugin"), EndsWith("exit 1")));
  }
  EXPECT_THAT(Sh("tenon plugin new nbtree"), HasSubstr("is installed"));
  EXPECT_THAT(Sh("mkdir mine; tenon plugin new mine"), HasSubstr("exists already"));
  EXPECT_EQ(Sh("find ."), ".\n./mine\nexit 0");
  for (const char* usage : {"", "new", "new a b", "new a --language=go", "load", "mend"})
    EXPECT_THAT(Sh(Cat("tenon plugin ", usage)), EndsWith("exit 2")) << usage;
}

TEST_F(PluginCommandTest, TestSaysWhatWentWrong) {
  EXPECT_THAT(Sh("tenon plugin test"), AllOf(HasSubstr("there is no .test"), EndsWith("exit 1")));
  EXPECT_THAT(TestWithBody("not C;"), AllOf(HasSubstr("p.c:"), EndsWith("exit 1")));
  EXPECT_THAT(TestWithBody("void absent(void); absent();"), HasSubstr("undefined reference"));
  EXPECT_THAT(TestWithBody("__builtin_trap();"),
              AllOf(HasSubstr("tenond was ended by a signal"), EndsWith("exit 1")));
  EXPECT_THAT(TestWithBody("tenon_set_null(result, row);"),
              AllOf(HasSubstr("tests/p.test:6:"), HasSubstr("got:\n    world|NULL"),
                    EndsWith("0 passed, 1 failed\nexit 1")));
  EXPECT_THAT(Sh("cd p; sed -i 's/(text) ->/(txet) ->/' p.c; tenon plugin test"),
              AllOf(HasSubstr("txet"), EndsWith("exit 1")));
  EXPECT_THAT(Sh("cd p; CC=absent tenon plugin test"), HasSubstr("cannot run \"absent\""));
  EXPECT_THAT(Sh("cd p; echo 'flags: -x' >> plugin.conf; tenon plugin build"),
              HasSubstr("line 5: unknown key"));
  EXPECT_THAT(
      Sh("touch e.test; tenon plugin test e.test absent.test"),
      AllOf(HasSubstr("it has no records"), HasSubstr("cannot read"), HasSubstr("2 failed")));
}

TEST_F(PluginCommandTest, TestTakesTheWholeFormat) {
  WriteFile(
      folder() / "copy.test",
      "statement ok\nCREATE TABLE t (x int)\n\nstatement count 2\nCOPY t FROM STDIN\n----\n1\n2\n\n"
      "connection other\nquery I\nCOPY t TO STDOUT\n----\n1\n2\n");
  EXPECT_THAT(Sh("tenon plugin test copy.test copy.test"), EndsWith("2 passed, 0 failed\nexit 0"));
}

TEST_F(PluginCommandTest, BuildsOfGccAndClangLoadIntoOneRunningServerAndStay) {
  const std::vector<std::string> flags = {"--plugin_dir=" + (prefix() / "lib/tenon").string()};
  ASSERT_OK(server_.Start(flags));
  ASSERT_THAT(Sh("tenon plugin new gnu; cd gnu; CXX=g++ tenon plugin install; cd ..;"
                 "tenon plugin new llvm; cd llvm; CXX=clang++ tenon plugin install"),
              EndsWith("exit 0"));
  EXPECT_THAT(Sh("tenon plugin list"), AllOf(HasSubstr("nbtree"), Not(HasSubstr("llvm"))));
  EXPECT_EQ(Sh("tenon plugin load gnu; tenon plugin load llvm.so"),
            "Loaded gnu\nLoaded llvm.so\nexit 0");
  EXPECT_THAT(Sh("tenon plugin load absent"), AllOf(HasSubstr("absent"), EndsWith("exit 1")));
  const std::string both = "tenon --format=csv -c \"SELECT gnu_greet(llvm_greet('you')) AS x\"";
  EXPECT_EQ(Sh(both), "x\n\"Hello, Hello, you!!\"\nexit 0");

  // Replacing a library leaves the running server on the old one.
  EXPECT_THAT(Sh("rm -r gnu; mkdir gnu; tenon plugin new newer --language=c;"
                 "sed 's/newer/gnu/; s/Hello/Howdy/' newer/newer.c > gnu/gnu.c;"
                 "cd gnu; tenon plugin install"),
              HasSubstr("until it restarts"));
  EXPECT_THAT(Sh(both), HasSubstr("Hello, Hello"));
  server_.Stop(SIGKILL);
  ASSERT_OK(server_.Start(flags));
  EXPECT_THAT(Sh(both), HasSubstr("Howdy, Hello"));
  EXPECT_THAT(Sh("tenon plugin list --format=csv"), HasSubstr("\nllvm,0.1,Greets people\n"));
}

TEST_F(PluginCommandTest, PkgConfigGivesAllThatACompilerNeeds) {
  EXPECT_THAT(Sh("tenon plugin new p --language=c; cd p;"
                 "eval cc -std=c11 -pedantic -Wall -Wextra -Werror p.c -o p.so"
                 "  $(pkg-config --cflags --libs tenon);"
                 "tenon plugin test --library=p.so; nm -D --defined-only -j p.so"),
              EndsWith("1 passed, 0 failed\ntenon_plugin_entry\nexit 0"));
}

}  // namespace
}  // namespace tenon::test
