package dev.weft.cleanup;

import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.Weft.uncancellable;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Weft;
import dev.weft.scope.Context;
import dev.weft.scope.ContextException;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Cancellation beside a real database, a real connection pool and real child processes. */
class RealLibrariesTest {
    @TempDir
    private Path folder;

    private HikariDataSource openDatabase() throws SQLException {
        var database = new HikariDataSource();
        database.setJdbcUrl("jdbc:h2:" + folder.resolve("db") + ";WRITE_DELAY=0");
        database.setMaximumPoolSize(1);
        execute(database, "create table orders(id int)");
        return database;
    }

    private static void execute(DataSource database, String sql) throws SQLException {
        try (var connection = database.getConnection();
                var statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private static int countOrders(DataSource database) throws SQLException {
        try (var connection = database.getConnection();
                var statement = connection.createStatement();
                var rows = statement.executeQuery("select count(*) from orders")) {
            return rows.next() ? rows.getInt(1) : -1;
        }
    }

    @OnEveryBackend
    void oneRequestsCancellationLeavesH2OpenForTheNext(Backend backend) throws Exception {
        var inserted = new AtomicInteger();
        try (var database = openDatabase()) {
            Runs.run(backend, () -> {
                for (String form : List.of("blocking", "direct", "uncancellable")) {
                    try (var request = Context.background().withCancel()) {
                        Body<SQLException> work = () -> {
                            for (int i = 0; i < 20; i++) {
                                if (i == 5) request.cancel();
                                execute(database, "insert into orders values(1)");
                                inserted.incrementAndGet();
                            }
                        };
                        request.run(() -> {
                            switch (form) {
                                case "blocking" -> blocking(work);
                                case "direct" -> work.run();
                                default -> uncancellable(() -> blocking(work));
                            }
                        });
                    }
                    assertThat(blocking(() -> countOrders(database))).as(form).isEqualTo(inserted.get());
                }
            });
        }
        assertThat(inserted).hasValue(60);
    }

    @OnEveryBackend
    void aRequestCanAbandonItsWaitForAConnectionAndLeakNone(Backend backend) throws Exception {
        var counted = new CompletableFuture<Integer>();
        try (var database = openDatabase()) {
            try (var _ = database.getConnection();
                    var request = Context.background().withCancel()) {
                Runs.run(backend, () -> {
                    go(() -> {
                        while (database.getHikariPoolMXBean().getThreadsAwaitingConnection() == 0) Weft.yieldNow();
                        request.cancel();
                    });
                    assertThatThrownBy(() ->
                                    request.run(() -> Weft.abandonable(() -> counted.complete(countOrders(database)))))
                            .isInstanceOf(ContextException.class);
                });
            }
            assertThat(counted.get()).isZero();
            assertThat(countOrders(database)).isZero();
        }
    }

    @OnEveryBackend
    @DisabledOnOs(OS.WINDOWS)
    void aDeadlineEndsTheReadOfAChildsOutput(Backend backend) throws Exception {
        Process child = new ProcessBuilder("cat").start();
        try {
            Runs.run(backend, () -> {
                try (var request = Context.background().withTimeout(ofMillis(20))) {
                    assertThatThrownBy(
                                    () -> request.call(() -> blocking(child.inputReader()::readLine, child::destroy)))
                            .isInstanceOf(ContextException.class);
                }
            });
        } finally {
            child.destroy();
        }
    }

    @OnEveryBackend
    @DisabledOnOs(OS.WINDOWS)
    void readersOfIdleChildrenKeepNoOtherCallFromRunning(Backend backend) throws IOException {
        List<Process> children = new ArrayList<>();
        try {
            for (int i = 0; i < 32; i++) children.add(new ProcessBuilder("cat").start());
            Runs.run(backend, () -> {
                for (Process child : children) {
                    Runs.awaitParked(
                            go(() -> blocking(child.inputReader()::readLine, child::destroy)),
                            go(() -> blocking(child.errorReader()::readLine, child::destroy)));
                }
                assertThat(blocking(() -> Files.exists(folder))).isTrue();
            });
        } finally {
            children.forEach(Process::destroy);
        }
    }
}
