// Reads a description and a settings file, and checks one method's settings, which the first byte picks.
#include <stdexcept>

#include "io/config/settings.hpp"
#include "tests/fuzz/target.hpp"

namespace twintrack::fuzz {
namespace {

std::string four_layers() {
  std::string text = "name = 'four'\nfield = 2\nframe_length = 100\nbeam_pipe = { radius = 5, x_over_x0 = 0.01 }\n";
  for (const char tens : {'1', '2', '3', '4'}) {
    text += std::string("[[layers]]\nradius = ") + tens + "1\nmin_radius = " + tens + "0\nmax_radius = " + tens +
            "2\nhalf_length = 500\nx_over_x0 = 0.01\nsigma_u = 0.02\nsigma_v = 0.03\n";
  }
  return text + R"(staves = { count = 12, width = 25, tilt = 0.1, stagger = 1 }
cells = { count = 100, pitch = 0.05, depth = 0.15 }
readout = { frame_length = 40, delay = 10, margin = 2 }
dead = [{ min_phi = 3, max_phi = 3.5, min_z = 5 }]
[field_map]
max_radius = 20
min_z = -10
max_z = 30
bz = [[2, 2], [1.5, 1]]
)";
}

std::string chamber_with_dead_pads() {
  std::string text = io::load_description("mpd-tpc").text;
  return text.insert(text.find("walls ="),
                     "min_dedx = 2\ndead = [{ sectors = [1, 23], first_row = 3, last_row = 9, min_y = 0 }]\n");
}

/// Each method with every setting spelt out.
std::vector<std::string> toml_seeds() {
  const std::string disc =
      "[[layers]]\nshape = 'disc'\nz = 600\nmin_radius = 10\nmax_radius = 90\nhalf_length = 2\nx_over_x0 = 0.01\n"
      "sigma_u = 0.02\nsigma_v = 0.03\nvolume_id = 9\n";
  const std::vector<std::string> methods = io::method_names();
  std::vector<std::string> seeds;
  for (std::size_t i = 0; i < methods.size(); ++i) {
    const std::string text = methods[i] == "tpc"       ? chamber_with_dead_pads()
                             : methods[i] == "its-tpc" ? std::string(*io::builtin_text("alice-barrel"))
                             : methods[i] == "its"     ? four_layers() + "[its]\npasses = [{ hole_layers = [1] }]\n"
                                                       : four_layers() + disc;
    const MethodSettings settings = io::load_settings(methods[i], io::parse_description(text, "seed"));
    seeds.push_back(static_cast<char>(i) + text + "\f" + io::settings_to_toml(settings));
  }
  return seeds;
}

void run_toml(std::string_view input) {
  static const std::vector<std::string> kMethods = io::method_names();
  if (input.empty()) return;
  const std::string& method = kMethods[static_cast<unsigned char>(input[0]) % kMethods.size()];
  const auto files = split_files(input.substr(1), 2);
  const io::Description description = io::parse_description(std::string(files[0]), "fuzz.toml");
  const auto load = [&](std::string_view text) {
    return io::load_settings(method, description, {write_file(scratch("settings.toml"), text), {}});
  };
  const MethodSettings settings = load(files[1]);
  std::visit([&](const auto& chosen) { chosen.check(description.detector); }, settings);
  const std::string written = io::settings_to_toml(settings);
  if (io::settings_to_toml(load(written)) != written) throw std::logic_error("settings do not read back the same");
}

}  // namespace

Target toml_target() { return {toml_seeds, run_toml}; }

}  // namespace twintrack::fuzz
