// What ThreadSanitizer must not report.
extern "C" __attribute__((visibility("default"))) const char* __tsan_default_suppressions() {
  return
      // Debian builds these without it, so it sees their copies of memory but not their atomics.
      "called_from_lib:libgrpc.so\n"
      "called_from_lib:libgrpc++.so\n"
      "called_from_lib:libgpr.so\n"
      "called_from_lib:libabsl_status.so\n"
      // An operation passes from the thread that starts it to the one that ends it inside those.
      "race:^grpc::internal::CallOpSet<\n"
      // Optimistic reads, validated afterwards, by the C example. C++ code marks its own.
      "race:^header_of$\n"
      "race:^find_bucket$\n"
      "race:^next_matches$\n";
}
