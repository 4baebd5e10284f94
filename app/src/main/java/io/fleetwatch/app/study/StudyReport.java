package io.fleetwatch.app.study;

import io.fleetwatch.app.text.HtmlPage;
import io.fleetwatch.app.text.Markup;
import io.fleetwatch.producers.recordings.FleetNames;
import io.fleetwatch.producers.recordings.Recording;
import io.fleetwatch.schemas.lag.ConfigStanding;
import io.fleetwatch.schemas.lag.Ranking;
import io.fleetwatch.schemas.lag.Trial;
import java.time.temporal.ChronoUnit;
import java.util.List;

/**
 * A study as one HTML file that runs no script and loads nothing, so it can be mailed or committed.
 */
public final class StudyReport {
  /** More would make a file too large for the heap, and for a browser. */
  private static final int MAX_TIMELINES = 500;

  private final StudyResult result;
  private final Ranking ranking;
  private final List<Recording> recordings;
  private final Markup page = new Markup();

  private StudyReport(StudyResult result, List<Recording> recordings) {
    this.result = result;
    this.ranking = result.ranking();
    this.recordings = recordings;
  }

  public static String html(StudyResult result, List<Recording> recordings) {
    StudyReport report = new StudyReport(result, recordings);
    report.summary();
    report.trials();
    return HtmlPage.end(report.page);
  }

  private void summary() {
    HtmlPage.begin(page, "Study " + ranking.getStudy());
    page.add(
        "<h1>Study {}</h1>\n<p class=\"quiet\">{}</p>\n",
        ranking.getStudy(),
        StudyText.scope(result));
    page.add(
        "<p class=\"verdict {}\">{}</p>\n",
        ranking.getWinner() == null ? "fail" : "pass",
        StudyText.verdict(result));
    if (!ranking.getWarnings().isEmpty()) {
      page.add("<h2>Warnings</h2>\n<ul>\n");
      ranking
          .getWarnings()
          .forEach(w -> page.add("<li><code>{}</code> {}</li>\n", w.getCode(), w.getMessage()));
      page.add("</ul>\n");
    }
    page.add("<h2>Ranking</h2>\n");
    table(StudyText.configs(result), false);
    page.add(
        "<p class=\"quiet\">Breach is the share of requests that were slow or failed. Cost is instance hours times their price, added over the mixes.</p>\n");
    if (StudyText.ranksByBuckets(result)) {
      page.add("<p class=\"quiet\">{}</p>\n", StudyText.BUCKET_BREACH);
    }
    for (ConfigStanding config : ranking.getConfigs()) {
      if (!config.getFeasible()) {
        page.add("<p><b>{}</b> is not feasible:</p>\n<ul>\n", config.getConfig());
        config.getReasons().forEach(reason -> page.add("<li>{}</li>\n", reason));
        page.add("</ul>\n");
      }
    }
    List<String> excused = StudyText.excused(result.trials());
    if (!excused.isEmpty()) {
      page.add("<p>{}:</p>\n<ul>\n", StudyText.EXCUSED);
      excused.forEach(trial -> page.add("<li>{}</li>\n", trial));
      page.add("</ul>\n");
    }
    if (StudyText.hasFamilies(ranking)) {
      page.add("<h2>Families</h2>\n");
      table(StudyText.families(result), false);
    }
  }

  private void trials() {
    List<Trial> trials = result.trials().stream().limit(MAX_TIMELINES).toList();
    page.add("<h2>Trials</h2>\n");
    table(StudyText.trials(result), true);
    StudyText.key(result).forEach(note -> page.add("<p class=\"quiet\">{}</p>\n", note));
    page.add("<h2>Timelines</h2>\n");
    if (trials.size() < result.trials().size()) {
      page.add(
          "<p>Only the first {} of the {} trials are drawn.</p>\n",
          trials.size(),
          result.trials().size());
    }
    List<TrialChart> timelines =
        trials.stream().map(trial -> new TrialChart(trial, recordingOf(trial))).toList();
    int tallest = timelines.stream().mapToInt(TrialChart::highestCount).max().orElse(1);
    for (int i = 0; i < trials.size(); i++) {
      Trial trial = trials.get(i);
      page.add(
          "<section id=\"trial-{}\">\n<h3>{} on {} <span class=\"tag {}\">{}</span></h3>\n<p>{}</p>\n",
          i + 1,
          trial.getConfig(),
          trial.getMix(),
          trial.getFeasible() ? "pass" : "fail",
          trial.getFeasible() ? "feasible" : "not feasible",
          trial.getReason());
      timelines.get(i).draw(page, tallest);
      if (StudyText.hasBucketOnset(trial)) {
        page.add("<p class=\"quiet\">{}</p>\n", StudyText.BUCKET_ONSET);
      }
      page.add(
          "<p class=\"quiet\">Run {} on {}, from {}.</p>\n</section>\n",
          trial.getRunId(),
          FleetNames.describe(trial.getFleet()),
          trial.getStart().truncatedTo(ChronoUnit.SECONDS));
    }
  }

  private Recording recordingOf(Trial trial) {
    return recordings.stream()
        .filter(recording -> recording.fleet().equals(trial.getFleet()))
        .findFirst()
        .orElseThrow();
  }

  private void table(StudyText.Grid grid, boolean linked) {
    List<String> headings = grid.headings();
    page.add("<div class=\"wide\"><table>\n<tr>");
    headings.forEach(
        heading -> page.add("<th class=\"{}\">{}</th>", side(heading), heading.substring(1)));
    page.add("</tr>\n");
    for (int r = 0; r < grid.rows().size(); r++) {
      List<String> row = grid.rows().get(r);
      page.add(
          "<tr class=\"{}\">", row.get(headings.indexOf("<feasible")).equals("yes") ? "in" : "out");
      for (int c = 0; c < row.size(); c++) {
        if (linked && c == 0 && r < MAX_TIMELINES) {
          page.add("<td><a href=\"#trial-{}\">{}</a></td>", r + 1, row.get(c));
        } else {
          page.add("<td class=\"{}\">{}</td>", side(headings.get(c)), row.get(c));
        }
      }
      page.add("</tr>\n");
    }
    page.add("</table></div>\n");
  }

  private static String side(String heading) {
    return heading.startsWith(">") ? "figure" : "text";
  }
}
