// A session's setting, kept in a call site's state.
#ifndef PLUGINS_BUILTINS_COMMON_SETTING_H_
#define PLUGINS_BUILTINS_COMMON_SETTING_H_

#include <cstdint>
#include <string_view>

#include "tenon/call.h"

namespace tenon::builtins {

// Holds `parse` of a setting's text, and parses it again once any setting has changed.
template <typename T>
class CachedSetting {
 public:
  CachedSetting(const char* name, T (*parse)(std::string_view)) : name_(name), parse_(parse) {}

  T Get(Call& call) {
    tenon_session* session = call.session();
    const uint64_t version = host->session->settings_version(session);
    if (version != version_) {
      const char* text = host->session->setting(session, name_);
      value_ = parse_(text == nullptr ? "" : text);
      version_ = version;
    }
    return value_;
  }

 private:
  const char* name_;
  T (*parse_)(std::string_view);
  uint64_t version_ = 0;
  T value_{};
};

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_COMMON_SETTING_H_
