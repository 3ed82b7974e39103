import java.nio.file.Path;
import org.apache.activemq.artemis.core.server.cluster.ha.PrimaryOnlyPolicy;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.spi.core.security.ActiveMQJAASSecurityManager;

/** Runs Artemis from the broker.xml given. Artemis's own embedded Main names no JAAS domain, so nobody could log in. */
public final class ArtemisLauncher {
  public static void main(String[] args) throws Exception {
    EmbeddedActiveMQ broker = new EmbeddedActiveMQ()
        .setConfigResourcePath(Path.of(args[0]).toUri().toString())
        .setSecurityManager(new ActiveMQJAASSecurityManager("activemq"))
        .start();
    // A replicating broker becomes active later, or only when its peer has gone.
    boolean replicates = !(broker.getActiveMQServer().getHAPolicy() instanceof PrimaryOnlyPolicy);
    if (!replicates && !broker.getActiveMQServer().isActive()) System.exit(1);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> {
      try {
        broker.stop();
      } catch (Exception error) {
        error.printStackTrace();
      }
    }));
    Thread.currentThread().join();
  }
}
