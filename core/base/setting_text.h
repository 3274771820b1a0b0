// Conversions between a setting's text and its value. Private to the settings.
#ifndef TENON_CORE_BASE_SETTING_TEXT_H_
#define TENON_CORE_BASE_SETTING_TEXT_H_

#include <string>
#include <string_view>
#include <vector>

#include "core/base/settings.h"

namespace tenon {

std::vector<SettingDefinition> BuiltinSettings();

std::string LowerAscii(std::string_view text);

// Checks type and range, and returns the value as it is kept: numbers in the definition's unit.
StatusOr<std::string> NormalizeSetting(const SettingDefinition& definition, std::string_view text);

// A kept value as SHOW prints it.
std::string DisplaySetting(const SettingDefinition& definition, std::string_view kept);

// The definition must have a field.
void WriteField(const SettingDefinition& definition, std::string_view kept, SettingValues& values);
std::string ReadField(const SettingDefinition& definition, const SettingValues& values);

SqlError InvalidSetting(std::string_view name, std::string_view value);

}  // namespace tenon

#endif  // TENON_CORE_BASE_SETTING_TEXT_H_
