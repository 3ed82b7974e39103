import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.region.Destination;
import org.apache.activemq.broker.region.DestinationStatistics;
import org.apache.activemq.broker.region.policy.IndividualDeadLetterStrategy;
import org.apache.activemq.broker.region.policy.PolicyEntry;
import org.apache.activemq.broker.region.policy.PolicyMap;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.security.SimpleAuthenticationPlugin;

/** Runs ActiveMQ Classic with AMQP and a small HTTP view of its queues. Arguments: port, HTTP port, user, password. */
public final class ActiveMqLauncher {
  private static final String HOST = "127.0.0.1";

  public static void main(String[] args) throws Exception {
    BrokerService broker = new BrokerService();
    broker.setUseJmx(false);
    broker.setSchedulerSupport(Boolean.getBoolean("test.scheduler"));
    SimpleAuthenticationPlugin logins = new SimpleAuthenticationPlugin();
    logins.setUserPasswords(Map.of(args[2], args[3]));
    logins.setUserGroups(Map.of(args[2], Set.of()));
    broker.setPlugins(new BrokerPlugin[] {logins});
    // Without this policy, returned messages go behind those that were returned earlier.
    PolicyEntry ordered = new PolicyEntry();
    ordered.setStrictOrderDispatch(true);
    PolicyMap policies = new PolicyMap();
    policies.put(new ActiveMQQueue("ordered.>"), ordered);
    // Tests that read dead letters get a queue of their own for them. All other queues share ActiveMQ.DLQ.
    IndividualDeadLetterStrategy ownQueue = new IndividualDeadLetterStrategy();
    ownQueue.setQueuePrefix("DLQ.");
    ownQueue.setProcessNonPersistent(true);
    for (String names : List.of("test.>", "pool.>")) {
      PolicyEntry entry = new PolicyEntry();
      entry.setDeadLetterStrategy(ownQueue);
      policies.put(new ActiveMQQueue(names), entry);
    }
    broker.setDestinationPolicy(policies);
    broker.addConnector("amqp://" + HOST + ":" + args[0]);

    HttpServer admin = HttpServer.create(new InetSocketAddress(HOST, Integer.parseInt(args[1])), 0);
    admin.createContext("/", exchange -> answer(broker, exchange));
    admin.start();

    broker.start();
    broker.waitUntilStopped();
  }

  /** GET, PUT or DELETE /queue-name. The answer is the queue's counts afterwards, or null if there is no such queue. */
  private static void answer(BrokerService broker, HttpExchange exchange) throws IOException {
    ActiveMQQueue name = new ActiveMQQueue(exchange.getRequestURI().getPath().substring(1));
    try {
      if (exchange.getRequestMethod().equals("PUT")) broker.getDestination(name);
      // With a timeout of 0 a queue that has consumers is refused.
      if (exchange.getRequestMethod().equals("DELETE")) {
        broker.getBroker().removeDestination(broker.getAdminConnectionContext(), name, 1);
      }
      Destination queue = broker.getRegionBroker().getDestinationMap().get(name);
      respond(exchange, 200, queue == null ? "null" : counts(queue.getDestinationStatistics()));
    } catch (Exception error) {
      respond(exchange, 500, error.toString());
    }
  }

  private static String counts(DestinationStatistics queue) {
    long ready = queue.getMessages().getCount() - queue.getInflight().getCount();
    return "{\"depth\":" + ready + ",\"consumers\":" + queue.getConsumers().getCount() + "}";
  }

  private static void respond(HttpExchange exchange, int status, String body) throws IOException {
    try (exchange) {
      exchange.sendResponseHeaders(status, 0);
      exchange.getResponseBody().write(body.getBytes());
    }
  }
}
