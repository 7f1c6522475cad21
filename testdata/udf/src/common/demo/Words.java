package demo;

import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.FunctionHint;
import org.apache.flink.table.functions.TableFunction;
import org.apache.flink.types.Row;

@FunctionHint(output = @DataTypeHint("ROW<word STRING, letters INT>"))
public class Words extends TableFunction<Row> {
  public void eval(String text) {
    for (String word : text.split(" ")) {
      collect(Row.of(word, word.length()));
    }
  }
}
