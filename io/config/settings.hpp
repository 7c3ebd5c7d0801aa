// A method's settings, from its defaults, the detector description, a file and the command line.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/config/description.hpp"
#include "shared/finding/job.hpp"

namespace twintrack::io {

class TomlReader;

struct SettingsOverrides {
  std::string config_path;               ///< a TOML file, or empty
  std::vector<std::string> assignments;  ///< such as "passes.1.min_pt=0.2"
};

std::vector<std::string> method_names();
std::string_view method_name(const MethodSettings& settings);

/// Applies, in this order: the struct's defaults, the description's table for the method, the file and the
/// assignments. Throws InputError for an unknown method or name, or a value out of range.
MethodSettings load_settings(std::string_view method, const Description& description,
                             const SettingsOverrides& overrides = {});

/// Every setting, as TOML that gives the same bits when read back as a settings file.
std::string settings_to_toml(MethodSettings settings);

/// Checks the tables of the current scope that are named after methods.
void check_method_tables(TomlReader& toml);

}  // namespace twintrack::io
