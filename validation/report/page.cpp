#include "validation/report/page.hpp"

#include <set>

#include "io/base/messages.hpp"
#include "validation/report/display.hpp"
#include "validation/scoring/figures.hpp"
#include "validation/scoring/spectra_json.hpp"
#include "validation/verdict/markup.hpp"

namespace twintrack::report {
namespace {

using verdict::escape_markup;

constexpr std::string_view kStyle =
#include "page.css.inc"
    ;
constexpr std::string_view kScript =
#include "page.js.inc"
    ;

std::string table_row(const char* cell, const std::vector<std::string>& texts, const char* style = "") {
  std::string row = fmt::format("<tr class=\"{}\">", style);
  for (const std::string& text : texts) row += fmt::format("<{0}>{1}</{0}>", cell, escape_markup(text));
  return row + "</tr>\n";
}

/// Embeds JSON as a hidden element's text, which the script reads. Nothing in it can thus become markup or code.
std::string data_element(std::string_view kind, std::string_view label, std::string_view json) {
  return fmt::format("<div hidden class=\"{}-data\" data-label=\"{}\">{}</div>\n", kind, escape_markup(label),
                     escape_markup(json));
}

class Page {
 public:
  explicit Page(const Request& request) : request_(request) {
    add_run(request.tested);
    if (request.baseline) add_run(*request.baseline);
    if (request.events.empty()) return;
    events_.emplace(request.events);
    for (Run& run : runs_) {
      io::EventsReader events(request.events);
      run.score = scoring::score_file(events, *scoring::open_tracks(run.files, events), request.profile,
                                      {{missing_.begin(), missing_.end()}});
    }
  }

  std::string html() {
    std::string body = verdict_section() + provenance_section() + stage_section() + pairing_section();
    body += physics_section() + timing_section() + display_section();
    return fmt::format(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" "
        "content=\"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
        "<title>twintrack: {}</title>\n<style>\n{}</style>\n</head>\n<body>\n{}"
        "<noscript><p>The plots, the timings and the event display need JavaScript.</p></noscript>\n"
        "<script>\n{}</script>\n</body>\n</html>\n",
        escape_markup(events_ ? request_.events : request_.tested.label), kStyle, body, kScript);
  }

 private:
  struct Run : Side {
    std::optional<io::TracksReader> file{};
    scoring::Score score{};

    std::string provenance(const std::string& name) const { return file ? file->provenance(name) : ""; }
  };

  void add_run(const Side& side) {
    Run& run = runs_.emplace_back(Run{side});
    if (!scoring::is_tracks_file(side.files)) return;
    const std::vector<std::int64_t> missing = run.file.emplace(side.files.path).missing_events();
    missing_.insert(missing.begin(), missing.end());
  }

  template <class Text>
  std::vector<std::string> across_runs(const std::string& first, Text text) const {
    std::vector<std::string> cells{first};
    for (const Run& run : runs_) cells.push_back(text(run));
    return cells;
  }

  std::string heading_row(const std::string& first) const {
    return table_row("th", across_runs(first, [](const Run& run) { return run.label; }));
  }

  std::string verdict_section() const {
    const auto& comparison = request_.comparison;
    const auto& pairing = request_.pairing;
    const std::string subject =
        (request_.baseline ? request_.baseline->label + " against " : "") + request_.tested.label;
    std::string text = "There is no baseline to compare with.\n";
    if (!missing_.empty()) text += fmt::format("{}.\n", runs_[0].file ? runs_[0].file->incompleteness() : "");
    if (pairing) {
      text = fmt::format("{} paired, of which {} have other hits; {} lost and {} gained\n",
                         io::counted(pairing->paired, "track"), pairing->changed, pairing->only_a, pairing->only_b);
    }
    if (comparison) text = diff::to_summary(*comparison) + request_.findings;
    const bool passes = comparison ? comparison->passes() : pairing && pairing->passes();
    return fmt::format("<header id=\"verdict\" class=\"{}\">\n<h1><b>{}</b> {}</h1>\n<pre>{}</pre>\n</header>\n",
                       passes              ? "good"
                       : request_.baseline ? "bad"
                                           : "neutral",
                       request_.verdict(), escape_markup(subject), escape_markup(text));
  }

  std::string pairing_section() const {
    if (!request_.pairing) return "";
    const verdict::Checklist list = compare::to_checklist(*request_.pairing);
    std::string html = fmt::format(
        "<section id=\"pairing\" class=\"wide\">\n<h2>Tracks paired by their hits: {}</h2>\n<p>{}</p>\n<table>\n",
        request_.pairing->verdict(),
        escape_markup(fmt::format("A is {}, and B is {}.", runs_[1].label, runs_[0].label)));
    for (const bool passed : {false, true}) {
      for (const verdict::Check& check : list.checks) {
        if (check.passed == passed)
          html += table_row("td", {check.name, check.detail, passed ? "ok" : "failed"}, passed ? "good" : "bad");
      }
    }
    html += "</table>\n";
    for (const std::vector<std::string>* const lines : {&list.warnings, &list.findings})
      html += fmt::format("<pre>{}</pre>\n", escape_markup(io::join(*lines, "\n")));
    return html + data_element("pairing", "", compare::to_json(*request_.pairing)) + "</section>\n";
  }

  std::string provenance_section() const {
    const std::string input =
        !events_
            ? ""
            : fmt::format("{}: {} in {} of the detector {}", request_.events, io::counted(events_->hit_count(), "hit"),
                          io::counted(events_->event_count(), "event"), events_->description().detector.name);
    std::string html = fmt::format("<section id=\"provenance\">\n<h2>Provenance</h2>\n<p>{}</p>\n<table>\n{}",
                                   escape_markup(input), heading_row(""));
    html += table_row("td", across_runs("method", [](const Run& run) {
                        return run.file ? run.file->method() : "another program's";
                      }));
    for (const char* name : {"backend", "device", "build", "input_checksum"}) {
      if (!runs_.front().file && !runs_.back().file) break;
      html += table_row("td", across_runs(name, [&](const Run& run) { return run.provenance(name); }));
    }
    html += "</table>\n";
    const auto add_details = [&](const std::string& title, const std::string& text) {
      if (text.empty()) return;
      html += fmt::format("<details><summary>{}</summary><pre>{}</pre></details>\n", escape_markup(title),
                          escape_markup(text));
    };
    if (request_.comparison && !request_.comparison->differences.empty()) {
      add_details("Unequal datasets", diff::to_text(*request_.comparison));
    }
    if (events_) add_details("Detector description", events_->description().identity());
    for (const Run& run : runs_) add_details("Settings of " + run.label, run.provenance("settings"));
    return html + "</section>\n";
  }

  std::string stage_section() const {
    if (!request_.comparison) return "";
    const auto rows = [](std::optional<std::uint64_t> count) { return count ? std::to_string(*count) : "absent"; };
    std::string html = "<section id=\"stages\">\n<h2>Stages and results</h2>\n<table class=\"numbers\">\n" +
                       table_row("th", {"", "rows of " + runs_[0].label, "rows of " + runs_[1].label, "bits"});
    for (const diff::TableSummary& table : request_.comparison->tables) {
      const std::string outcome = table.equal         ? "identical"
                                  : table.first_event ? fmt::format("differ, first in event {}", *table.first_event)
                                                      : "differ";
      const std::string name =
          table.name.starts_with("stages/") ? diff::stage_name(table.name) : "result: " + table.name;
      html += table_row("td", {name, rows(table.rows_b), rows(table.rows_a), outcome}, table.equal ? "good" : "bad");
    }
    return html + "</table>\n</section>\n";
  }

  /// Without the events, the spectra are all that can be shown.
  std::string spectra_section() const {
    std::string html = "<section id=\"physics\" class=\"wide\">\n<h2>Physics</h2>\n<div id=\"plots\"></div>\n";
    for (const Run& run : runs_) {
      scoring::Spectra spectra = request_.pairing->spectra[&run == &runs_.front() ? 1 : 0];
      for (std::size_t first = 0; run.file && first < run.file->event_ids().size();) {
        const io::TracksPart part = run.file->read(first, run.file->end_of_part(first));
        for (std::size_t e = 0; e < part.event_ids.size(); ++e, ++first) {
          if (!missing_.contains(part.event_ids[e])) spectra.add_vertices_and_decays(part.results, e);
        }
      }
      scoring::Json json;
      json["spectra"] = scoring::spectra_json(spectra);
      html += data_element("score", run.label, json.dump());
    }
    return html + "</section>\n";
  }

  std::string physics_section() const {
    if (!events_) return spectra_section();
    const scoring::Profile& profile = request_.profile;
    const std::string rules = !runs_[0].score.has_truth
                                  ? "The events have no truth, so only the tracks' own distributions are shown."
                                  : fmt::format("Profile {}, matching {}: {}; {}. Intervals are of 68%.", profile.name,
                                                scoring::rule_name(profile.rule), scoring::describe_matching(profile),
                                                scoring::describe_findable(profile));
    std::string html = fmt::format(
        "<section id=\"physics\" class=\"wide\">\n<h2>Physics</h2>\n<p>{}</p>\n"
        "<div id=\"plots\"><table class=\"numbers\">\n{}",
        escape_markup(rules), heading_row(""));
    for (const scoring::Figure& named : scoring::figures_of(runs_[0].score)) {
      if (!named.value && figure_text(runs_.back().score, named.name) == "-") continue;
      html +=
          table_row("td", across_runs(named.name, [&](const Run& run) { return figure_text(run.score, named.name); }));
    }
    html += "</table></div>\n";
    for (const Run& run : runs_) html += data_element("score", run.label, scoring::to_json(run.score));
    return html + "</section>\n";
  }

  static std::string figure_text(const scoring::Score& score, const std::string& name) {
    for (const scoring::Figure& figure : scoring::figures_of(score)) {
      if (figure.name != name || !figure.value) continue;
      if (!figure.interval) return fmt::format("{:.{}f}", *figure.value, figure.is_count ? 0 : 4);
      return fmt::format("{:.4f} ± {:.4f}", *figure.value, (figure.interval->high - figure.interval->low) / 2);
    }
    return "-";
  }

  std::string timing_section() const {
    if (!runs_.front().file && !runs_.back().file) return "";
    std::string html = "<section id=\"timings\" class=\"wide\">\n<h2>Timings</h2>\n";
    for (const Run& run : runs_) html += data_element("timing", run.label, run.provenance("timing"));
    return html + "</section>\n";
  }

  std::string display_section() {
    if (!events_) return "";
    std::optional<std::int64_t> id = request_.event;
    if (!id && request_.comparison) {
      // Prefer an event whose tracks differ, as it shows more than one in which only a stage differs.
      for (const diff::TableSummary& table : request_.comparison->tables) {
        if (table.first_event && (!id || table.name == "tracks")) id = table.first_event;
      }
    }
    for (std::size_t change = 0; request_.pairing && change < compare::kChangeNames.size(); ++change) {
      const auto& worst = request_.pairing->worst[change];
      if (!id && !worst.empty() && events_->event_count() > 1) id = worst.front().event;
    }
    for (const EventInfo& info : events_->info()) {
      if (!id && !missing_.contains(info.id)) id = info.id;
    }
    if (!id) return "";
    const auto baseline = runs_.size() > 1 ? scoring::open_tracks(runs_[1].files, *events_) : nullptr;
    const std::string json =
        display_json(*events_, events_->position_of(*id), *scoring::open_tracks(runs_[0].files, *events_),
                     baseline.get(), request_.profile);
    return fmt::format("<section id=\"display\" class=\"wide\">\n<h2>Event display</h2>\n{}</section>\n",
                       data_element("display", runs_.back().label, json));
  }

  const Request& request_;
  std::optional<io::EventsReader> events_;
  std::set<std::int64_t> missing_;  ///< events that a side lacks
  std::vector<Run> runs_;           ///< the tested one, then any baseline
};

}  // namespace

std::string make_page(const Request& request) { return Page(request).html(); }

}  // namespace twintrack::report
