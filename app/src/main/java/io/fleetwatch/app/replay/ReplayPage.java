package io.fleetwatch.app.replay;

import io.fleetwatch.app.text.HtmlPage;
import io.fleetwatch.app.text.Markup;
import io.fleetwatch.streams.replay.ReplayRanking.Place;

/** A replay as one HTML file, with a timeline for each policy. */
public final class ReplayPage {
  private ReplayPage() {}

  public static String html(ReplayFindings findings) {
    ReplayWording say = new ReplayWording(findings);
    Markup page = new Markup();
    HtmlPage.begin(page, "Policy replay");
    page.add(
        "<h1>Policy replay</h1>\n<p class=\"quiet\">{}. {}</p>\n",
        say.scope(),
        ReplayWording.MODELLED);
    page.add("<p>{}</p>\n", say.match());
    page.add(
        "<p class=\"verdict {}\">{}</p>\n",
        findings.winner() == null ? "fail" : "pass",
        say.verdict());
    findings
        .warnings()
        .forEach(
            w ->
                page.add(
                    "<p class=\"other\"><code>{}</code> {}</p>\n", w.getCode(), w.getMessage()));
    say.table().addTo(page);
    page.add("<p class=\"quiet\">{}</p>\n<h2>Assumptions</h2>\n<ul>\n", ReplayWording.KEY);
    findings.assumptions().forEach(assumption -> page.add("<li>{}</li>\n", assumption));
    page.add("</ul>\n<h2>Modelled timelines</h2>\n");
    for (Place place : findings.places()) {
      page.add(
          "<section><h3>{}. {} <span class=\"tag {}\">{}</span></h3>\n",
          place.rank(),
          place.policy(),
          place.isFeasible() ? "pass" : "fail",
          place.isFeasible() ? "feasible" : "not feasible");
      say.reasons(place).forEach(reason -> page.add("<p>{}</p>\n", reason));
      findings.findings(place).chart().draw(page, place.policy(), null);
      page.add("</section>\n");
    }
    return HtmlPage.end(page);
  }
}
