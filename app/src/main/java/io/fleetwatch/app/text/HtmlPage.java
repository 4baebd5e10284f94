package io.fleetwatch.app.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fleetwatch.app.UserError;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** The frame of an HTML file that runs no script and loads nothing, so that it can be mailed. */
public final class HtmlPage {
  private HtmlPage() {}

  public static void begin(Markup page, String title) {
    page.add(
        """
        <!doctype html>
        <html lang="en">
        <head>
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
        <title>{}</title>
        """,
        title);
    page.add("<style>\n" + style() + "</style>\n</head>\n<body>\n<main>\n");
  }

  public static String end(Markup page) {
    return page.add("</main>\n</body>\n</html>\n").toString();
  }

  /** Saves a page, and says so. */
  public static void write(Path file, String html, PrintWriter err) {
    try {
      Files.createDirectories(file.toAbsolutePath().resolveSibling(""));
      Files.writeString(file, html);
    } catch (IOException e) {
      throw new UserError("Can't write the report to " + file + ": " + Failures.describe(e), e);
    }
    err.println(Terminal.text("Wrote " + file));
  }

  private static String style() {
    try (InputStream css =
        Objects.requireNonNull(HtmlPage.class.getResourceAsStream("report.css"))) {
      return new String(css.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
