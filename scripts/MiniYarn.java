import java.io.File;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.lang.reflect.Field;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/** Runs Hadoop's YARN mini cluster on loopback. Arguments: the folder for yarn-site.xml, and six free ports. */
public class MiniYarn {
  public static void main(String[] args) throws Exception {
    Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
      failure.printStackTrace();
      System.exit(1);
    });
    Configuration site = new Configuration(false);
    String[] services = {"webapp.address", "address", "scheduler.address", "resource-tracker.address", "admin.address", "webapp.https.address"};
    for (int i = 0; i < services.length; i++) {
      site.set("yarn.resourcemanager." + services[i], "127.0.0.1:" + args[i + 1]);
    }
    site.set("yarn.resourcemanager.hostname", "127.0.0.1");
    site.set("yarn.resourcemanager.bind-host", "127.0.0.1");
    site.set("yarn.nodemanager.hostname", "127.0.0.1");
    site.set("yarn.nodemanager.bind-host", "127.0.0.1");
    site.set("yarn.application.classpath", args[0] + "," + System.getProperty("java.class.path").replace(File.pathSeparatorChar, ','));
    try (OutputStream out = new FileOutputStream(new File(args[0], "yarn-site.xml"))) {
      site.writeXml(out);
    }
    YarnConfiguration all = new YarnConfiguration();
    site.forEach(entry -> all.set(entry.getKey(), entry.getValue()));
    all.setBoolean(YarnConfiguration.YARN_MINICLUSTER_FIXED_PORTS, true);
    all.setBoolean(YarnConfiguration.NM_VMEM_CHECK_ENABLED, false);
    all.setBoolean(YarnConfiguration.NM_DISK_HEALTH_CHECK_ENABLE, false);
    all.setInt(YarnConfiguration.YARN_MINICLUSTER_NM_PMEM_MB, 8192);
    all.setFloat("yarn.scheduler.capacity.maximum-am-resource-percent", 1);
    all.set("yarn.scheduler.capacity.root.queues", "default");
    all.set("yarn.scheduler.capacity.root.default.capacity", "100");
    MiniYARNCluster cluster = new MiniYARNCluster("yarn", 1, 1, 1);
    cluster.init(all);
    // The web servers of one JVM share their routes, so the NodeManager's would hide the ResourceManager's.
    Field routes = Class.forName("com.google.inject.servlet.GuiceFilter").getDeclaredField("pipeline");
    routes.setAccessible(true);
    cluster.getServices().get(0).start();
    Object resourceManagers = routes.get(null);
    cluster.start();
    routes.set(null, resourceManagers);
    Thread.currentThread().join();
  }
}
