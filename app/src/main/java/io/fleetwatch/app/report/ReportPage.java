package io.fleetwatch.app.report;

import io.fleetwatch.app.text.HtmlPage;
import io.fleetwatch.app.text.Markup;
import io.fleetwatch.schemas.Records;
import io.fleetwatch.schemas.alerts.Alert;
import io.fleetwatch.streams.lag.Incident;
import java.util.List;

/** A report as one HTML file. */
public final class ReportPage {
  private static final int MOST_ALERTS = 100;
  private static final int MOST_EPISODES = 50;

  private final Markup page = new Markup();

  private ReportPage() {}

  /** The page outlives the terminal's messages, so it carries what was wrong with its input. */
  public static String html(List<FleetFindings> fleets, List<String> problems) {
    ReportPage report = new ReportPage();
    Markup page = report.page;
    HtmlPage.begin(page, "Autoscaling report");
    page.add("<h1>Autoscaling report</h1>\n<p class=\"quiet\">{}</p>\n", FleetWording.METHOD);
    problems.forEach(problem -> page.add("<p class=\"other\">{}</p>\n", problem));
    if (fleets.size() > 1) {
      report.contents(fleets);
    }
    for (int i = 0; i < fleets.size(); i++) {
      report.fleet(fleets.get(i), i + 1);
    }
    return HtmlPage.end(page);
  }

  private void contents(List<FleetFindings> fleets) {
    page.add("<ul>\n");
    for (int i = 0; i < fleets.size(); i++) {
      FleetWording say = new FleetWording(fleets.get(i));
      page.add(
          "<li><a href=\"#fleet-{}\">{}</a> <span class=\"{}\">{}</span></li>\n",
          i + 1,
          say.name(),
          tone(fleets.get(i)),
          say.verdict());
    }
    page.add("</ul>\n");
  }

  private void fleet(FleetFindings fleet, int number) {
    FleetWording say = new FleetWording(fleet);
    page.add(
        "<h2 id=\"fleet-{}\">{}</h2>\n<p class=\"quiet\">{}</p>\n", number, say.name(), say.span());
    page.add("<p class=\"verdict {}\">{}</p>\n", tone(fleet), say.verdict());
    say.notes().forEach(note -> page.add("<p>{}</p>\n", note));
    page.add("<dl class=\"figures\">\n");
    for (FleetWording.Figure figure : say.figures()) {
      page.add(
          "<div><dt>{}</dt><dd>{}</dd><dd class=\"quiet\">{}</dd></div>\n",
          figure.name(),
          figure.value(),
          figure.detail());
    }
    page.add("</dl>\n");
    fleet.chart().draw(page, say.name(), fleet.incidents());
    if (!fleet.incidents().isEmpty()) {
      heading(FleetWording.heading("Alerts", "gravest", fleet.incidents().size(), MOST_ALERTS));
      say.incidents(MOST_ALERTS).forEach(this::incident);
    }
    if (!fleet.episodes().isEmpty()) {
      heading(FleetWording.heading("Episodes", "worst", fleet.episodes().size(), MOST_EPISODES));
      say.episodes(MOST_EPISODES).addTo(page);
    }
  }

  private void heading(String text) {
    page.add("<h3 class=\"part\">{}</h3>\n", text);
  }

  private void incident(Incident incident) {
    Alert alert = incident.worst();
    page.add(
        """
        <details><summary>{} <span class="tag {}">{}</span> {} <span class="quiet">({})</span></summary>
        <p><code>{}</code> {}</p><p>{}</p></details>
        """,
        Amounts.time(incident.startedAt()),
        incident.paged() ? "fail" : "other",
        FleetWording.level(incident),
        alert.getSummary(),
        FleetWording.length(incident),
        Records.word(alert.getKind()),
        alert.getDescription(),
        alert.getAction());
  }

  private static String tone(FleetFindings fleet) {
    return switch (fleet.status()) {
      case PAGED -> "fail";
      case NOT_JUDGED, PARTLY_JUDGED, WARNED -> "other";
      case HEALTHY -> "pass";
    };
  }
}
