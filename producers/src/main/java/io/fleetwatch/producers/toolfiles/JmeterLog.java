package io.fleetwatch.producers.toolfiles;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** JMeter's JTL, as CSV or XML. By JMeter's default, a sample is stamped when it began. */
final class JmeterLog {
  static final List<String> FURTHER_COLUMNS = List.of("success", "responseMessage");

  private static final String TRANSACTION = "Number of samples in transaction";
  private static final Pattern PART = Pattern.compile("(-\\d{1,9})++");

  private final RequestLog requests;

  /** A transaction repeats its requests, so these count only in a file that has nothing else. */
  private final RequestLog transactions;

  private String lastLabel = "";
  private Instant lastBegan = Instant.EPOCH;
  private Instant lastEnded = Instant.EPOCH;

  private JmeterLog(ToolOutput output) {
    requests = new RequestLog(output);
    transactions = new RequestLog(output);
    output.add(slo -> (requests.size() > 0 ? requests : transactions).requests(slo));
  }

  static void readCsv(ToolSource source, ToolOutput output) throws IOException {
    JmeterLog log = new JmeterLog(output);
    source.eachRow(
        row ->
            log.add(
                row.text("label"),
                row.text("responseMessage"),
                row.time("timeStamp"),
                row.count("elapsed"),
                row.flag("success")));
  }

  static void readXml(ToolSource source, ToolOutput output) throws IOException {
    JmeterLog log = new JmeterLog(output);
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    try {
      XMLStreamReader xml = factory.createXMLStreamReader(source.text());
      while (xml.hasNext()) {
        if (xml.next() == XMLStreamConstants.START_ELEMENT
            && Set.of("httpSample", "sample").contains(xml.getLocalName())) {
          log.add(xml);
        }
      }
    } catch (XMLStreamException e) {
      throw new UnusableFileException(
          e.getLocation() == null ? 0 : Math.max(0, e.getLocation().getLineNumber()),
          "not valid XML; is the file cut short?");
    }
  }

  private void add(XMLStreamReader xml) {
    Function<String, String> attribute =
        name -> Objects.requireNonNullElse(xml.getAttributeValue(null, name), "");
    if (!attribute.apply("ts").matches("\\d{12,13}")
        || !attribute.apply("t").matches("\\d{1,12}")
        || !attribute.apply("s").matches("true|false")) {
      throw new UnusableFileException(
          xml.getLocation().getLineNumber(),
          "a sample needs ts, t and s; have JMeter save its time stamp, elapsed time and success");
    }
    add(
        attribute.apply("lb"),
        attribute.apply("rm"),
        Instant.ofEpochMilli(Long.parseLong(attribute.apply("ts"))),
        Long.parseLong(attribute.apply("t")),
        attribute.apply("s").equals("true"));
  }

  private void add(String label, String message, Instant began, long millis, boolean success) {
    RequestLog.Fate fate = RequestLog.Fate.failedIf(!success);
    if (message.startsWith(TRANSACTION)) {
      transactions.add(began, millis / 1000.0, fate);
    } else if (!isPartOfLast(label, began, millis)) {
      lastLabel = label;
      lastBegan = began;
      lastEnded = began.plusMillis(millis);
      requests.add(began, millis / 1000.0, fate);
    }
  }

  /** The redirects of a request called chat follow it as chat-0, chat-1 and so on. */
  private boolean isPartOfLast(String label, Instant began, long millis) {
    return label.startsWith(lastLabel)
        && PART.matcher(label.substring(lastLabel.length())).matches()
        && !began.isBefore(lastBegan)
        && !began.plusMillis(millis).isAfter(lastEnded);
  }
}
