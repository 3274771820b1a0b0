// tenon.v1.Control, through generated stubs with default limits. Messages are written in
// Protobuf's text format.
#include <google/protobuf/text_format.h>
#include <grpcpp/grpcpp.h>

#include <csignal>
#include <deque>
#include <future>

#include "core/base/test_util.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "services/common/grpc_channel.h"
#include "tenon/v1/control.grpc.pb.h"
#include "tenon/vector.h"
#include "tests/support/pg_connection.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

using testing::HasSubstr;

constexpr char kEndless[] = "sql: 'SELECT count(*) FROM generate_series(1, 100000000000)'";

template <typename Message>
Message FromText(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

v1::Error ErrorIn(const grpc::Status& status) {
  v1::ErrorStatus details;
  v1::Error error;
  if (details.ParseFromString(status.error_details()) && details.details_size() == 1)
    details.details(0).UnpackTo(&error);
  return error;
}

class Grpc : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(server_.Start({"--set=fsync=off"}));
    Connect();
    ASSERT_EQ(Ask("CREATE TABLE t (id int PRIMARY KEY, body jsonb)"), "CREATE TABLE");
  }

  void Connect() { stub_ = v1::Control::NewStub(OpenGrpcChannel(server_.grpc_address())); }

  std::string Ask(const std::string& sql) { return PgConnection(server_.dsn()).Ask(sql); }

  grpc::Status Execute(const std::string& request) {
    grpc::ClientContext context;
    return stub_->Execute(&context, FromText<v1::ExecuteRequest>(request), &response_);
  }

  // The first row of the last result, or the SQLSTATE.
  std::string FirstRow(const std::string& request) {
    const grpc::Status status = Execute(request);
    return status.ok() ? response_.results().rbegin()->rows().at(0).ShortDebugString()
                       : ErrorIn(status).sqlstate();
  }

  std::vector<v1::Result> Stream(const std::string& request) {
    grpc::ClientContext context;
    const auto reader = stub_->ExecuteStream(&context, FromText<v1::ExecuteRequest>(request));
    std::vector<v1::Result> pieces;
    for (v1::ExecuteResponse part; reader->Read(&part);)
      pieces.insert(pieces.end(), part.results().begin(), part.results().end());
    EXPECT_EQ(reader->Finish().error_message(), "");
    return pieces;
  }

  TestServer server_;
  std::unique_ptr<v1::Control::Stub> stub_;
  v1::ExecuteResponse response_;
};

TEST_F(Grpc, FillsAndReadsATable) {
  ASSERT_TRUE(Execute(R"q(sql: "INSERT INTO t VALUES ($1, $2)" request_id: "fill"
      parameter_sets { values { integer: 1 } values { json: '{"n": 5}' } }
      parameter_sets { values { integer: 2 } values { null: true } })q")
                  .ok());
  EXPECT_EQ(response_.request_id(), "fill");
  EXPECT_EQ(response_.results().at(1).command(), "INSERT 0 1");
  EXPECT_EQ(FirstRow(R"(sql: "SELECT JSON_VALUE(body, '$.n' RETURNING int) FROM t WHERE id = 1")"),
            "values { integer: 5 }");
}

TEST_F(Grpc, RoundTripsEveryKindOfValue) {
  for (
      const std::string value :
      {"null: true", "integer: -7", "integer: 9007199254740993", "real: 0.1", "real: -inf",
       "boolean: false", R"(binary: "\000\377")", R"(text: "it's")", R"(numeric: "1.50")",
       R"(date: "infinity")", R"(time: "13:00:00.5")", R"(timestamp: "2024-02-29 13:00:00")",
       R"(timestamptz: "2024-02-29 13:00:00+00")", R"(interval: "1 day")", R"(json: "[1]")",
       R"(other { type: "uuid" text: "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11" })",
       R"(array { elements { text: "NULL" } elements { null: true } elements { text: "\\\",{}" } })",
       R"(array { elements { binary: "\001" } })",
       "array { elements { array { elements { integer: 1 } elements { integer: 5000000000 } } } "
       "lower_bounds: [0, 3] }"}) {
    EXPECT_EQ(FirstRow("sql: 'SELECT $1' parameters {" + value + "}"),
              FromText<v1::Row>("values {" + value + "}").ShortDebugString());
  }
  EXPECT_EQ(FirstRow("sql: 'SELECT $1' parameters {}"), "22023");
}

TEST_F(Grpc, RequestIsOneTransaction) {
  const grpc::Status status = Execute(
      "sql: 'INSERT INTO t VALUES (1)' statements { sql: 'SELECT nonesuch' } request_id: 'r'");
  EXPECT_EQ(status.error_code(), grpc::INVALID_ARGUMENT);
  EXPECT_EQ(ErrorIn(status).position(), 8U);
  EXPECT_EQ(ErrorIn(status).request_id(), "r");
  EXPECT_EQ(FirstRow("sql: 'BEGIN; INSERT INTO t VALUES (1)'"), "25000");
  EXPECT_EQ(FirstRow("sql: 'INSERT INTO t VALUES (1)' read_only: true"), "25006");
  EXPECT_EQ(FirstRow(R"q(sql: "INSERT INTO t VALUES (1) RETURNING repeat('x', 4000000)")q"),
            "54000");
  EXPECT_EQ(Ask("SELECT count(*) FROM t"), "0");
}

TEST_F(Grpc, AnErrorNamesItsStatementAndParameterSet) {
  v1::Error error = ErrorIn(Execute(R"q(sql: "SELECT 1" statements { sql: "SELECT 1 / $1"
      parameter_sets { values { integer: 5000000000 } } parameter_sets { values { real: 2 } }
      parameter_sets { values { integer: 0 } } })q"));
  EXPECT_EQ(Cat(error.sqlstate(), ' ', error.statement_index(), ' ', error.parameter_set_index()),
            "22012 1 2");
  error = ErrorIn(Execute("settings { key: 'nonesuch' value: '1' }"));
  EXPECT_EQ(error.sqlstate(), "42704");
  EXPECT_FALSE(error.has_statement_index() || error.has_parameter_set_index());
}

TEST_F(Grpc, RefusesAFieldOfALaterRelease) {
  auto request = FromText<v1::ExecuteRequest>("sql: 'INSERT INTO t VALUES (1)'");
  request.GetReflection()->MutableUnknownFields(&request)->AddVarint(500, 1);
  grpc::ClientContext context;
  EXPECT_EQ(stub_->Execute(&context, request, &response_).error_code(), grpc::UNIMPLEMENTED);
  EXPECT_EQ(Ask("SELECT count(*) FROM t"), "0");
}

TEST_F(Grpc, DescribesUnderTheRequestsSettings) {
  Ask("CREATE SCHEMA s; CREATE TABLE s.t (day date)");
  grpc::ClientContext context;
  v1::DescribeResponse reply;
  const auto request = FromText<v1::DescribeRequest>(
      "sql: 'TABLE t LIMIT $1' settings { key: 'search_path' value: 's' }");
  ASSERT_TRUE(stub_->Describe(&context, request, &reply).ok());
  EXPECT_EQ(reply.ShortDebugString(), R"(parameters { name: "$1" type: "bigint" type_oid: 20 } )"
                                      R"(columns { name: "day" type: "date" type_oid: 1082 })");
}

TEST_F(Grpc, CallsLeaveNothingInTheirSession) {
  EXPECT_EQ(FirstRow("sql: 'SHOW work_mem' settings { key: 'work_mem' value: '1MB' }"),
            R"(values { text: "1MB" })");
  ASSERT_TRUE(
      Execute("sql: 'SET app.user_id = 7; CREATE TEMP TABLE scratch (); PREPARE p AS SELECT 1'")
          .ok());
  EXPECT_EQ(FirstRow("sql: 'SHOW app.user_id'"), R"(values { text: "" })");
  EXPECT_EQ(FirstRow("sql: 'TABLE scratch'"), "42P01");
  EXPECT_EQ(FirstRow("sql: 'EXECUTE p'"), "26000");
}

TEST_F(Grpc, StreamsPastTheMessageLimit) {
  int rows = 0;
  for (const v1::Result& piece :
       Stream(R"(sql: "SELECT repeat('x', 10000) FROM generate_series(1, 1000) n")"))
    rows += piece.rows_size();
  EXPECT_EQ(rows, 1000);

  std::string fragments;
  for (const v1::Result& piece : Stream(R"q(sql: "SELECT repeat('x', 5000000)")q"))
    fragments += piece.row_fragment();
  v1::Row row;
  ASSERT_TRUE(row.ParseFromString(fragments));
  EXPECT_EQ(row.values().at(0).text().size(), 5000000U);
}

TEST_F(Grpc, PacksColumns) {
  const std::vector<v1::Result> pieces =
      Stream(R"q(sql: "VALUES (1::int2, 'ab'), (NULL, 'c')" encoding: ENCODING_PACKED)q");
  EXPECT_EQ(pieces.at(0).packed().ShortDebugString(),
            R"(row_count: 2 columns { width: 2 data: "\001\000\000\000" nulls: "\000\001" } )"
            R"(columns { data: "abc" ends: "\002\000\000\000\003\000\000\000" })");
}

TEST_F(Grpc, PackedRowsOfAnySizeKeepTheirOrder) {
  const auto size_of = [](size_t n) -> size_t {
    return n == 3000 ? 5'000'000 : n > 2000 && n < 2500 ? 20'000 : n % 30;
  };
  size_t n = 0;
  for (const v1::Result& piece : Stream(R"q(encoding: ENCODING_PACKED sql: "SELECT repeat('x', "
      "CASE WHEN n = 3000 THEN 5000000 WHEN n BETWEEN 2001 AND 2499 THEN 20000 ELSE n % 30 END), "
      "nullif(n, 4000) FROM generate_series(1, 5000) n")q")) {
    n += piece.ends_row() ? 1 : 0;
    uint32_t start = 0;
    for (size_t row = 0; row < piece.packed().row_count(); ++row) {
      const auto word_in = [&](const std::string& bytes) {
        return Load<uint32_t>(&bytes.at(4 * row));
      };
      const v1::PackedColumn& texts = piece.packed().columns(0);
      const v1::PackedColumn& numbers = piece.packed().columns(1);
      ASSERT_EQ(texts.data().substr(start, word_in(texts.ends()) - start),
                std::string(size_of(++n), 'x'));
      start = word_in(texts.ends());
      ASSERT_EQ(!numbers.nulls().empty() && numbers.nulls().at(row) == 1, n == 4000);
      ASSERT_EQ(word_in(numbers.data()), n == 4000 ? 0 : n);
    }
  }
  EXPECT_EQ(n, 5000U);
}

TEST_F(Grpc, SessionAnswersAPipelineInOrderAndRollsBackAtItsEnd) {
  grpc::ClientContext context;
  const auto stream = stub_->Session(&context);
  for (const std::string request :
       {"execute { sql: 'BEGIN' }", "execute { sql: 'COPY t (id) FROM STDIN' }",
        R"(copy_data: "1\n")", "copy_end {}", "execute { sql: 'SAVEPOINT s; SELECT 1 / 0' }",
        "execute { sql: 'SELECT 1' }", "execute { sql: 'ROLLBACK TO s' }",
        "describe { sql: 'SELECT body FROM t WHERE id = $1' }"}) {
    stream->Write(FromText<v1::SessionRequest>(request));
  }
  stream->WritesDone();
  std::string story;
  for (v1::SessionResponse response; stream->Read(&response);) {
    for (const v1::Result& result : response.results()) story += result.command();
    for (const v1::Column& parameter : response.description().parameters())
      story += parameter.type();
    if (response.done())
      Append(story, response.error().sqlstate(), '/', int{response.transaction_state()}, ' ');
  }
  EXPECT_TRUE(stream->Finish().ok());
  EXPECT_EQ(story, "BEGIN/2 COPY 1/2 SAVEPOINT22012/3 25P02/3 ROLLBACK/2 integer/2 ");
  EXPECT_EQ(Ask("SELECT count(*) FROM t"), "0");
}

TEST_F(Grpc, IdleSessionsHoldNoThreadAndTimeOut) {
  const auto thread_count = [&] {
    const std::filesystem::directory_iterator tasks(Cat("/proc/", server_.pid(), "/task"));
    return std::distance(begin(tasks), end(tasks));
  };
  const auto before = thread_count();
  std::deque<grpc::ClientContext> contexts(100);
  std::vector<std::unique_ptr<grpc::ClientReaderWriter<v1::SessionRequest, v1::SessionResponse>>>
      streams;
  v1::SessionResponse response;
  for (grpc::ClientContext& context : contexts) {
    streams.push_back(stub_->Session(&context));
    streams.back()->Write(FromText<v1::SessionRequest>("execute { sql: 'BEGIN' }"));
    ASSERT_TRUE(streams.back()->Read(&response));
  }
  EXPECT_LT(thread_count(), before + 50);

  streams[0]->Write(FromText<v1::SessionRequest>(
      "execute { sql: 'SET idle_in_transaction_session_timeout = 10' }"));
  EXPECT_TRUE(streams[0]->Read(&response));
  EXPECT_FALSE(streams[0]->Read(&response));
  EXPECT_EQ(ErrorIn(streams[0]->Finish()).sqlstate(), "25P03");
  EXPECT_EQ(server_.Stop(SIGTERM), 0);
}

TEST_F(Grpc, CancelAndDeadlinesEndTheWork) {
  auto running =
      std::async(std::launch::async, [&] { return Execute(Cat(kEndless, " request_id: 'slow'")); });
  for (v1::CancelResponse reply; reply.cancelled() == 0;) {
    grpc::ClientContext context;
    ASSERT_TRUE(
        stub_->Cancel(&context, FromText<v1::CancelRequest>("request_id: 'slow'"), &reply).ok());
  }
  EXPECT_EQ(ErrorIn(running.get()).sqlstate(), "57014");

  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::milliseconds(200));
  const auto request =
      FromText<v1::ExecuteRequest>(Cat("sql: 'LOCK t' statements {", kEndless, '}'));
  EXPECT_EQ(stub_->Execute(&context, request, &response_).error_code(), grpc::DEADLINE_EXCEEDED);
  EXPECT_EQ(Ask("SELECT count(*) FROM t"), "0");
}

TEST_F(Grpc, ListsPluginsAndPagesThroughStats) {
  grpc::ClientContext listing;
  v1::ListPluginsResponse plugins;
  ASSERT_TRUE(stub_->ListPlugins(&listing, {}, &plugins).ok());
  EXPECT_EQ(plugins.plugins_size(), std::ssize(BundledPlugins()));
  EXPECT_THAT(plugins.ShortDebugString(), HasSubstr("nbtree.so"));

  auto request = FromText<v1::GetStatsRequest>("name_prefix: 'tenon_plan_cache' page_size: 1");
  std::string names;
  do {
    grpc::ClientContext context;
    v1::GetStatsResponse page;
    ASSERT_TRUE(stub_->GetStats(&context, request, &page).ok());
    for (const v1::Metric& metric : page.metrics()) names += metric.name().substr(16);
    names += ';';
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  EXPECT_EQ(names, "_additions_total;_plans;");

  grpc::ClientContext watching;
  const auto watch =
      stub_->WatchStats(&watching, FromText<v1::WatchStatsRequest>("interval_ms: 100"));
  v1::GetStatsResponse round;
  EXPECT_TRUE(watch->Read(&round) && watch->Read(&round) && !round.metrics().empty());
  EXPECT_EQ(server_.Stop(SIGTERM), 0);
}

TEST_F(Grpc, BackupIsForSuperusersAndStartsAsADataDirectory) {
  Ask("INSERT INTO t VALUES (1); CREATE USER ann");
  TestServer restored;
  v1::BackupRequest request;
  request.set_directory(restored.data_dir());
  v1::BackupResponse reply;
  grpc::ClientContext as_ann;
  as_ann.AddMetadata("authorization", "Basic YW5uOg==");
  EXPECT_EQ(stub_->Backup(&as_ann, request, &reply).error_code(), grpc::PERMISSION_DENIED);
  grpc::ClientContext as_superuser;
  ASSERT_TRUE(stub_->Backup(&as_superuser, request, &reply).ok());
  ASSERT_OK(restored.Start());
  EXPECT_EQ(PgConnection(restored.dsn()).Ask("SELECT id FROM t"), "1");
}

TEST_F(Grpc, LoadPluginIsForSuperusers) {
  Ask("CREATE USER ann");
  std::filesystem::copy(BuiltFile("plugins/examples/hash/hash.so"), server_.plugin_dir());
  const auto request = FromText<v1::LoadPluginRequest>("file: 'hash.so'");
  v1::LoadPluginResponse reply;
  grpc::ClientContext as_ann;
  as_ann.AddMetadata("authorization", "Basic YW5uOg==");
  EXPECT_EQ(stub_->LoadPlugin(&as_ann, request, &reply).error_code(), grpc::PERMISSION_DENIED);
  grpc::ClientContext as_superuser;
  ASSERT_TRUE(stub_->LoadPlugin(&as_superuser, request, &reply).ok());
  EXPECT_EQ(reply.plugin().name(), "hash");
}

TEST_F(Grpc, EveryCallNeedsThePassword) {
  server_.Stop(SIGTERM);
  ASSERT_OK(server_.Start({"--auth=password"}));
  Connect();
  std::deque<grpc::ClientContext> contexts;
  const auto call =
      [&]<typename Request, typename Response>(grpc::Status (v1::Control::Stub::*method)(
          grpc::ClientContext*, const Request&, Response*)) {
        Response response;
        return (stub_.get()->*method)(&contexts.emplace_back(), Request(), &response);
      };
  using Stub = v1::Control::Stub;
  for (const grpc::Status& status :
       {call(&Stub::Execute), call(&Stub::Describe), call(&Stub::Cancel), call(&Stub::GetStats),
        call(&Stub::ListPlugins), call(&Stub::LoadPlugin), call(&Stub::Backup),
        stub_->ExecuteStream(&contexts.emplace_back(), {})->Finish(),
        stub_->Session(&contexts.emplace_back())->Finish(),
        stub_->WatchStats(&contexts.emplace_back(), {})->Finish()}) {
    EXPECT_EQ(status.error_code(), grpc::UNAUTHENTICATED);
    EXPECT_EQ(ErrorIn(status).sqlstate(), "28P01");
  }
}

TEST_F(Grpc, AConnectionThatHasLoggedInOutlastsOneThatHasNot) {
  server_.Stop(SIGTERM);
  ASSERT_OK(server_.Start({"--set=authentication_timeout=2"}));
  Connect();
  grpc::ClientContext context;
  const auto stream = stub_->Session(&context);
  v1::SessionResponse response;
  stream->Write(FromText<v1::SessionRequest>("execute { sql: 'BEGIN' }"));
  ASSERT_TRUE(stream->Read(&response));

  grpc::ChannelArguments own_connection;
  own_connection.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  const auto stranger = grpc::CreateCustomChannel(
      server_.grpc_address(), grpc::InsecureChannelCredentials(), own_connection);
  const auto in_a_minute = std::chrono::system_clock::now() + std::chrono::minutes(1);
  ASSERT_TRUE(stranger->WaitForConnected(in_a_minute));
  EXPECT_TRUE(stranger->WaitForStateChange(GRPC_CHANNEL_READY, in_a_minute));
  stream->Write(FromText<v1::SessionRequest>("execute { sql: 'COMMIT' }"));
  EXPECT_TRUE(stream->Read(&response));
}

TEST_F(Grpc, SpareSessionsMakeWayForOthers) {
  Ask("CREATE DATABASE other");
  server_.Stop(SIGTERM);
  ASSERT_OK(server_.Start({"--set=max_connections=1"}));
  Connect();
  EXPECT_EQ(FirstRow("sql: 'SELECT 1'"), "values { integer: 1 }");
  EXPECT_EQ(FirstRow("sql: 'SELECT 2' database: 'other'"), "values { integer: 2 }");
}

}  // namespace
}  // namespace tenon::test
