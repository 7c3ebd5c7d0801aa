// The report as a real browser shows it. Needs chromium on PATH, which `scripts/setup --lint` installs.
#include <unistd.h>

#include "tests/harness/faulty_device.hpp"

namespace twintrack::test {
namespace {

/// The document once its scripts have run, and then `steps`.
std::string rendered(const std::string& page, const std::string& steps) {
  InShell::write("page.html", replaced(InShell::read(page), "</body>", "<script>" + steps + "</script></body>"));
  return InShell::shell(fmt::format(
      "timeout 120 chromium --headless {} --disable-gpu --disable-quic --no-first-run --disable-background-networking "
      "--disable-component-update --disable-sync --user-data-dir=profile --window-size=1400,900 --dump-dom "
      "\"file://$PWD/page.html\" 2>browser.log || {{ cat browser.log; false; }}",
      geteuid() == 0 ? "--no-sandbox" : ""));
}

constexpr const char* kInspection = R"(
  const all = (selector) => [...document.querySelectorAll(selector)];
  const lines = (kind) => all(`#display path.${kind}`).map((path) => path.getAttribute("d").split("M").length - 1);
  const labelled = (kind) => Number(all(`[name=${kind}]`)[0].parentNode.textContent.match(/: (\d+)/)[1]);
  const drawn = (kind) => labelled(kind) > 0 && String(lines(kind)) === String([labelled(kind), labelled(kind)]);
  const view = all("#display svg")[0], width = view.viewBox.baseVal.width;
  view.dispatchEvent(new MouseEvent("dblclick"));
  all("[name=fake]")[0].click();
  document.title = [
    "sections " + all("body > [id]").map((node) => node.id).join(" "),
    "verdict " + all("h1 b")[0].textContent,
    "first bad stage named " + all("#verdict")[0].textContent.includes(`stage ${all("#stages tr.bad td")[0].textContent},`),
    "named " + all("#provenance p")[0].textContent.startsWith("<img src=x>&lt;'.h5"),
    "injected " + all("img, marquee").length,
    "plots with ratios " + (all("#plots figure").filter((plot) => plot.textContent.includes("ratio")).length >= 16),
    "baseline drawn " + (all("#plots path.run1").length > 100),
    "broken numbers " + all("svg").some((plot) => /NaN|Infinity|undefined/.test(plot.outerHTML)),
    "timed " + all("#timings td").some((cell) => cell.textContent === "doublets"),
    "marked " + ["fake", "missed", "refitted"].map(drawn),
    "hidden " + all("#display path.fake").map((path) => getComputedStyle(path).display),
    "zoom " + Math.round(width / view.viewBox.baseVal.width),
    "requests " + performance.getEntriesByType("resource").length,
  ].join("; ");
)";

}  // namespace

BOOST_FIXTURE_TEST_CASE(the_report_draws_itself_and_keeps_names_as_text, WithFaultyDevice) {
  const std::string detector = read(TWINTRACK_SOURCE_DIR "/data/detectors/trackml.toml");
  write("d.toml", replaced(detector, "name = \"", "name = \"</pre></script><marquee>"));
  const std::string events = R"("<img src=x>&lt;'.h5")";
  shell("twintrack simulate --detector d.toml --events 2 --dndeta 0.7 -o " + events);
  contracted("validate triplets " + events + " --report r.html --min-pt 0.5");
  const std::string page = rendered("r.html", kInspection);
  check_contains(
      page.substr(0, page.find("<style>")),
      "<title>sections verdict provenance stages physics timings display; verdict different; "
      "first bad stage named true; named true; injected 0; plots with ratios true; baseline drawn true; "
      "broken numbers false; timed true; marked true,true,true; hidden none,none; zoom 2; requests 0</title>");
}

BOOST_FIXTURE_TEST_CASE(the_report_divides_by_bin_widths_and_puts_failing_plots_first, InShell) {
  // Both sides have 2,000 tracks per GeV up to 1 GeV, but the second lacks those below 0.3 GeV.
  for (const char* side : {"a", "b"}) {
    std::string hits = "track_id,hit_id\n", fits = "track_id,pt\n";
    for (int track = side[0] == 'a' ? 200 : 600; track < 2000; ++track) {
      hits += fmt::format("{0},{0}\n", track);
      fits += fmt::format("{},{}\n", track, (track + 0.5) / 2000);
    }
    write(fmt::format("{}.csv", side), hits);
    write(fmt::format("{}-fits.csv", side), fits);
  }
  shell("twintrack compare a.csv b.csv --tracks-a a-fits.csv --tracks-b b-fits.csv --report r.html", 1);
  check_contains(rendered("r.html", R"(
    const plots = [...document.querySelectorAll("#plots figure")];
    const values = [...plots[0].querySelectorAll("path.run1 title")].map((hint) => Number(hint.textContent.split(": ")[1]));
    document.title = [plots.map((plot) => plot.className + " " + plot.firstChild.firstChild.textContent),
      values.length, values.every((value) => Math.abs(value - 2000) < 30)].join("; ");)"),
                 "<title>bad Tracks per GeV of pT,bad Tracks by their number of hits; 8; true</title>");
}

}  // namespace twintrack::test
