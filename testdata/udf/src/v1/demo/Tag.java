package demo;

import org.apache.flink.table.functions.ScalarFunction;

/** One of two versions of a class. */
public class Tag extends ScalarFunction {
  public String eval(String text) {
    return text == null ? null : "v1:" + text;
  }
}
