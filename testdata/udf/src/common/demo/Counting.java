package demo;

import org.apache.flink.connector.datagen.table.DataGenTableSourceFactory;

/** A connector that Sluice lacks. */
public class Counting extends DataGenTableSourceFactory {
  @Override
  public String factoryIdentifier() {
    return "counting";
  }
}
