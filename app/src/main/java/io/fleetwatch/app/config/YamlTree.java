package io.fleetwatch.app.config;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fleetwatch.producers.text.TextInput;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * YAML as a JSON tree. Variables are expanded after parsing, so their values can't change the
 * file's structure, and scalars keep their spelling, so an account id such as 012345670123 is not
 * octal.
 */
final class YamlTree {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
  private static final Pattern VARIABLE = Pattern.compile("\\$(\\$?)\\{(\\w+)(?::-([^}]*))?}");
  private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?");

  /** An indented {@code password:abc} continues the value above it, which may well be printed. */
  private static final Pattern SWALLOWED_SECRET =
      Pattern.compile("\\s[\\w.]*+(?<=token|secret|password|jaas\\.config|user\\.info|_key):\\S");

  private static final int MAX_DEPTH = 20;

  /** More than the parser takes, so a longer file is refused rather than cut short. */
  private static final int MAX_BYTES = 16 << 20;

  private final Map<String, String> environment;
  private final List<String> problems;

  YamlTree(Map<String, String> environment, List<String> problems) {
    this.environment = environment;
    this.problems = problems;
  }

  JsonNode read(InputStream in) {
    try {
      Node root = new Yaml(new LoaderOptions()).compose(TextInput.reader(in.readNBytes(MAX_BYTES)));
      return root == null ? JSON.objectNode() : convert(root, 0);
    } catch (MarkedYAMLException e) {
      problems.add(notYaml(e));
    } catch (YAMLException | IOException e) {
      problems.add("not valid YAML: " + e.getMessage());
    }
    return JSON.objectNode();
  }

  /** The library's own message quotes the text at fault, which may be a secret. */
  private static String notYaml(MarkedYAMLException e) {
    Mark at = e.getProblemMark();
    Mark from = e.getContextMark();
    return "line %d, column %d: not valid YAML%s. Indent with spaces, close every quote and bracket, and put single quotes around a value that starts with punctuation or holds `: `"
        .formatted(
            at.getLine() + 1,
            at.getColumn() + 1,
            from == null || from.getLine() == at.getLine()
                ? ""
                : ", in what begins on line " + (from.getLine() + 1));
  }

  private JsonNode convert(Node node, int depth) {
    if (depth > MAX_DEPTH) {
      throw new YAMLException("it nests more than " + MAX_DEPTH + " levels deep");
    }
    if (node instanceof MappingNode mapping) {
      return mapping(mapping, depth);
    }
    if (node instanceof SequenceNode sequence) {
      ArrayNode array = JSON.arrayNode();
      sequence.getValue().forEach(item -> array.add(convert(item, depth + 1)));
      return array;
    }
    return scalar((ScalarNode) node);
  }

  private ObjectNode mapping(MappingNode mapping, int depth) {
    ObjectNode merged = JSON.objectNode();
    ObjectNode own = JSON.objectNode();
    for (NodeTuple pair : mapping.getValue()) {
      Node key = pair.getKeyNode();
      JsonNode value = convert(pair.getValueNode(), depth + 1);
      if (key.getTag().equals(Tag.MERGE) && value instanceof ObjectNode anchored) {
        merged.setAll(anchored);
      } else if (!(key instanceof ScalarNode name)) {
        problem(key, "a key must be plain text");
      } else if (value.isNull() && name.getValue().matches("(?s).*[:=].*")) {
        problem(
            key,
            "write `key: value`, with a space after the colon, and quote a value that holds a comma");
      } else if (own.replace(name.getValue(), value) != null) {
        problem(key, Quoting.key(name.getValue(), value) + " is given twice");
      }
    }
    return merged.setAll(own);
  }

  private JsonNode scalar(ScalarNode node) {
    String text =
        VARIABLE
            .matcher(node.getValue())
            .replaceAll(use -> Matcher.quoteReplacement(expand(use, node)));
    if (node.getAnchor() != null && node.getValue().isEmpty() && node.isPlain()) {
      // Read as YAML, a token such as &abc would be no token at all.
      problem(node, "put single quotes around a value that starts with &");
    }
    if (node.isPlain()
        && node.getEndMark().getLine() > node.getStartMark().getLine()
        && SWALLOWED_SECRET.matcher(node.getValue()).find()) {
      problem(
          node,
          "this value runs on into the next key; put a space after that key's colon, and check its indentation");
      return JSON.nullNode();
    } else if (node.getTag().equals(Tag.NULL)) {
      return JSON.nullNode();
    } else if (node.isPlain() && text.matches("true|false")) {
      return JSON.booleanNode(Boolean.parseBoolean(text));
    } else if (node.isPlain()
        && NUMBER.matcher(text).matches()
        && new BigDecimal(text).toString().equals(text)) {
      return text.contains(".")
          ? JSON.numberNode(new BigDecimal(text))
          : JSON.numberNode(new BigDecimal(text).toBigInteger());
    }
    return JSON.textNode(text);
  }

  private String expand(MatchResult use, Node node) {
    if (!use.group(1).isEmpty()) {
      return use.group().substring(1);
    }
    String value = environment.get(use.group(2));
    if (use.group(3) != null && (value == null || value.isEmpty())) {
      return use.group(3);
    }
    if (value == null) {
      problem(node, "the environment variable " + Quoting.variable(use.group(2)) + " is not set");
      return use.group();
    }
    return value;
  }

  private void problem(Node node, String message) {
    problems.add("line " + (node.getStartMark().getLine() + 1) + ": " + message);
  }
}
