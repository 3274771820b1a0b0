#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <string>
#include <utility>

#include "plugins/expr/program.h"

namespace tenon::expr {
namespace {

void ClearNulls(Vector& vector, uint32_t capacity) {
  if (vector.has_nulls != 0) std::memset(vector.nulls, 0, capacity);
  vector.has_nulls = 0;
}

// Sets `to` to those of `rows` that pass. They may be its own.
template <typename Test>
void Choose(Rows rows, Selection& to, Test passes) {
  uint16_t* const kept = to.storage;
  uint32_t count = 0;
  for (const uint16_t row : rows) {
    kept[count] = row;
    count += passes(row) ? 1 : 0;
  }
  to.rows = {kept, count};
}

// Tests a boolean vector. A NULL row's byte may hold anything.
struct Is {
  Is(const Vector& vector, bool wanted)
      : values(Values<uint8_t>(vector)),
        nulls(vector.nulls),
        mask(vector.row_mask),
        value(wanted) {}
  bool operator()(uint32_t row) const {
    return (nulls[row & mask] | (values[row & mask] ^ value)) == 0;
  }
  const uint8_t* values;
  const uint8_t* nulls;
  uint32_t mask;
  uint8_t value;
};

// For each eight flags as bits, the positions of those that are set.
struct SetFlags {
  std::array<uint16_t, 8> positions;
  uint16_t count;
};
constexpr auto kSetFlags = [] {
  std::array<SetFlags, 256> table{};
  for (size_t bits = 0; bits < table.size(); ++bits) {
    for (uint16_t i = 0; i < 8; ++i) {
      if ((bits >> i & 1) != 0) table[bits].positions[table[bits].count++] = i;
    }
  }
  return table;
}();

// The positions of the true ones among `size` booleans, eight at a time.
Rows PositionsOfTrue(const uint8_t* flags, uint32_t size, uint16_t* kept) {
  using Positions [[gnu::vector_size(16)]] = uint16_t;
  constexpr uint64_t kGatherBits = 0x0102040810204080;  // Byte i times this gives bit 56 + i.
  uint32_t count = 0;
  uint16_t row = 0;
  for (; row + 8U <= size; row += 8) {
    const SetFlags& set = kSetFlags[Load<uint64_t>(flags + row) * kGatherBits >> 56];
    Store(kept + count, Load<Positions>(&set.positions) + row);
    count += set.count;
  }
  for (; row < size; ++row) {
    kept[count] = row;
    count += flags[row] & 1;
  }
  return {kept, count};
}

void KeepTrue(const Vector& condition, Selection& selection) {
  const Rows rows = selection.rows;
  if (condition.has_nulls == 0 && !IsConstant(condition) && rows.dense()) {
    selection.rows = PositionsOfTrue(Values<uint8_t>(condition), rows.count, selection.storage);
  } else {
    Choose(rows, selection, Is(condition, true));
  }
}

void Copy(const Vector from, Rows rows, Vector& to) {
  VisitElement(to.width, [&]<typename T>(T) {
    T* const values = Values<T>(to);
    for (const uint32_t row : rows) Store(values + row, Load<T>(&ValueAt<T>(from, row)));
  });
  if (from.has_nulls == 0 && to.has_nulls == 0) return;
  uint8_t* const nulls = to.nulls;
  for (const uint32_t row : rows) nulls[row] = from.nulls[row & from.row_mask];
  to.has_nulls = 1;
}

void Fold(const Step& step) {
  const Vector term = *step.source;
  Vector& result = *step.result;
  const Is decides(term, step.flag);
  uint8_t* const values = Values<uint8_t>(result);
  const uint8_t undecided = step.flag ? 0 : 1;
  if (term.has_nulls != 0 || result.has_nulls != 0) {
    for (const uint32_t row : step.rows->rows) {
      result.nulls[row] = decides(row) ? 0 : result.nulls[row] | term.nulls[row & term.row_mask];
    }
    result.has_nulls = 1;
  }
  Choose(step.rows->rows, *step.rows, [&](uint32_t row) {
    const bool decided = decides(row);
    values[row] = undecided ^ static_cast<uint8_t>(decided);
    return !decided;
  });
}

// A copy of a row's error. The steps that still run for earlier rows may raise and clear errors of
// their own, which takes this one off the session.
class KeptError {
 public:
  explicit KeptError(tenon_session* session) : session_(session) {
    const tenon_report* error = host->session->error(session);
    if (error == nullptr) return;
    sqlstate_ = error->sqlstate;
    message_ = View(error->message);
    detail_ = View(error->detail);
    hint_ = View(error->hint);
  }

  void RaiseIfLost() const {
    if (sqlstate_.empty() || host->session->error(session_) != nullptr) return;
    Raise(session_, sqlstate_.c_str(), message_, detail_, hint_);
  }

 private:
  tenon_session* session_;
  std::string sqlstate_;
  std::string message_;
  std::string detail_;
  std::string hint_;
};

class Interpreter {
 public:
  explicit Interpreter(uint32_t capacity) : capacity_(capacity) {}

  bool failed() const { return failed_; }
  uint32_t failed_row() const { return failed_row_; }

  // Makes sure that the session has the error of a run that has failed.
  tenon_status Fail() const {
    if (failed_row_ != TENON_NO_ROW) row_error_->RaiseIfLost();
    return TENON_FAILED;
  }

  // False after an error that ends the run. One that belongs to a row only drops that row and the
  // later ones, so that an error of an earlier row in a later step can still take its place.
  bool Execute(const Step& step) {
    const Rows rows = step.rows->rows;
    if (rows.empty()) {
      if (step.target != nullptr) step.target->rows = {};
      return true;
    }
    switch (step.op) {
      case Op::kCall:
        return Call(step, rows);
      case Op::kNot:
        ClearNulls(*step.result, capacity_);
        Copy(*step.source, rows, *step.result);
        for (const uint32_t row : rows) Values<uint8_t>(*step.result)[row] ^= 1;
        break;
      case Op::kIsNull:
        for (const uint32_t row : rows) Values<bool>(*step.result)[row] = IsNull(*step.source, row);
        break;
      case Op::kIn:
        ClearNulls(*step.result, capacity_);
        step.set->Test(*step.source, {step.args, step.arg_count}, rows, *step.result);
        break;
      case Op::kBeginTry:
        if (std::exchange(step.catcher->any, false))
          std::memset(step.catcher->caught, 0, capacity_);
        [[fallthrough]];
      case Op::kBegin:
        ClearNulls(*step.result, capacity_);
        step.target->rows = rows;
        break;
      case Op::kFill:
        for (const uint32_t row : rows) Values<bool>(*step.result)[row] = step.flag;
        break;
      case Op::kFold:
        Fold(step);
        break;
      case Op::kKeepTrue:
        KeepTrue(*step.source, *step.rows);
        break;
      case Op::kTakeTrue: {
        const Is holds(*step.source, true);
        Choose(rows, *step.target, holds);
        if (!step.target->rows.empty())
          Choose(rows, *step.rows, [&](uint32_t row) { return !holds(row); });
        break;
      }
      case Op::kTakeSet:
        Copy(*step.source, rows, *step.result);
        Choose(rows, *step.rows, [&](uint32_t row) { return IsNull(*step.source, row); });
        break;
      case Op::kCopy:
        Copy(*step.source, rows, *step.result);
        break;
      case Op::kCaught:
        step.target->rows = {};
        if (step.catcher->any) {
          Choose(rows, *step.target, [&](uint32_t row) { return step.catcher->caught[row] != 0; });
        }
        break;
    }
    return true;
  }

 private:
  bool Call(const Step& step, Rows rows) {
    Vector& result = *step.result;
    ClearNulls(result, capacity_);
    result.row_mask = kEveryRow;
    const bool once = !step.flag && std::all_of(step.args, step.args + step.arg_count,
                                                [](const Vector* arg) { return IsConstant(*arg); });
    uint8_t caught_once = 0;
    tenon_row_errors errors = RowErrors();
    if (step.catcher != nullptr) errors.caught = once ? &caught_once : step.catcher->caught;
    const tenon_status status = host->functions->invoke(
        step.call, step.args, once ? Rows::First(1) : rows, &result, &errors);
    if (once) result.row_mask = 0;

    if (status != TENON_OK) [[unlikely]] {
      failed_ = true;
      failed_row_ = once && errors.failed_row != TENON_NO_ROW ? rows[0] : errors.failed_row;
      if (failed_row_ == TENON_NO_ROW) return false;
      row_error_ = std::make_unique<KeptError>(host->functions->session(step.call));
      for (Selection* selection = step.rows; selection != nullptr; selection = selection->parent) {
        Rows& kept = selection->rows;
        kept.count = static_cast<uint32_t>(std::lower_bound(kept.begin(), kept.end(), failed_row_) -
                                           kept.begin());
      }
    } else if (errors.caught_count != 0) {
      if (once) {
        for (const uint32_t row : rows) step.catcher->caught[row] = 1;
      }
      DropCaught(*step.catcher, step.rows);
    }
    return true;
  }

  // From the inside out: a selection may share the ids of its parent, which are about to change.
  static void DropCaught(Catcher& catcher, Selection* selection) {
    catcher.any = true;
    for (; selection != catcher.body->parent; selection = selection->parent) {
      Choose(selection->rows, *selection, [&](uint32_t row) { return catcher.caught[row] == 0; });
    }
  }

  const uint32_t capacity_;
  bool failed_ = false;
  uint32_t failed_row_ = TENON_NO_ROW;
  std::unique_ptr<KeptError> row_error_;
};

}  // namespace

Program::~Program() {
  for (const Step& step : steps) {
    if (step.op == Op::kCall && step.call != nullptr) host->functions->close(step.call);
  }
}

tenon_status Program::Run(const Vector* const* input_vectors, Rows rows,
                          tenon_program_result& result) {
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = *input_vectors[i];
  root->rows = rows;
  Interpreter interpreter(capacity);
  for (const Step& step : steps) {
    if (interpreter.Execute(step)) continue;
    root->rows = {};
    break;
  }
  result.failed_row = interpreter.failed_row();
  result.rows = root->rows;
  result.outputs = outputs.data();
  return interpreter.failed() ? interpreter.Fail() : TENON_OK;
}

}  // namespace tenon::expr
