import jakarta.jms.BytesMessage;
import jakarta.jms.CompletionListener;
import jakarta.jms.Connection;
import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.apache.qpid.jms.JmsConnectionFactory;

/**
 * One measurement of the benchmark with Qpid JMS, which does what bench/worker.mjs does. The arguments are the URI, the
 * task, the body's size, the window, and the queue and count of the warm-up and then of the timed part.
 */
public final class QpidJmsWorker {
  private interface Task {
    void run(Session session, String queue, int count, int bytes, int window) throws Exception;
  }

  public static void main(String[] args) throws Exception {
    System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", "warn");
    Task task = args[1].equals("send") ? QpidJmsWorker::send : QpidJmsWorker::consume;
    int bytes = Integer.parseInt(args[2]);
    int window = Integer.parseInt(args[3]);
    int count = Integer.parseInt(args[7]);
    JmsConnectionFactory factory = new JmsConnectionFactory(args[0] + "?jms.prefetchPolicy.all=" + window);
    try (Connection connection = factory.createConnection("test", "test")) {
      connection.start();
      Session session = connection.createSession();
      task.run(session, args[4], Integer.parseInt(args[5]), bytes, window);
      long began = System.nanoTime();
      task.run(session, args[6], count, bytes, window);
      System.out.println("{\"perSecond\":" + count * 1e9 / (System.nanoTime() - began) + "}");
    }
  }

  private static void send(Session session, String queue, int count, int bytes, int window) throws Exception {
    MessageProducer producer = session.createProducer(session.createQueue(queue));
    producer.setDeliveryMode(DeliveryMode.NON_PERSISTENT);
    Semaphore room = new Semaphore(window);
    CompletionListener confirmed = new CompletionListener() {
      @Override
      public void onCompletion(Message message) {
        room.release();
      }

      @Override
      public void onException(Message message, Exception error) {
        fail(error.toString());
      }
    };
    byte[] body = new byte[bytes];
    for (int n = 0; n < count; n++) {
      room.acquire();
      BytesMessage message = session.createBytesMessage();
      message.writeBytes(body);
      message.setIntProperty("n", n);
      message.setStringProperty("region", "EU");
      message.setStringProperty("kind", "order");
      message.setBooleanProperty("urgent", false);
      producer.send(message, confirmed);
    }
    room.acquire(window);
  }

  private static void consume(Session session, String queue, int count, int bytes, int window) throws Exception {
    CountDownLatch left = new CountDownLatch(count);
    session.createConsumer(session.createQueue(queue)).setMessageListener(message -> {
      try {
        int n = message.getIntProperty("n");
        if (n != count - left.getCount() || message.getBody(byte[].class).length != bytes) {
          fail("Message " + n + " came out of order, or not whole");
        }
        left.countDown();
      } catch (JMSException error) {
        fail(error.toString());
      }
    });
    left.await();
  }

  private static void fail(String problem) {
    System.err.println(problem);
    Runtime.getRuntime().halt(1);
  }
}
