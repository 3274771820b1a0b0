// Building messages from pieces.
#ifndef TENON_TEXT_H_
#define TENON_TEXT_H_

#include <concepts>
#include <string>
#include <string_view>

namespace tenon {

inline void AppendPiece(std::string& out, std::string_view text) { out.append(text); }
inline void AppendPiece(std::string& out, char character) { out.push_back(character); }
template <std::integral Integer>
void AppendPiece(std::string& out, Integer number) {
  out.append(std::to_string(number));
}

// Appends strings, characters and integers.
template <typename... Pieces>
void Append(std::string& out, const Pieces&... pieces) {
  (AppendPiece(out, pieces), ...);
}

template <typename... Pieces>
std::string Cat(const Pieces&... pieces) {
  std::string out;
  Append(out, pieces...);
  return out;
}

// `name` between double quotes, as messages show it.
inline std::string Quoted(std::string_view name) { return Cat('"', name, '"'); }

}  // namespace tenon

#endif  // TENON_TEXT_H_
