// The table of timings.

function drawTimings(runs) {
  const section = document.getElementById("timings");
  if (section === null) return;
  const timed = runs.map((run, index) => ({ ...run, index, stages: run.data?.stage_seconds ?? {} }))
    .filter((run) => Object.keys(run.stages).length > 0);
  if (timed.length === 0) return section.append(html("p", {}, "There are none: give --timing to twintrack run."));
  for (const { label, data } of timed.filter((run) => run.data.hits_per_second)) {
    section.append(html("p", {}, `${label} on ${data.device}: ${rounded(data.hits_per_second / 1e6)} M hits/s and ` +
      `${rounded(data.events_per_second)} events/s, from host memory to host memory.`));
  }
  section.append(html("p", {}, "The stages are timed in a pass that waits for every kernel, and so is slower."));
  const table = html("table", { class: "numbers" }, html("tr", {}, html("th", {}),
    ...timed.flatMap((run) => [html("th", {}, `${run.label} [ms]`), html("th", {})]),
    ...(timed.length > 1 ? [html("th", {}, `${timed[1].label} / ${timed[0].label}`)] : [])));
  for (const stage of new Set(timed.flatMap((run) => Object.keys(run.stages)))) {
    const seconds = timed.map((run) => Number(run.stages[stage] ?? 0));
    const cells = timed.flatMap((run, i) => {
      const share = (100 * seconds[i]) / Math.max(...Object.values(run.stages));
      return [html("td", {}, (1e3 * seconds[i]).toFixed(2)),
        html("td", { class: `share run${run.index}` }, html("div", { style: `width: ${share}%` }))];
    });
    if (timed.length > 1) cells.push(html("td", {}, seconds[0] && seconds[1] ? rounded(seconds[1] / seconds[0], 2) : "-"));
    table.append(html("tr", {}, html("td", {}, stage), ...cells));
  }
  section.append(table);
}
