package io.fleetwatch.app.web.page;

import static io.fleetwatch.app.testing.Pipeline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.testing.Programs;
import io.fleetwatch.testing.Scratch;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, which can reach loopback only. */
public final class Browser implements AutoCloseable {
  private final ChromeDriver driver;

  public Browser() {
    // With both programs named, Selenium never starts its manager, which would download them.
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(Programs.require("chromium", "chromium-browser", "google-chrome").toFile())
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + Scratch.folder());
    if ("root".equals(System.getProperty("user.name"))) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "ALL"));
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(Programs.require("chromedriver").toFile())
                .build(),
            options);
  }

  /** Loads the page afresh, even if only the fragment differs. */
  public void open(String url, int width) {
    driver.get("about:blank");
    var unused = complaints();
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", 600, "deviceScaleFactor", 1, "mobile", false));
    driver.get(url);
  }

  Object run(String script, Object... arguments) {
    return driver.executeScript(script, arguments);
  }

  /** Read in one script, so that a refresh can't come between two elements. */
  public List<String> texts(String selector) {
    Object texts =
        run(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)",
            selector);
    return ((List<?>) texts).stream().map(text -> text.toString().replace('\u00a0', ' ')).toList();
  }

  public void awaitText(String selector, String part) {
    eventually(() -> assertThat(texts(selector)).anyMatch(text -> text.contains(part)));
  }

  WebElement find(String selector) {
    eventually(() -> assertThat(texts(selector)).as(selector).isNotEmpty());
    return driver.findElement(By.cssSelector(selector));
  }

  /** Script errors, failed requests and refusals by the content policy since the last call. */
  List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .filter(entry -> entry.getLevel().intValue() >= Level.WARNING.intValue())
        .map(LogEntry::getMessage)
        .toList();
  }

  @Override
  public void close() {
    driver.quit();
  }
}
