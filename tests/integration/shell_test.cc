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

TEST_F(Shell, RunsEachCommandAndFileInOrderInOneSession) {
  const ProgramResult result = Run({"-c", "CREATE TEMP TABLE t AS SELECT 1 AS n", "-f", "-", "-c",
                                    "TABLE t", "-c", "TABLE nonesuch", "-c", "SELECT 2"},
                                   "\\format csv\n");
  EXPECT_EQ(result.out, "SELECT 1\nn\n1\n");
  EXPECT_EQ(result.exit_code, 1);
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

TEST_F(Shell, DumpTakesRolesOwnersAndPrivilegesToAnotherServer) {
  ASSERT_EQ(Run({"-f", "tests/integration/dump_schema.sql", "-f",
                 "tests/integration/dump_privileges.sql"})
                .err,
            "");
  const std::string probe = R"(
      SELECT relname, relowner::regrole, relacl FROM pg_class WHERE relnamespace <> 11 ORDER BY 1;
      SELECT nspname, nspowner::regrole, nspacl FROM pg_namespace ORDER BY 1;
      SELECT typname, typowner::regrole FROM pg_type WHERE typtype IN ('c', 'd', 'e') ORDER BY 1;
      SELECT to_jsonb(r) - 'oid', shobj_description(oid, 'pg_authid') FROM pg_roles r ORDER BY rolname;
      SELECT roleid::regrole, member::regrole, admin_option FROM pg_auth_members;)";
  const ProgramResult original = Run({}, probe);
  ASSERT_THAT(original.out, HasSubstr("dump_reader=r/dump_staff")) << original.err;
  const std::string whole = Run({"dump", "--roles"}).out;
  const std::string bare = Run({"dump", "--privileges=false"}).out;
  EXPECT_THAT(whole, testing::Not(HasSubstr("SCRAM")));

  TestServer other;
  ASSERT_OK(other.Start({"--set=fsync=off"}));
  const std::string address = "--address=" + other.grpc_address();
  Run({address, "-c", "CREATE DATABASE bare"});
  EXPECT_EQ(Run({address, "--database=bare"}, bare).err, "");
  ASSERT_EQ(Run({address}, whole).err, "");
  EXPECT_EQ(Run({address}, probe).out, original.out);
}

// The file is what PostgreSQL 18's pg_dump made of dump_schema.sql.
TEST_F(Shell, RestoresADumpOfPostgres) {
  ASSERT_EQ(Run({"-f", "tests/integration/dump_schema.sql", "-c", "CREATE DATABASE restored"}).err,
            "");
  ASSERT_EQ(Run({"--database=restored", "-f", "tests/integration/dump_from_postgres.sql"}).err, "");
  const std::string probe = R"(
      TABLE "Odd Schema"."All; types"; TABLE rarer; TABLE extremes; TABLE arrays; TABLE precise;
      SELECT tableoid::regclass, * FROM hashed ORDER BY k; TABLE moody ORDER BY k;
      INSERT INTO early DEFAULT VALUES; TABLE early; SELECT nextval('tickets');
      SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint ORDER BY 1, 2;
      SELECT pg_get_indexdef(indexrelid), indisvalid FROM pg_index ORDER BY 1;)";
  const ProgramResult original = Run({}, probe);
  ASSERT_EQ(original.err, "");
  EXPECT_EQ(Run({"--database=restored"}, probe).out, original.out);
}

}  // namespace
}  // namespace tenon::test
