#ifndef TENON_TESTS_EXEC_QUERY_GENERATOR_H_
#define TENON_TESTS_EXEC_QUERY_GENERATOR_H_

#include <cstdint>
#include <initializer_list>
#include <random>
#include <string>

namespace tenon::test {

// Seeded queries whose rows depend on neither the plan nor the order of execution, and that never
// fail: every division is behind a guard.
class QueryGenerator {
 public:
  // Tables `big`, `mid` and `few`, with the same columns.
  static std::string Schema();

  explicit QueryGenerator(uint32_t seed) : random_(seed) {}
  std::string Query();
  // One that gives work to threads, sieves and files.
  std::string LargeQuery();

 private:
  uint32_t Below(uint32_t limit) { return random_() % limit; }
  std::string OneOf(std::initializer_list<const char*> choices);
  // Fills in a pattern, from left to right: see its definition.
  std::string Expand(const std::string& pattern, const std::string& row, int depth);
  std::string Number(const std::string& row, int depth);
  std::string Condition(const std::string& row, int depth);

  std::mt19937 random_;
};

}  // namespace tenon::test

#endif  // TENON_TESTS_EXEC_QUERY_GENERATOR_H_
