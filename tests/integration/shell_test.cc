// The tenon program, against a server.
#include "core/base/test_util.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

using testing::HasSubstr;

class Shell : public testing::Test {
 protected:
  void SetUp() override { ASSERT_OK(server_.Start({"--set=fsync=off"})); }

  ProgramResult Run(std::vector<std::string> arguments, const std::string& input = "") {
    arguments.insert(arguments.begin(),
                     {BuiltFile("services/shell/tenon"), "--address=" + server_.grpc_address()});
    return RunProgram(arguments, input);
  }

  TestServer server_;
};

TEST_F(Shell, RunsAScriptWithCopyData) {
  const ProgramResult result = Run({},
                                   "CREATE TABLE t (\n n int, s text);\nCOPY t FROM "
                                   "STDIN;\n1\ta;b\n\\.\n\\format json\nSELECT * FROM t");
  EXPECT_EQ(result.out, "CREATE TABLE\nCOPY 1\n{\"n\": 1, \"s\": \"a;b\"}\n");
  EXPECT_EQ(result.exit_code, 0);
}

TEST_F(Shell, StopsAScriptAtItsFirstError) {
  const ProgramResult result = Run({}, "SELECT nonesuch;\nCREATE TABLE t ();\n");
  EXPECT_EQ(result.err,
            "ERROR 42703: column \"nonesuch\" does not exist\nLINE 1: SELECT nonesuch;\n           "
            "    ^\n");
  EXPECT_EQ(result.out, "");
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_EQ(Run({"--format=xml"}).exit_code, 2);
  EXPECT_EQ(Run({"--database=nonesuch"}).exit_code, 3);
}

TEST_F(Shell, DescribesRelations) {
  Run({"-c", "CREATE TABLE t (n int PRIMARY KEY, s text DEFAULT 'x'); CREATE INDEX ON t (s)"});
  EXPECT_EQ(Run({"--format=csv", "-c", "\\dt"}).out,
            "schema,name,kind,owner\npublic,t,table,postgres\n");
  const std::string described = Run({"--format=csv", "-c", "\\d t"}).out;
  for (const std::string part :
       {"n,integer,not null", "'x'::text", "t_pkey,PRIMARY KEY (n)", "t_s_idx,CREATE INDEX"}) {
    EXPECT_THAT(described, HasSubstr(part));
  }
}

TEST_F(Shell, DumpRestoresToTheSameDatabase) {
  ASSERT_EQ(Run({"-f", "tests/integration/dump_schema.sql"}).err, "");
  const ProgramResult dump = Run({"dump"});
  ASSERT_EQ(dump.err, "");
  Run({"-c", "CREATE DATABASE restored"});
  ASSERT_EQ(Run({"--database=restored"}, dump.out).err, "");
  EXPECT_EQ(Run({"--database=restored", "dump"}).out, dump.out);

  const std::string probe = R"(
      TABLE "Odd Schema"."All; types"; TABLE outer_view; TABLE base; SELECT count(*) FROM nothing;
      INSERT INTO early DEFAULT VALUES; TABLE early; SELECT nextval('tickets');
      SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint ORDER BY 1, 2;
      SELECT pg_get_indexdef(indexrelid), indisvalid FROM pg_index ORDER BY 1;)";
  const ProgramResult original = Run({}, probe);
  ASSERT_EQ(original.err, "");
  EXPECT_EQ(Run({"--database=restored"}, probe).out, original.out);
}

}  // namespace
}  // namespace tenon::test
