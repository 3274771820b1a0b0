// Sends a value of every kind through Tenon and back, then runs a pipelined transaction.
//
//     examples/grpc/run_java 127.0.0.1:7432     # The password is in TENON_PASSWORD.

import com.google.protobuf.ByteString;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.Metadata;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.StreamObserver;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import tenon.v1.Array;
import tenon.v1.ControlGrpc;
import tenon.v1.ExecuteRequest;
import tenon.v1.ExecuteResponse;
import tenon.v1.Result;
import tenon.v1.Row;
import tenon.v1.SessionRequest;
import tenon.v1.SessionResponse;
import tenon.v1.TypedText;
import tenon.v1.Value;

public final class Client {
  private static Value.Builder value() {
    return Value.newBuilder();
  }

  private static void echoValues(ManagedChannel channel) {
    List<Value.Builder> values =
        List.of(
            value().setNull(true),
            value().setInteger((1L << 53) + 1),
            value().setReal(0.1),
            value().setBoolean(true),
            value().setBinary(ByteString.copyFrom(new byte[] {0, -1})),
            value().setText("naïve"),
            value().setNumeric("1.50"),
            value().setDate("2024-02-29"),
            value().setTime("13:00:00.5"),
            value().setTimestamp("infinity"),
            value().setTimestamptz("2024-02-29 13:00:00+00"),
            value().setInterval("1 day"),
            value().setJson("{\"a\": [1]}"),
            value()
                .setArray(
                    Array.newBuilder()
                        .addElements(value().setInteger(1))
                        .addElements(value().setNull(true))),
            value()
                .setOther(
                    TypedText.newBuilder()
                        .setType("uuid")
                        .setText("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")));
    ExecuteRequest.Builder request = ExecuteRequest.newBuilder().setSql("SELECT $1");
    for (Value.Builder value : values) {
      request.addParameterSets(Row.newBuilder().addValues(value));
    }
    ExecuteResponse reply = ControlGrpc.newBlockingStub(channel).execute(request.build());
    int unchanged = 0;
    for (int i = 0; i < reply.getResultsCount(); i++) {
      if (reply.getResults(i).getRows(0).equals(request.getParameterSets(i))) {
        unchanged++;
      }
    }
    System.out.println(unchanged + " of " + values.size() + " values came back unchanged");
  }

  private static final class Printer implements StreamObserver<SessionResponse> {
    final CompletableFuture<Void> end = new CompletableFuture<>();

    @Override
    public void onNext(SessionResponse response) {
      for (Result result : response.getResultsList()) {
        if (!result.getCommand().isEmpty()) {
          System.out.println(result.getCommand());
        }
      }
      if (response.hasError()) {
        tenon.v1.Error error = response.getError();
        System.out.println(error.getSqlstate() + " " + error.getMessage());
      }
    }

    @Override
    public void onError(Throwable failure) {
      end.completeExceptionally(failure);
    }

    @Override
    public void onCompleted() {
      end.complete(null);
    }
  }

  private static void runPipeline(ManagedChannel channel) {
    Printer printer = new Printer();
    StreamObserver<SessionRequest> session = ControlGrpc.newStub(channel).session(printer);
    for (String sql :
        List.of("BEGIN", "CREATE TEMP TABLE t AS SELECT 1 AS n", "SELECT n / 0 FROM t", "COMMIT")) {
      session.onNext(
          SessionRequest.newBuilder().setExecute(ExecuteRequest.newBuilder().setSql(sql)).build());
    }
    session.onCompleted();
    printer.end.join();
  }

  public static void main(String[] arguments) {
    String credentials = "postgres:" + System.getenv().getOrDefault("TENON_PASSWORD", "");
    Metadata headers = new Metadata();
    headers.put(
        Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER),
        "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(StandardCharsets.UTF_8)));
    ManagedChannel channel =
        ManagedChannelBuilder.forTarget(arguments.length > 0 ? arguments[0] : "127.0.0.1:7432")
            .usePlaintext()
            .intercept(MetadataUtils.newAttachHeadersInterceptor(headers))
            .build();
    try {
      echoValues(channel);
      runPipeline(channel);
    } finally {
      channel.shutdownNow();
    }
  }
}
