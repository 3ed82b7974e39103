import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import org.apache.qpid.server.SystemLauncher;
import org.apache.qpid.server.SystemLauncherListener;
import org.apache.qpid.server.model.Broker;
import org.apache.qpid.server.model.Queue;
import org.apache.qpid.server.model.SystemConfig;
import org.apache.qpid.server.model.VirtualHost;
import org.apache.qpid.server.model.VirtualHostNode;

/** Runs Qpid Broker-J with a small HTTP view of its default virtual host's queues. Arguments: broker.json, HTTP port. */
public final class BrokerJLauncher {
  private static SystemConfig<?> system;

  public static void main(String[] args) throws Exception {
    SystemLauncher launcher = new SystemLauncher(new SystemLauncherListener.DefaultSystemLauncherListener() {
      @Override
      public void onContainerResolve(SystemConfig<?> config) {
        system = config;
      }
    });
    HttpServer admin = HttpServer.create(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[1])), 0);
    admin.createContext("/", BrokerJLauncher::answer);
    admin.start();
    launcher.startup(Map.of("type", "Memory", "initialConfigurationLocation", Path.of(args[0]).toUri().toString()));
  }

  /** GET, PUT or DELETE /queue-name. The answer is the queue's counts afterwards, or null if there is no such queue. */
  private static void answer(HttpExchange exchange) throws IOException {
    String name = exchange.getRequestURI().getPath().substring(1);
    int status = 200;
    String body;
    try {
      body = apply(exchange.getRequestMethod(), name);
    } catch (RuntimeException error) {
      status = 500;
      body = error.toString();
    }
    try (exchange) {
      exchange.sendResponseHeaders(status, 0);
      exchange.getResponseBody().write(body.getBytes());
    }
  }

  private static String apply(String method, String name) {
    VirtualHostNode<?> node = ((Broker<?>) system.getContainer()).findDefautVirtualHostNode();
    VirtualHost<?> host = node.getVirtualHost();
    Queue<?> queue = host.getChildByName(Queue.class, name);
    if (method.equals("PUT") && queue == null) queue = host.createChild(Queue.class, Map.of("name", name));
    if (queue == null) return "null";
    if (method.equals("DELETE")) {
      queue.delete();
      return "null";
    }
    return "{\"depth\":" + queue.getAvailableMessages() + ",\"consumers\":" + queue.getConsumerCount() + "}";
  }
}
