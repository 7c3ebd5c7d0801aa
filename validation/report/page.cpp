#include "validation/report/page.hpp"

#include "io/base/messages.hpp"
#include "validation/report/display.hpp"
#include "validation/scoring/figures.hpp"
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

/// The script reads this element's text, so nothing in it can become markup or code.
std::string data_element(std::string_view kind, std::string_view label, std::string_view json) {
  return fmt::format("<div hidden class=\"{}-data\" data-label=\"{}\">{}</div>\n", kind, escape_markup(label),
                     escape_markup(json));
}

class Page {
 public:
  explicit Page(const Request& request) : request_(request), events_(request.events) {
    const bool is_complete = !request.comparison || request.comparison->incomplete.empty();
    add_run(request.tested, is_complete);
    if (request.baseline) add_run(*request.baseline, is_complete);
  }

  std::string html() {
    std::string body = verdict_section() + provenance_section() + stage_section();
    if (runs_[0].source) body += physics_section() + timing_section() + display_section();
    return fmt::format(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" "
        "content=\"default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
        "<title>twintrack: {}</title>\n<style>\n{}</style>\n</head>\n<body>\n{}"
        "<noscript><p>The plots, the timings and the event display need JavaScript.</p></noscript>\n"
        "<script>\n{}</script>\n</body>\n</html>\n",
        escape_markup(request_.events), kStyle, body, kScript);
  }

 private:
  struct Run {
    std::string label;
    std::unique_ptr<scoring::TrackSource> source;  ///< null for an incomplete run
    std::optional<io::TracksReader> incomplete_file;
    scoring::Score score;

    const io::TracksReader* file() const { return source ? source->file() : &*incomplete_file; }
    std::string provenance(const std::string& name) const { return file() != nullptr ? file()->provenance(name) : ""; }
  };

  void add_run(const Side& side, bool is_complete) {
    Run& run = runs_.emplace_back();
    run.label = side.label;
    if (!is_complete) {
      run.incomplete_file.emplace(side.path);
      return;
    }
    io::EventsReader events(request_.events);
    run.source = scoring::open_tracks(side.path, events, request_.events);
    run.score = scoring::score_file(events, *run.source, request_.profile);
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
    const std::string verdict = comparison ? comparison->verdict() : "not compared";
    const std::string subject =
        (request_.baseline ? request_.baseline->label + " against " : "") + request_.tested.label;
    const std::string text = comparison          ? diff::to_summary(*comparison) + request_.findings
                             : request_.baseline ? "Bits can be compared only between two tracks files.\n"
                                                 : "There is no baseline to compare the bits with.\n";
    return fmt::format("<header id=\"verdict\" class=\"{}\">\n<h1><b>{}</b> {}</h1>\n<pre>{}</pre>\n</header>\n",
                       !comparison            ? "neutral"
                       : comparison->passes() ? "good"
                                              : "bad",
                       verdict, escape_markup(subject), escape_markup(text));
  }

  std::string provenance_section() const {
    std::string html =
        fmt::format("<section id=\"provenance\">\n<h2>Provenance</h2>\n<p>{}</p>\n<table>\n{}",
                    escape_markup(fmt::format(
                        "{}: {} in {} of the detector {}", request_.events, io::counted(events_.hit_count(), "hit"),
                        io::counted(events_.event_count(), "event"), events_.description().detector.name)),
                    heading_row(""));
    html += table_row("td", across_runs("method", [](const Run& run) {
                        return run.file() != nullptr ? run.file()->method() : "another program's";
                      }));
    for (const char* name : {"backend", "device", "build", "input_checksum"}) {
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
    add_details("Detector description", events_.description().identity());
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

  std::string physics_section() const {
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
    std::string html = "<section id=\"timings\" class=\"wide\">\n<h2>Timings</h2>\n";
    for (const Run& run : runs_) html += data_element("timing", run.label, run.provenance("timing"));
    return html + "</section>\n";
  }

  std::string display_section() {
    if (events_.event_count() == 0 && !request_.event) return "";
    std::optional<std::int64_t> id = request_.event;
    if (!id && request_.comparison) {
      // Differing tracks show more than a differing stage.
      for (const diff::TableSummary& table : request_.comparison->tables) {
        if (table.first_event && (!id || table.name == "tracks")) id = table.first_event;
      }
    }
    const std::string json = display_json(events_, id ? events_.position_of(*id) : 0, *runs_[0].source,
                                          runs_.size() > 1 ? runs_[1].source.get() : nullptr, request_.profile);
    return fmt::format("<section id=\"display\" class=\"wide\">\n<h2>Event display</h2>\n{}</section>\n",
                       data_element("display", runs_.back().label, json));
  }

  const Request& request_;
  io::EventsReader events_;
  std::vector<Run> runs_;  ///< the tested one, then any baseline
};

}  // namespace

std::string make_page(const Request& request) { return Page(request).html(); }

}  // namespace twintrack::report
