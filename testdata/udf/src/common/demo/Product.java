package demo;

import org.apache.flink.table.functions.AggregateFunction;

public class Product extends AggregateFunction<Long, Product.Running> {
  public static class Running {
    public long value = 1;
  }

  @Override
  public Running createAccumulator() {
    return new Running();
  }

  public void accumulate(Running running, Long factor) {
    running.value *= factor;
  }

  @Override
  public Long getValue(Running running) {
    return running.value;
  }
}
