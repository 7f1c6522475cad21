package sluice.runner;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.ObjectNode;

/** A message for Sluice. Flink's REST API passes on nothing of a program but its exception. */
final class Answer extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final Pattern PLACE = Pattern.compile("line (\\d+), column (\\d+)(?: to line (\\d+), column (\\d+))?");
  static final ObjectMapper JSON = new ObjectMapper();

  Answer(ObjectNode content) {
    super(encode(content));
  }

  /** Blames a statement, by its number in the script, or none with -1. */
  Answer(int statement, Throwable failure) {
    super(encode(describe(statement, failure)), failure);
  }

  private static String encode(ObjectNode content) {
    return "sluice-answer[" + Base64.getEncoder().encodeToString(content.toString().getBytes(StandardCharsets.UTF_8)) + "]";
  }

  private static ObjectNode describe(int statement, Throwable failure) {
    ObjectNode answer = JSON.createObjectNode();
    ObjectNode refusal = answer.putObject("refusal").put("statement", statement);
    for (Throwable t = failure; t != null; t = t.getCause()) {
      boolean plain = t.getMessage() != null && t.getClass().getName().matches("org\\.apache\\.(flink|calcite)\\..*");
      refusal.put("message", plain ? t.getMessage() : t.toString());
      Matcher at = PLACE.matcher(String.valueOf(t.getMessage()));
      if (!refusal.has("place") && t.getClass().getName().startsWith("org.apache.flink.table.api.") && at.find()) {
        int end = at.group(3) == null ? 0 : 2;
        refusal.putArray("place").add(Integer.parseInt(at.group(1))).add(Integer.parseInt(at.group(2)))
            .add(Integer.parseInt(at.group(1 + end))).add(Integer.parseInt(at.group(2 + end)));
      }
    }
    return answer;
  }
}
