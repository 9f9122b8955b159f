package dev.weft.examples.service;

import static dev.weft.examples.Launches.launch;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.gson.Gson;
import com.google.gson.JsonParser;
import dev.weft.examples.Launcher;
import dev.weft.testing.ForkedJvm;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The whole service in a JVM of its own, as its clients and its operator see it. */
class ServiceTest {
    private static final Gson GSON = new Gson();
    private static final String TEA = "{\"item\": \"tea\", \"quantity\": 2}";

    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    @TempDir
    Path directory;

    private URI orders;

    @AfterEach
    void closeClient() {
        client.shutdownNow();
    }

    @ParameterizedTest
    @ValueSource(strings = {"virtual", "threads"})
    void itServesAndAfterSigtermUnderLoadEveryAcknowledgedOrderIsStored(String backend) throws Exception {
        Path file = directory.resolve("orders");
        var command = ForkedJvm.of(Launcher.class)
                .withWeftFlags()
                .flags("-Dlogback.configurationFile=logback.xml")
                .args("service", "--backend", backend, "--port", "0", "--rate", "1000000", "--db", file.toString());
        Queue<Order> acknowledged = new ConcurrentLinkedQueue<>();
        try (var load = Executors.newCachedThreadPool();
                var service = command.start()) {
            await().atMost(ofSeconds(30)).until(() -> service.stdout().endsWith("\n"));
            orders = URI.create(service.stdout().strip().replaceAll(".* ", ""));
            acknowledged.add(checkThatTextStaysText());
            checkThatBadRequestsAreToldWhy();
            checkThatOversizedRequestsAreRefusedUnread();
            assertThat(get("/metrics").body())
                    .contains("http_server_requests_seconds_count{status=\"201\"} 1", "weft_failures_total 0")
                    .containsPattern("weft_tasks_live [1-9]");

            var clients = new ArrayList<Future<?>>();
            for (int i = 0; i < 32; i++) clients.add(load.submit(() -> orderUntilRefused(acknowledged)));
            await().atMost(ofSeconds(30)).until(() -> acknowledged.size() > 300);
            checkThatARequestUnderWayOutlastsSigterm(service, acknowledged);
            String log = service.await().stderr();
            for (Future<?> each : clients) each.get();

            assertThat(log).endsWith("[weft] stopped\n").doesNotContain("Exception", "ERROR");
            assertThat(log)
                    .contains(acknowledged.stream()
                            .map(order -> "[" + order.id() + "] 201")
                            .toList());
        }
        assertStored(acknowledged, file);
    }

    private void checkThatARequestUnderWayOutlastsSigterm(ForkedJvm.Running service, Queue<Order> acknowledged)
            throws IOException {
        try (var socket = new Socket(orders.getHost(), orders.getPort())) {
            String head =
                    "POST /orders HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nExpect: 100-continue\r\n"
                            + "Connection: close\r\nContent-Length: " + TEA.length() + "\r\n\r\n";
            socket.getOutputStream().write(head.getBytes(UTF_8));
            var reply = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
            assertThat(reply.readLine()).startsWith("HTTP/1.1 100");
            ProcessHandle.of(service.pid()).orElseThrow().destroy();
            await().until(() -> service.stderr().contains("stopping"));
            socket.getOutputStream().write(TEA.getBytes(UTF_8));

            var lines = reply.lines().toList();
            assertThat(lines).contains("HTTP/1.1 201 Created");
            acknowledged.add(GSON.fromJson(lines.getLast(), Order.class));
        }
    }

    private static void assertStored(Iterable<Order> expected, Path file) throws SQLException {
        try (var database = new OrderDatabase(file)) {
            for (Order order : expected) assertThat(database.find(order.id())).contains(order);
        }
    }

    private boolean orderUntilRefused(Queue<Order> acknowledged) throws InterruptedException {
        try {
            while (true) {
                HttpResponse<String> response = post(TEA);
                assertThat(response.statusCode()).isIn(201, 504);
                if (response.statusCode() == 201) acknowledged.add(GSON.fromJson(response.body(), Order.class));
            }
        } catch (IOException _) {
            return true;
        }
    }

    private Order checkThatTextStaysText() throws IOException, InterruptedException {
        String item = "'); DROP TABLE orders; -- \"\\ <b>\n\0 thé 🍵";
        HttpResponse<String> placed = post(GSON.toJson(Map.of("item", item, "quantity", 3)));
        assertThat(placed.statusCode()).as(placed.body()).isEqualTo(201);

        String location = placed.headers().firstValue("Location").orElseThrow();
        Order found = GSON.fromJson(get(location).body(), Order.class);
        assertThat(found.item()).isEqualTo(item);
        assertThat(found.quantity()).isEqualTo(3);
        return found;
    }

    private void checkThatBadRequestsAreToldWhy() throws IOException, InterruptedException {
        assertRefused(post(""), 400, "must be a JSON object");
        assertRefused(post("{item: tea}"), 400, "not valid JSON");
        assertRefused(post(TEA + TEA), 400, "not valid JSON");
        assertRefused(post("[".repeat(4000)), 400, "not valid JSON");
        assertRefused(post(BodyPublishers.ofByteArray(new byte[] {-1})), 400, "not UTF-8");
        assertRefused(post(TEA.replace("item", "colour")), 400, "no field \"colour\"");
        for (String item : new String[] {"null", "7", "\" \"", "\"\\ud83d\"", '"' + "x".repeat(201) + '"'}) {
            assertRefused(post(TEA.replace("\"tea\"", item)), 400, "The item must be");
        }
        for (String quantity : new String[] {"0", "-1", "1001", "1.5", "1e999999999", "4294967297", "\"2\""}) {
            assertRefused(post(TEA.replace("2", quantity)), 400, "The quantity must be");
        }
        assertRefused(send(HttpRequest.newBuilder(orders).POST(BodyPublishers.ofString(TEA))), 415, "application/json");
        assertRefused(get("/orders"), 405, "POST");
        assertRefused(get("/orders/7"), 404, "/orders/UUID");
        assertRefused(get("/orders/00000000-0000-0000-0000-000000000000"), 404, "no order");
    }

    private void checkThatOversizedRequestsAreRefusedUnread() throws IOException, InterruptedException {
        byte[] tooMuch = new byte[OrderApi.LARGEST_BODY + 1];
        assertRefused(post(BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(tooMuch))), 413, "4096 bytes");
        try (var socket = new Socket(orders.getHost(), orders.getPort())) {
            socket.getOutputStream()
                    .write("POST /orders HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000000\r\n\r\n"
                            .getBytes(UTF_8));
            var reply = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
            assertThat(reply.readLine()).startsWith("HTTP/1.1 413");
        }
    }

    @Test
    void whatKeepsItFromStartingIsExplained() throws IOException {
        String file = directory.resolve("orders").toString();
        try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(launch("service", "--db", file, "--port", "" + taken.getLocalPort())
                            .stderr())
                    .contains("Choose another with --port");
        }
        assertThat(launch("service", "--db", file + ";MODE=MySQL").stderr()).contains("no ';'");
        assertThat(launch("service", "--backend", "continuation").stderr()).contains("virtual or threads");
    }

    private static void assertRefused(HttpResponse<String> response, int status, String reason) {
        assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
        var reply = JsonParser.parseString(response.body()).getAsJsonObject();
        assertThat(reply.get("error").getAsString()).contains(reason);
    }

    private HttpResponse<String> get(String path) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(orders.resolve(path)));
    }

    private HttpResponse<String> post(String body) throws IOException, InterruptedException {
        return post(BodyPublishers.ofString(body));
    }

    private HttpResponse<String> post(BodyPublisher body) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(orders)
                .header("Content-Type", "application/json")
                .POST(body));
    }

    private HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return client.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
