import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.jms.Destination;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.TextMessage;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;
import org.springframework.jms.connection.SingleConnectionFactory;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.support.converter.MappingJackson2MessageConverter;
import org.springframework.jms.support.converter.MessageType;

/**
 * A Spring application on Artemis's CORE protocol, driven by JSON lines as the Qpid JMS peer is. Its bodies are orders,
 * which the Jackson converter writes and reads.
 */
public final class SpringPeer {
  public record Order(long id, String customer, List<String> items) {}

  private static final PrintStream ANSWERS = new PrintStream(System.out, true, StandardCharsets.UTF_8);
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Map<String, SingleConnectionFactory> FACTORIES = new ConcurrentHashMap<>();

  private final JsonNode call;
  private final MappingJackson2MessageConverter converter = new MappingJackson2MessageConverter();
  private final JmsTemplate template;
  private final String destination;

  private SpringPeer(JsonNode call) {
    this.call = call;
    destination = call.get("destination").asText();
    converter.setTargetType(MessageType.valueOf(call.path("as").asText("TEXT")));
    converter.setTypeIdPropertyName("_type");
    converter.setTypeIdMappings(Map.of("order", Order.class));
    template = new JmsTemplate(FACTORIES.computeIfAbsent(call.get("url").asText(), url ->
        new SingleConnectionFactory(new ActiveMQConnectionFactory(url, call.get("username").asText(), call.get("password").asText()))));
    template.setMessageConverter(converter);
    template.setPubSubDomain(call.path("topic").asBoolean());
    template.setReceiveTimeout(call.get("timeoutMs").asLong());
  }

  public static void main(String[] args) throws IOException {
    Executor threads = Executors.newCachedThreadPool();
    try (BufferedReader calls = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))) {
      for (String line; (line = calls.readLine()) != null; ) {
        JsonNode call = JSON.readTree(line);
        threads.execute(() -> answer(call));
      }
    } finally {
      System.exit(0);
    }
  }

  private static void answer(JsonNode call) {
    ObjectNode answer = JSON.createObjectNode().set("id", call.get("id"));
    try {
      answer.set("result", new SpringPeer(call).perform());
    } catch (Exception error) {
      answer.put("error", error.toString());
    }
    ANSWERS.println(answer);
  }

  private JsonNode perform() throws IOException, JMSException {
    Order order = JSON.treeToValue(call.get("order"), Order.class);
    switch (call.get("operation").asText()) {
      case "send":
        template.convertAndSend(destination, order, this::withHeaders);
        return null;
      case "request":
        return describe(template.sendAndReceive(destination, session -> withHeaders(converter.toMessage(order, session))));
      case "answer":
        return answerOne();
      default:
        return describe(template.receive(destination));
    }
  }

  /** Sends a request's order back, under the id that the call chooses. */
  private JsonNode answerOne() throws JMSException {
    Message request = template.receive(destination);
    Destination replyTo = request.getJMSReplyTo();
    String id = call.get("correlateBy").asText().equals("messageId") ? request.getJMSMessageID() : request.getJMSCorrelationID();
    template.convertAndSend(replyTo, converter.fromMessage(request), reply -> {
      reply.setJMSCorrelationID(id);
      return reply;
    });
    return describe(request);
  }

  private Message withHeaders(Message message) throws JMSException {
    if (call.has("type")) message.setJMSType(call.get("type").asText());
    if (call.has("correlationId")) message.setJMSCorrelationID(call.get("correlationId").asText());
    for (Map.Entry<String, JsonNode> property : call.path("properties").properties()) {
      message.setObjectProperty(property.getKey(), JSON.convertValue(property.getValue(), Object.class));
    }
    return message;
  }

  private JsonNode describe(Message message) throws JMSException {
    if (message == null) return null;
    ObjectNode described = JSON.createObjectNode();
    described.put("as", message instanceof TextMessage ? "TEXT" : "BYTES");
    described.put("type", message.getJMSType());
    described.put("correlationId", message.getJMSCorrelationID());
    described.set("order", JSON.valueToTree(converter.fromMessage(message)));
    ObjectNode properties = described.putObject("properties");
    for (Enumeration<?> names = message.getPropertyNames(); names.hasMoreElements(); ) {
      String name = (String) names.nextElement();
      properties.set(name, JSON.valueToTree(message.getObjectProperty(name)));
    }
    return described;
  }
}
