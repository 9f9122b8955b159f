package dev.weft.net;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.scope.Group;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.ConnectionFactory;
import redis.clients.jedis.ConnectionPool;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.params.ClientKillParams;

/** An unchanged client, against a redis-server of the test's own on loopback. */
class JedisTest {
    private static ForkedJvm.Running redis;
    private static int port;

    @BeforeAll
    static void startRedis(@TempDir Path folder) throws IOException {
        try (ServerSocket free = Net.listen(Sockets.ANY_PORT)) {
            port = free.getLocalPort();
        }
        var command = new ProcessBuilder("redis-server", "--bind", "127.0.0.1", "--port", "" + port, "--save", "");
        try {
            redis = ForkedJvm.start(command.directory(folder.toFile()), ofSeconds(30));
        } catch (UncheckedIOException e) {
            abort("Skipped: redis-server is not on the PATH. " + e.getMessage());
        }
        await().atMost(ofSeconds(30))
                .pollInterval(ofMillis(10))
                .untilAsserted(() -> assertThat(redis.stdout()).contains("Ready to accept connections"));
    }

    @AfterAll
    static void stopRedis() {
        if (redis != null) redis.close();
    }

    private static Socket connect() {
        try {
            Socket socket = Net.socketFactory().createSocket("127.0.0.1", port);
            socket.setTcpNoDelay(true);
            return socket;
        } catch (IOException e) {
            throw new JedisConnectionException(e);
        }
    }

    private static Jedis client() {
        return new Jedis(JedisTest::connect);
    }

    private static void awaitBlockedClients(Jedis jedis, int count) {
        while (!jedis.info("clients").contains("blocked_clients:" + count + "\r")) sleep(ofMillis(1));
    }

    @OnEveryBackend
    void manyTasksCountAndPipelineLargeValues(Backend backend) {
        String key = "count " + backend;
        byte[] large = Sockets.noise(1 << 20);
        Runs.run(backend, () -> {
            Group.<RuntimeException>run(group -> {
                for (int task = 0; task < 10; task++) {
                    group.go(() -> {
                        try (Jedis jedis = client()) {
                            for (int i = 0; i < 20; i++) jedis.incr(key);
                        }
                    });
                }
            });
            try (Jedis jedis = client();
                    Pipeline pipeline = jedis.pipelined()) {
                pipeline.set(new byte[] {1}, large);
                var read = pipeline.get(new byte[] {1});
                var count = pipeline.get(key);
                pipeline.sync();
                assertThat(read.get()).isEqualTo(large);
                assertThat(count.get()).isEqualTo("200");
            }
        });
    }

    @OnEveryBackend
    void aBlockingCommandParksOnlyItsTask(Backend backend) {
        String key = "jobs " + backend;
        Runs.run(backend, () -> {
            try (Jedis worker = client();
                    Jedis producer = client()) {
                Task popping = go(() -> assertThat(worker.blpop(0, key)).isEqualTo(List.of(key, "job")));
                awaitBlockedClients(producer, 1);
                producer.rpush(key, "job");
                popping.join();
            }
        });
    }

    @OnEveryBackend
    void aPoolDropsTheConnectionOfACancelledCommand(Backend backend) {
        String key = "never " + backend;
        var config = DefaultJedisClientConfig.builder().build();
        Runs.run(backend, () -> {
            try (var pool = new ConnectionPool(new ConnectionFactory(JedisTest::connect, config));
                    Jedis watcher = client()) {
                Task popping = go(() -> {
                    try (var jedis = new Jedis(pool.getResource())) {
                        jedis.blpop(0, key);
                    }
                });
                awaitBlockedClients(watcher, 1);
                awaitParked(popping);
                popping.cancel();
                popping.join();

                // On the old connection, the next caller would get the reply to the pop.
                assertThat(pool.getDestroyedCount()).isEqualTo(1);
                try (var jedis = new Jedis(pool.getResource())) {
                    assertThat(jedis.echo("mine")).isEqualTo("mine");
                }
                awaitBlockedClients(watcher, 0);
            }
        });
    }

    @OnEveryBackend
    void aKilledConnectionFailsOnlyItsOwnClient(Backend backend) {
        Runs.run(backend, () -> {
            try (Jedis victim = client();
                    Jedis other = client()) {
                other.clientKill(ClientKillParams.clientKillParams().id("" + victim.clientId()));
                assertThatThrownBy(victim::ping).isInstanceOf(JedisConnectionException.class);
                assertThat(other.ping()).isEqualTo("PONG");
            }
        });
    }
}
